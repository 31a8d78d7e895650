"""Random walks on a graph, as the ids of a corpus."""

import operator
from dataclasses import dataclass

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.corpus.inputs import Reading

_LONGEST = 1_000_000


@dataclass(frozen=True)
class WalkSettings:
    walks: int
    """From each node."""
    length: int
    p: float
    q: float
    seed: int

    def __post_init__(self) -> None:
        for name, least in ("walks", 1), ("length", 2):
            if not least <= operator.index(value := getattr(self, name)) <= _LONGEST:
                raise ValueError(f"{name} must be from {least} to {_LONGEST:,}, not {value}")
        for name in "pq":
            if not 1e-9 <= (value := getattr(self, name)) <= 1e9:
                raise ValueError(f"{name} must be from 1e-9 to 1e9, not {value}")
        _core.Settings(seed=self.seed)


class Walking:
    """The walks are numbered, and each of them follows from its number and the seed."""

    def __init__(self, graph: _core.Graph, settings: WalkSettings, reading: Reading) -> None:
        self.nodes = len(graph.starts) - 1
        self.count, self._settings, self._reading = self.nodes * settings.walks, settings, reading
        self._walker = _core.Walker(graph, settings.p, settings.q, self.count * settings.length)

    def take(self, first: int, end: int) -> _core.Walks:
        own, reading = self._settings, self._reading
        room = reading.workers, reading.budget, reading.scratch
        return _core.Walks(self._walker, first, end, own.length, own.seed, *room)


def by_falling_count(counts: Array) -> tuple[Array, Array]:
    """The nodes in that order, and each one's place in it."""
    order = np.argsort(-counts.astype(np.int64), kind="stable")
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order))
    return order, places
