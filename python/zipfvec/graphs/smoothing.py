"""The nodes' vectors: each one's own row, and twice the mean of its neighbours'."""

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.graphs import tables
from zipfvec.vectors.rearranging import with_room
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
    nodes, are_linked = np.arange(len(inputs)), tables.are_linked(ways)
    centre = inputs.mean(axis=0, dtype=float, where=are_linked[:, None]).astype(np.float32)
    _core.neighbours_means(ways, nodes, inputs, centre, means := with_room(inputs.shape), threads)
    centres = np.array([centre, means.sum(axis=0, dtype=float) / are_linked.sum()], np.float32)
    return _finish(means, nodes, inputs, centres, are_linked), centres


def of_some(
    ways: list[_core.Graph], nodes: Array, inputs: Floats, centres: Floats, threads: int
) -> Floats:
    means = np.empty((len(nodes), inputs.shape[1]), np.float32)
    _core.neighbours_means(ways, nodes, inputs, centres[0], means, threads)
    return _finish(means, nodes, inputs, centres, tables.are_linked(ways))
