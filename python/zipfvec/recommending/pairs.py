"""How often each item came near each other one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.recommending.histories import Sparse


@dataclass
class Pairs:
    """Only each item's commonest partners are kept, so memory is linear in the items."""

    partners: Array
    weights: Floats

    @classmethod
    def blank(cls, items: int) -> Pairs:
        shape = items, 256 if items <= 100_000 else 64
        return cls(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))

    def add(self, ids: Array, workers: int) -> None:
        """``ids`` are items' rows, with -1 after each session."""
        self.partners, self.weights = (
            np.require(a, requirements=["C", "W"]) for a in vars(self).values()
        )
        _core.add_pairs(ids, self.partners, self.weights, workers)

    @property
    def table(self) -> Sparse:
        starts = np.arange(len(self.partners) + 1) * self.partners.shape[1]
        return Sparse(starts, self.partners.ravel(), self.weights.ravel())
