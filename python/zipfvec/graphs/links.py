"""How likely two nodes are to be linked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.graphs import tables
from zipfvec.vectors.search import cosines, top, unit
from zipfvec.vectors.weights import Weights

_COSINE, _PREDICTION, _DEGREES = 4, 0.25, 0.75
"""The terms' weights. Each term alone fails on some kind of graph."""
_OF_TRIANGLES, _OF_SQUARES = np.array([1.5, 0]), np.array([-2, 3])
"""Those of the paths of two steps and of three, by what the graph's edges close."""
_LONE = -100
"""What a node without edges adds to a score. Its rows have learnt nothing."""
_PAIRS_AT_ONCE = 1 << 14


def _squareness(ways: list[_core.Graph]) -> float:
    """From 0, to 1 where edges close squares but no triangles, as between users and films."""
    graph, count = ways[0], min(len(ways[0].targets), 1000)
    places = (np.arange(count) * len(graph.targets) // max(count, 1)).astype(np.uint64)
    ends = graph.starts.searchsorted(places, "right") - 1, graph.targets[places]
    triangles, squares = (
        int(np.count_nonzero(paths(ways, *ends)[ends[0] != ends[1]]))
        for paths in (_core.adamic_adar, _core.three_steps)
    )
    return max(1 - 5 * (triangles + 0.5) / max(squares, 1), 0)


class Links:
    """A score adds the vectors' cosine, what training predicts of the pair, and the logarithms of
    the nodes' degrees and of the short paths between them."""

    def __init__(self, weights: Weights, is_directed: bool) -> None:
        self.ways = tables.ways(weights, is_directed)
        self._inputs, self._outputs = (weights[name] for name in tables.TRAINED)
        self._vectors = weights["vectors"]
        degrees = [tables.degrees(way) for way in self.ways]
        lone = np.where(tables.are_linked(self.ways), 0, _LONE)
        terms = [_DEGREES * np.log(own.clip(0.5)) + lone for own in degrees]
        self._as_source, self._as_target = (terms[at].astype(np.float32) for at in (0, -1))
        self._of_paths = (
            _OF_TRIANGLES + _squareness(self.ways) * (_OF_SQUARES - _OF_TRIANGLES)
        ).tolist()

    def _paths(
        self, two: Callable[..., Floats], three: Callable[..., Floats], *nodes: Any
    ) -> Floats:
        found = self._of_paths[0] * np.log1p(two(self.ways, *nodes))
        if self._of_paths[1]:
            found += self._of_paths[1] * np.log1p(3 * three(self.ways, *nodes))
        return found

    @classmethod
    def of(cls, weights: Weights, is_directed: bool) -> "Links":
        return weights.cached("links", lambda: cls(weights, is_directed))

    def scores(self, sources: Array, targets: Array) -> Floats:
        found = self._as_source[sources] + self._as_target[targets]
        found += self._paths(_core.adamic_adar, _core.three_steps, sources, targets)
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
        found += self._paths(_core.adamic_adar_from, _core.three_steps_from, node)
        is_open = ~barred
        is_open[node] = is_open[graph.targets[graph.starts[node] : graph.starts[node + 1]]] = False
        rows = np.flatnonzero(is_open)
        if 0 < topn < len(rows):
            rows = rows[found[rows] >= np.partition(found[rows], -topn)[-topn]]
        rows = rows[top(found[rows], topn)]
        return rows, found[rows]
