"""How likely two nodes are to be linked."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.graphs import tables
from zipfvec.vectors.search import cosines, top, unit
from zipfvec.vectors.weights import Weights

_COSINE, _PREDICTION, _DEGREES, _COMMON = 4, 0.25, 0.75, 1.5
"""The terms' weights. Each term alone fails on some kind of graph."""
_LONE = -100
"""What a node without edges adds to a score. Its rows have learnt nothing."""
_PAIRS_AT_ONCE = 1 << 14


class Links:
    """A score adds the vectors' cosine, what training predicts of the pair, and the logarithms of
    the nodes' degrees and of one more than their Adamic-Adar index."""

    def __init__(self, weights: Weights, is_directed: bool) -> None:
        self.ways = tables.ways(weights, is_directed)
        self._inputs, self._outputs = (weights[name] for name in tables.TRAINED)
        self._vectors = weights["vectors"]
        degrees = [tables.degrees(way) for way in self.ways]
        lone = np.where(np.any(degrees, axis=0), 0, _LONE)
        terms = [_DEGREES * np.log(own.clip(0.5)) + lone for own in degrees]
        self._as_source, self._as_target = (terms[at].astype(np.float32) for at in (0, -1))

    @classmethod
    def of(cls, weights: Weights, is_directed: bool) -> "Links":
        return weights.cached("links", lambda: cls(weights, is_directed))

    def scores(self, sources: Array, targets: Array) -> Floats:
        found = self._as_source[sources] + self._as_target[targets]
        found += _COMMON * np.log1p(_core.adamic_adar(self.ways, sources, targets))
        for first in range(0, len(found), _PAIRS_AT_ONCE):
            a, b = (own[first : first + _PAIRS_AT_ONCE] for own in (sources, targets))
            ab, ba = (
                np.einsum("ij,ij->i", self._inputs[x], self._outputs[y])
                for x, y in ((a, b), (b, a))
            )
            found[first : first + len(a)] += _PREDICTION * (ab + ba) / 2 + _COSINE * np.einsum(
                "ij,ij->i", *(unit(self._vectors[own]) for own in (a, b))
            )
        return found

    def best(self, node: int, topn: int, barred: Array) -> tuple[Array, Floats]:
        """Of the nodes that it has no edge to."""
        graph = self.ways[0]
        both = self._outputs @ self._inputs[node] + self._inputs @ self._outputs[node]
        found = _PREDICTION * both / 2 + _COSINE * cosines(self._vectors, unit(self._vectors[node]))
        found += self._as_source[node] + self._as_target
        found += _COMMON * np.log1p(_core.adamic_adar_from(self.ways, node))
        is_open = ~barred
        is_open[node] = is_open[graph.targets[graph.starts[node] : graph.starts[node + 1]]] = False
        rows = np.flatnonzero(is_open)
        if 0 < topn < len(rows):
            rows = rows[found[rows] >= np.partition(found[rows], -topn)[-topn]]
        rows = rows[top(found[rows], topn)]
        return rows, found[rows]
