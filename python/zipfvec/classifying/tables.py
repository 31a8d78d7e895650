"""A classifier's tables. Its keys are the labels."""

from typing import Any, NamedTuple

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.classifying.alphabet import ALPHABET
from zipfvec.vectors.declared import declare
from zipfvec.vectors.weights import Weights

KIND = "Classifier"
declare("feature_rows", trains=True, holder=KIND)
for _name in ("feature_keys", "rarities", "meanings", "meaning_keys", "tuning", "curve"):
    declare(_name, holder=KIND)

WIDTH = 128
"""Of the labels' vectors. Up to this many labels always have a column each, and no vectors."""
_MOST_COLUMNS, _MOST_NUMBERS = 1024, 1 << 26
"""More labels have their own columns too, which is a little better, while the rows stay small."""
OFFSET, _OFFSET_WITH_VECTORS = 1.15, 1.4


class Tuning(NamedTuple):
    """What training chose and found. It is a table, so that it changes together with the rows."""

    stages: float
    threshold: float
    """The probability from which `predict` gives a label, if texts have lists."""
    fewest: float
    """The labels that it gives in any case."""
    has_lists: float
    texts: float
    """The total weight of the texts so far."""
    unit: float
    """The sample weight that counts as one text."""

    @classmethod
    def of(cls, weights: Weights) -> "Tuning":
        return cls(*weights["tuning"].tolist())


def offsets(counts: Array, texts: float, has_vectors: bool) -> Floats:
    """Where the scores start. 2 p - 1 is the best constant for a label of share p.

    Beyond that, most labels start outside their margins. They then cost no work, and the overlap
    of their vectors does no harm.
    """
    scale = _OFFSET_WITH_VECTORS if has_vectors else OFFSET
    return (scale * (2 * counts / texts - 1)).astype(np.float32)


def label_vectors(earlier: Floats, labels: int, rows: int, seed: int) -> Floats:
    """For ``labels`` of which the first had the ``earlier`` ones. No columns stand for none."""
    known, width = earlier.shape
    if not width:
        if labels <= max(known, WIDTH, min(_MOST_COLUMNS, _MOST_NUMBERS // max(rows, 1))):
            return np.zeros((labels, 0), np.float32)
        earlier = np.eye(known, width := max(known, WIDTH), dtype=np.float32)
    signs = np.random.default_rng([seed, known]).choice([-1, 1], (labels - known, width))
    return np.vstack([earlier, signs / np.sqrt(width)], dtype=np.float32)


def rows_by_label(weights: Weights, rows: Any, labels: Any) -> Floats:
    """What these rows add to these labels' scores."""
    table, vectors = weights["feature_rows"], weights["vectors"]
    if not vectors.size:
        return table[np.ix_(rows, labels)]
    return np.einsum("rc,lc->rl", table[rows], vectors[labels])  # BLAS's result may vary.


def predictor(weights: Weights) -> _core.TextPredictor:
    """It refuses tables that do not match."""

    def made() -> _core.TextPredictor:
        names = "feature_keys", "rarities", "meaning_keys", "meanings"
        features, tuning = _core.Features(*map(weights.get, names)), Tuning.of(weights)
        starts = offsets(weights.counts, tuning.texts, weights.size > 0)
        layers = weights["feature_rows"], weights["vectors"], starts
        calibration = not tuning.has_lists, weights["curve"].tolist()
        shares = (weights.counts / tuning.texts).clip(0, 1).tolist()
        return _core.TextPredictor(ALPHABET, features, *layers, *calibration, shares)

    return weights.cached("predictor", made)
