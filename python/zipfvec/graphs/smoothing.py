"""The nodes' vectors: each one's own row, and twice the mean of its neighbours'."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.graphs.tables import degrees
from zipfvec.vectors.search import unit

_NEIGHBOURS_SHARE = 2
_LENGTH = 2
"""It suits the usual penalty of a linear classifier."""
_ROWS_AT_ONCE = 1 << 14


def _finish(
    means: Floats, nodes: Array, inputs: Floats, centres: Floats, are_linked: Array
) -> Floats:
    for first in range(0, len(nodes), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        own = unit(inputs[nodes[block]] - centres[0])
        means[block] = _LENGTH * unit(own + _NEIGHBOURS_SHARE * (means[block] - centres[1]))
    means[~are_linked[nodes]] = 0
    return means


def of_all(ways: list[_core.Graph], inputs: Floats, threads: int) -> tuple[Floats, Floats]:
    """Also the centres of the rows, and of those means. A lone node's vector is zeros."""
    nodes, are_linked = np.arange(len(inputs)), np.any([degrees(way) for way in ways], axis=0)
    centre = inputs.mean(axis=0, dtype=float, where=are_linked[:, None]).astype(np.float32)
    means = _core.neighbours_means(ways, nodes, inputs, centre, threads)
    centres = np.array([centre, means.sum(axis=0, dtype=float) / are_linked.sum()], np.float32)
    return _finish(means, nodes, inputs, centres, are_linked), centres


def of_some(
    ways: list[_core.Graph], nodes: Array, inputs: Floats, centres: Floats, threads: int
) -> Floats:
    means = _core.neighbours_means(ways, nodes, inputs, centres[0], threads)
    return _finish(means, nodes, inputs, centres, np.any([degrees(way) for way in ways], axis=0))
