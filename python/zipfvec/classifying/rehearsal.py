"""Made-up texts of the earlier labels, against which a new label learns. No real one is kept."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.classifying.features import shares_of
from zipfvec.classifying.tables import Tuning, rows_by_label
from zipfvec.vectors.weights import Weights

_FOR_EACH_NEW, _FEWEST_TEXTS, _MOST_FEATURES = 10, 2000, 10_000_000
_LENGTH = 0.3
"""Of a real text's. Features that are drawn apart vary less, and would make texts too easy."""
_OWN_SHARE = 0.3
"""Of a text's features, those that speak for its label. The others are drawn as in any text."""
_MOST_PRODUCTS = 1 << 26
"""Of rows and labels. Beyond it, the commonest features stand for all."""


def _drawn(chances: Array, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    ends = np.cumsum(chances, dtype=float)
    return np.searchsorted(ends[:-1], random.random(shape) * ends[-1], "right")


def add_texts(
    raw: _core.RawCorpus, weights: Weights, new_texts: int, random: np.random.Generator
) -> Array:
    """Returns their labels."""
    rarities, first = weights["rarities"], weights["meanings"].shape[1]
    shares = shares_of(rarities)
    length = max(int(_LENGTH * shares.sum()), 4)
    count = max(_FOR_EACH_NEW * new_texts, _FEWEST_TEXTS)
    count = max(int(min(count, Tuning.of(weights).texts, _MOST_FEATURES // length)), 1)
    # Rare labels come more often than their shares, since they are forgotten soonest.
    labels = np.sort(_drawn(np.sqrt(weights.counts), (count,), random))
    found, own = _drawn(shares, (count, length), random), round(_OWN_SHARE * length)
    distinct, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    rows = np.argsort(rarities, kind="stable")[: _MOST_PRODUCTS // len(distinct)]
    usual = np.sqrt(shares[rows]) / rarities[rows]
    pushes = rows_by_label(weights, first + rows, distinct).T
    for push, start, size in zip(pushes, starts, sizes, strict=True):
        if (chances := push.clip(0) * usual).any():
            found[start : start + size, :own] = rows[_drawn(chances, (size, own), random)]
    _core.add_made_up(raw, weights["feature_keys"][found].ravel(), length)
    return labels
