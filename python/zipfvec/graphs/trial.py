"""Scoring a model on edges that it has not seen."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.corpus.edges import Edges, without_zeros
from zipfvec.evaluation.link_ranking import Auc, LinksResult
from zipfvec.graphs import tables
from zipfvec.graphs.links import Links

_HIDDEN_SHARE, _MOST_HIDDEN = 0.1, 200_000
_MOST_DRAWS = 100


def _listed(graph: _core.Graph, is_directed: bool) -> tuple[Array, Array, Array]:
    """Each edge once."""
    sources = tables.sources(graph)
    once = slice(None) if is_directed else sources <= graph.targets
    return (
        sources[once],
        graph.targets[once],
        graph.weights[once] if len(graph.weights) else graph.weights,
    )


def split(graph: _core.Graph, is_directed: bool, seed: int) -> tuple[Edges, Edges]:
    """The edges to train on, and a tenth to hide. The nodes are their numbers."""
    sources, targets, weights = _listed(graph, is_directed)
    count = min(int(_HIDDEN_SHARE * len(sources)), _MOST_HIDDEN)
    is_hidden, keys = np.zeros(len(sources), bool), list(range(len(graph.starts) - 1))
    is_hidden[np.random.default_rng(seed).choice(len(sources), count, replace=False)] = True
    known, hidden = (
        Edges(keys, sources[own], targets[own], weights[own] if len(weights) else weights)
        for own in (~is_hidden, is_hidden)
    )
    return known, hidden


def _unlinked(graphs: list[_core.Graph], pools: list[Array], count: int, seed: int) -> list[Array]:
    """Pairs that are an edge in none of the graphs."""
    random, found = np.random.default_rng(seed), np.zeros((2, 0), np.uint32)
    for _ in range(_MOST_DRAWS):
        pairs = np.array([random.choice(pool, 2 * count + 100) for pool in pools], np.uint32)
        is_edge = np.any([graph.weights_of(*pairs) for graph in graphs], axis=0)
        found = np.hstack([found, pairs[:, ~is_edge & (pairs[0] != pairs[1])]])
        if found.shape[1] >= count:
            return list(found[:, :count])
    raise ValueError("nearly all nodes are linked, so there are no pairs to compare the edges with")


def judged(
    links: Links, edges: Edges, is_directed: bool, sides: Array | None, seed: int
) -> LinksResult:
    """The edges' first nodes are the model's. ``sides`` is true for the left of a bipartite one."""
    graph, nodes = links.ways[0], len(links.ways[0].starts) - 1
    given = without_zeros(edges.graph(is_directed, -1))
    sources, targets, _ = _listed(given, is_directed)
    are_linked = tables.are_linked(links.ways)
    has_nodes = np.pad(are_linked, (0, len(edges.keys) - nodes))[[sources, targets]].all(axis=0)
    sources, targets = (own[has_nodes & (sources != targets)] for own in (sources, targets))
    is_hidden = graph.weights_of(sources, targets) == 0
    if not is_hidden.any():
        raise ValueError(
            "these edges are not hidden from the model: name none, and it hides some itself"
            if len(is_hidden)
            else "there is no edge to score between two nodes of the model"
        )
    hidden = sources[is_hidden], targets[is_hidden]
    pools = [
        np.flatnonzero(are_linked & own)
        for own in ((True, True) if sides is None else (sides, ~sides))
    ]
    others = _unlinked([graph, given], pools, len(hidden[0]), seed)
    ours = Auc.of(links.scores(*hidden), links.scores(*others))
    index = Auc.of(*(_core.adamic_adar(links.ways, *own) for own in (hidden, others)))
    left_out = np.count_nonzero(~is_hidden), np.count_nonzero(~has_nodes)
    return LinksResult(ours, index, len(hidden[0]), *map(int, left_out))
