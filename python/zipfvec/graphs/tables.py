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
    sources = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
    places = np.arange(len(sources)) + (firsts - (sizes.cumsum() - sizes))[sources]
    sources, places = (each[links[places] >= 0] for each in (sources, places))
    amounts = amounts[places] if len(amounts) else amounts
    return _core.Graph.of_edges(len(sizes), sources, links[places], amounts, True, -1)


def ways_of(graph: _core.Graph, is_directed: bool) -> list[_core.Graph]:
    """A node's neighbours are those in any of these."""
    return [graph, graph.reversed()] if is_directed else [graph]


def ways(weights: Weights, is_directed: bool) -> list[_core.Graph]:
    return weights.cached("ways", lambda: ways_of(_graph(weights), is_directed))


def degrees(graph: _core.Graph) -> Array:
    return np.diff(graph.starts.view(np.int64))


def strengths(graph: _core.Graph) -> Array:
    """The total weight of each node's edges."""
    sizes = degrees(graph)
    found = sizes.astype(float)
    if len(graph.weights):
        firsts = graph.starts.view(np.int64)[:-1][sizes > 0]
        found[sizes > 0] = np.add.reduceat(graph.weights, firsts, dtype=float)
    return found
