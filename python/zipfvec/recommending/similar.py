"""The items that a shop would show beside an item."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.recommending.histories import Sparse
from zipfvec.recommending.scoring import NEVER, NO_TABLE
from zipfvec.recommending.tags import Tags
from zipfvec.vectors.search import unit
from zipfvec.vectors.weights import Weights

_OF_BUYERS, _OF_NEARNESS, _OF_VECTORS, _OF_TAGS = 0.35, 0.5, 0.075, 0.075
"""The shares of four cosines."""
_DOUBT = 3
"""Added to a cosine's divisor, so that two rare items do not look alike by one chance meeting."""


def _cosines(rows: Array, pairs: Floats, counts: Array) -> Sparse:
    roots = np.sqrt(counts, dtype=np.float32)
    values = pairs / (roots[:, None] * roots[rows] + _DOUBT)
    return Sparse.padded(rows, values.clip(max=1))


class Likeness:
    def __init__(self, weights: Weights) -> None:
        self._units, self._tags = unit(weights["vectors"]), Tags(weights["tags"])
        self._shared = _cosines(weights["company"], weights["shared"], weights["buyers"])
        self._near = _cosines(weights["partners"], weights["nearness"], weights.counts)

    @classmethod
    def of(cls, weights: Weights) -> "Likeness":
        return weights.cached("likeness", lambda: cls(weights), weights["vectors"], weights.counts)

    def best(self, rows: Array, topn: int, workers: int) -> tuple[Array, Floats]:
        """Each row's likest others, and their scores. -1 stands where there are too few."""
        own, count = Sparse.picking(rows), len(self._units)
        sparse = [
            (own, self._shared, 0, _OF_BUYERS),
            (own, self._near, 0, _OF_NEARNESS),
            (self._tags.profiles(own), self._tags.items, 0, _OF_TAGS),
            (own, NO_TABLE, 0, NEVER),
        ]
        dense = [(self._units[rows] * np.float32(_OF_VECTORS), self._units)]
        biases, topn = np.zeros(count, np.float32), min(topn, count - 1)
        return _core.rank_items(len(rows), biases, dense, sparse, topn, False, workers)[:2]
