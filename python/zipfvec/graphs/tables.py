"""A graph's tables. Its keys are the nodes."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.vectors.declared import DIMENSIONS, KEYS, declare
from zipfvec.vectors.weights import Weights

KIND = "Node2Vec"
TRAINED = ("node_inputs", "node_outputs")
for _name in TRAINED:
    declare(_name, KEYS, DIMENSIONS, trains=True, holder=KIND)
declare("centres", None, DIMENSIONS, holder=KIND)
declare("link_spans", KEYS, holder=KIND)
declare("links", "links", refers_to=KEYS, holder=KIND)
declare("link_weights", holder=KIND)


def of_graph(graph: _core.Graph) -> dict[str, Array]:
    """Each node has the span of ``links`` that is its own, so the graph follows the keys."""
    starts = graph.starts.view(np.int64)
    spans = np.stack([starts[:-1], starts[1:]], axis=1)
    return {
        "link_spans": spans,
        "links": graph.targets.view(np.int32),
        "link_weights": graph.weights,
    }


def _graph(weights: Weights) -> _core.Graph:
    spans, links, amounts = (weights[name] for name in ("link_spans", "links", "link_weights"))
    if links.dtype != np.int32 or spans.shape[1:] != (2,) or len(amounts) not in (0, len(links)):
        raise ValueError("the graph's tables do not match")
    firsts, ends = spans.T
    starts = np.append(0, ends)
    is_in_order = np.array_equal(firsts, starts[:-1])
    if graph := is_in_order and _core.Graph.of_arrays(starts, links.view(np.uint32), amounts):
        return graph
    # The keys were added to, removed or reordered.
    sizes = ends - firsts
    if min(sizes.min(initial=0), firsts.min(initial=0)) < 0 or sizes.sum(dtype=float) > len(links):
        raise ValueError("the graph's tables do not match")
    nodes = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
    places = np.arange(len(nodes)) + (firsts - (sizes.cumsum() - sizes))[nodes]
    nodes, places = (each[links[places] >= 0] for each in (nodes, places))
    amounts = amounts[places] if len(amounts) else amounts
    return _core.Graph.of_edges(len(sizes), nodes, links[places], amounts, True, -1)


def ways_of(graph: _core.Graph, is_directed: bool) -> list[_core.Graph]:
    """A node's neighbours are those in any of these."""
    return [graph, graph.reversed()] if is_directed else [graph]


def ways(weights: Weights, is_directed: bool) -> list[_core.Graph]:
    return weights.cached("ways", lambda: ways_of(_graph(weights), is_directed))


def degrees(graph: _core.Graph) -> Array:
    return np.diff(graph.starts.view(np.int64))


def sources(graph: _core.Graph) -> Array:
    """Each edge's first node."""
    return np.repeat(np.arange(len(graph.starts) - 1, dtype=np.uint32), degrees(graph))


def are_linked(ways: list[_core.Graph]) -> Array:
    return np.logical_or(degrees(ways[0]), degrees(ways[-1]))


def strengths(graph: _core.Graph, nodes: Array) -> Array:
    """The total weight of each one's edges. Those that the graph lacks have none."""
    last = len(graph.starts) - 1
    firsts, ends = (graph.starts[(nodes + n).clip(0, last)].astype(np.int64) for n in (0, 1))
    if not len(graph.weights):
        return (ends - firsts).astype(float)
    spans = zip(firsts.tolist(), ends.tolist(), strict=True)
    return np.array([graph.weights[first:end].sum(dtype=float) for first, end in spans])
