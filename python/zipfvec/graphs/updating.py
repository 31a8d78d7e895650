"""Further edges for a trained model. Only the nodes at their ends move."""

from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.corpus.edges import Edges
from zipfvec.corpus.ids import spelt_like
from zipfvec.corpus.walks import WalkSettings
from zipfvec.graphs import smoothing, tables
from zipfvec.graphs.training import noise_weights
from zipfvec.vectors.weights import Weights

_VISITS = 320
"""The walks through a new node. A known one has fewer, by the share of its edges that changed."""
_USUAL_WINDOW = 6


def as_rows(edges: Edges, weights: Weights) -> tuple[Edges, list[Any]]:
    """The edges between the model's rows, and the new keys, which take the next rows."""
    keys = spelt_like(edges.keys, weights.rows)
    new = [key for key in dict.fromkeys(keys) if key not in weights.rows]
    later = {key: row for row, key in enumerate(new, len(weights))}
    rows = np.array([later[key] if key in later else weights.rows[key] for key in keys], int)
    return edges.renumbered([*weights.keys, *new], rows), new


def _changed(changes: _core.Graph, before: _core.Graph, after: _core.Graph) -> tuple[Array, Array]:
    """The nodes whose edges' weights have changed, and by how much in all."""
    sources, targets = tables.sources(changes), changes.targets
    amounts = after.weights_of(sources, targets).astype(float)
    are_known = np.maximum(sources, targets) < len(before.starts) - 1
    amounts[are_known] -= before.weights_of(sources[are_known], targets[are_known])
    totals = np.bincount(np.append(sources, targets), np.tile(np.abs(amounts), 2))
    return np.flatnonzero(totals), totals[totals > 0]


def update(
    weights: Weights, given: Edges, is_directed: bool, walks: WalkSettings, settings: _core.Settings
) -> None:
    (edges, new), threads = as_rows(given, weights), settings.thread_count
    before = tables.ways(weights, is_directed)
    changes = tables.ways_of(edges.graph(is_directed, threads), is_directed)
    after = [way.merged(own) for way, own in zip(before, changes, strict=True)]
    if not len(after[0].targets):
        raise ValueError("the graph would have no edges")
    nodes, changed = _changed(changes[0], before[0], after[0])
    # Both ends of each edge count, as they do in the changes.
    earlier, later = (
        tables.strengths(ways[0], nodes) + tables.strengths(ways[-1], nodes)
        for ways in (before, after)
    )
    if new:
        weights.append(new)
    # Walks meet a node about as often as its edges weigh.
    counts, total = weights.counts.astype(float), before[0].weights.sum(dtype=float)
    usual = counts.sum() / (2 * (total or len(before[0].targets) or 1))
    known = counts[nodes] / earlier.clip(1e-100)
    counts[nodes] = (later * np.where(earlier > 0, known, usual)).clip(1, 1e15)
    trained = [weights[name] for name in tables.TRAINED]
    moved, is_new = [table[nodes] for table in trained], earlier == 0
    shape = np.count_nonzero(is_new), weights.size
    moved[0][is_new] = np.random.default_rng(walks.seed).uniform(-1, 1, shape) / weights.size
    moved[1][is_new] = 0
    news = (changed / np.maximum(earlier, later)).clip(0, 1)
    steps = int(news.sum() * _VISITS * _USUAL_WINDOW)
    walkers = [_core.Walker(way, walks.p, walks.q, steps) for way in after]
    shares, noise = (each / each.sum() for each in (counts, noise_weights(counts)))
    both = [walkers[0], walkers[-1]]
    _core.settle(both, trained, moved, nodes, news, shares, noise, settings, _VISITS)
    found = {
        name: weights.written(table, nodes, rows)
        for name, table, rows in zip(tables.TRAINED, trained, moved, strict=True)
    }
    vectors = smoothing.of_some(after, nodes, found["node_inputs"], weights["centres"], threads)
    found["vectors"] = weights.written(weights["vectors"], nodes, vectors)
    weights.put_attributes({"count": counts.round().astype(np.int64)})
    weights.put(found | tables.of_graph(after[0]))
    weights.cached("ways", lambda: after)
