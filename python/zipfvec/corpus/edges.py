"""A graph's nodes and edges, as they were listed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.corpus.edge_columns import Wanted

SIDES = ("left:", "right:")
"""What the nodes of a bipartite graph's two columns begin with."""
OTHER_NODE_TYPES = (tuple, frozenset, float, date)
"""Those that a model's file can hold, beside strings and integers."""
_LIGHTEST, _HEAVIEST = 1e-37, 1e37


@dataclass(frozen=True)
class Edges:
    """A node is its key's number."""

    keys: list[Any]
    sources: Array
    targets: Array
    weights: Array
    """Empty if there are none."""
    is_directed: bool = False
    """Whether their container says so."""
    is_symmetric: bool = False
    """Whether it says that each stands for both ways."""
    two_way: Array = field(default_factory=lambda: np.zeros(0, int))
    """The numbers of those of which it says so."""
    is_bipartite: bool = False
    columns: Wanted = field(default_factory=Wanted)
    """Where they came from."""
    has_gaps: bool = False
    """Whether a frame's empty rows were passed over."""

    def renumbered(self, keys: list[Any], new_numbers: Array) -> Edges:
        ends = (new_numbers.astype(np.uint32)[own] for own in (self.sources, self.targets))
        return replace(self, keys=keys, sources=next(ends), targets=next(ends))

    def sorted(self) -> Edges:
        """So that the order of the edges changes nothing. Whole numbers go by their values."""
        keys = self.keys
        if not {*map(type, keys)} <= {str, int}:
            return self
        texts = list(map(str, keys))
        order = sorted(range(len(keys)), key=texts.__getitem__)
        if all(text.isdecimal() for text in texts):
            order.sort(key=list(map(len, texts)).__getitem__)
        return self.renumbered([keys[n] for n in order], np.argsort(np.array(order, int)))

    def with_sides(self) -> Edges:
        """A node is on its column's side, unless one in its edge has its side in its name."""
        names = list(map(str, self.keys))
        left, right = (np.array([n.startswith(side) for n in names], bool) for side in SIDES)
        is_turned = right[self.sources] | left[self.targets]
        for at in np.flatnonzero(is_turned & (left[self.sources] | right[self.targets]))[:1]:
            pair = names[self.sources[at]], names[self.targets[at]]
            raise ValueError(f"the nodes {pair!r:.80} are on one side of a bipartite graph")
        ends = 2 * np.stack([self.sources, self.targets]) + np.stack([is_turned, ~is_turned])
        used = np.flatnonzero(np.bincount(ends.ravel()))
        found = [SIDES[n % 2] + names[n // 2].removeprefix(SIDES[n % 2]) for n in used.tolist()]
        place = {
            key: at
            for at, key in enumerate(
                dict.fromkeys(found[at] for at in np.argsort(used % 2, kind="stable"))
            )
        }
        numbers = np.zeros(2 * len(names), int)
        numbers[used] = [place[key] for key in found]
        sided = replace(self, sources=ends[0], targets=ends[1], is_bipartite=True)
        return sided.renumbered(list(place), numbers)

    def graph(self, is_directed: bool, threads: int) -> _core.Graph:
        """Edges of weight 0 are still in it, as changes for ``merged``."""
        given, ends = self.weights, (self.sources, self.targets)
        weights = np.where(given > 0, given.clip(_LIGHTEST, _HEAVIEST), 0).astype(np.float32)
        if (one_way := is_directed and not self.is_symmetric) and len(back := self.two_way):
            ends = np.append(ends[0], ends[1][back]), np.append(ends[1], ends[0][back])
            weights = np.append(weights, weights[back]) if len(weights) else weights
        return _core.Graph.of_edges(len(self.keys), *ends, weights, one_way, threads)


def without_zeros(graph: _core.Graph) -> _core.Graph:
    none = np.zeros(0)
    return _core.Graph.of_edges(0, none, none, none, True, 1).merged(graph)


def new_graph(edges: Edges, is_directed: bool, threads: int) -> _core.Graph:
    edges = replace(edges, weights=np.zeros(0)) if (edges.weights == 1).all() else edges
    graph = edges.graph(is_directed, threads)
    graph = graph if edges.weights.all() else without_zeros(graph)
    if not len(graph.targets):
        raise ValueError("the graph has no edges")
    return graph
