"""Made-up texts of the labels that an update is short of. The model keeps no real ones."""

import math

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.classifying.features import shares_of
from zipfvec.classifying.tables import rows_by_label
from zipfvec.vectors.weights import Weights

_FOR_EACH_NEW, _MOST_FEATURES = 3, 10_000_000
_OWN_SHARE = 0.08
"""Of a text's features, those that speak for its label. The others are drawn as in any text."""
_MOST_PRODUCTS = 1 << 26
"""Of rows and labels. Beyond it, the commonest features stand for all."""


def _drawn(chances: Array, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    ends = np.cumsum(chances, dtype=float)
    return np.searchsorted(ends[:-1], random.random(shape) * ends[-1], "right")


def _shortfalls(earlier: Array, new: Array) -> Array:
    """The texts that each earlier label lacks, to renew as much of itself as the others do."""
    totals = new + np.pad(earlier, (0, len(new) - len(earlier)))
    renewed = (new**2 / totals).sum() / max(new.sum(), 1e-9)
    return (renewed * totals - new)[: len(earlier)].clip(0)


def add_texts(
    raw: _core.RawCorpus, weights: Weights, new_counts: Array, random: np.random.Generator
) -> Array:
    """Returns their labels."""
    rarities, first = weights["rarities"], weights["meanings"].shape[1]
    shares, lacking = shares_of(rarities), _shortfalls(weights.counts, new_counts)
    length, most = max(int(shares.sum()), 4), _FOR_EACH_NEW * new_counts.sum()
    count = round(min(lacking.sum(), most, _MOST_FEATURES // length))
    if not count:
        return np.zeros(0, int)
    # Rare labels come more often than their shares, since they are forgotten soonest.
    labels = np.sort(_drawn(np.sqrt(lacking), (count,), random))
    found, own = _drawn(shares, (count, length), random), math.ceil(_OWN_SHARE * length)
    distinct, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    rows = np.argsort(rarities, kind="stable")[: _MOST_PRODUCTS // len(distinct)]
    usual = np.sqrt(shares[rows]) / rarities[rows]
    pushes = rows_by_label(weights, first + rows, distinct).T
    for push, start, size in zip(pushes, starts, sizes, strict=True):
        if (chances := push.clip(0) * usual).any():
            found[start : start + size, :own] = rows[_drawn(chances, (size, own), random)]
    _core.add_made_up(raw, weights["feature_keys"][found].ravel(), length)
    return labels
