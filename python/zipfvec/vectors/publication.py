"""Vectors that are made from a model's tables, and are not one of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from zipfvec._turns import Turn
from zipfvec._types import Array


def _digests(vectors: Array) -> Array:
    bits = np.asarray(vectors, np.float32).view(np.uint32)
    factors = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64) | 1
    return np.einsum("ij,j->i", bits, factors, dtype=np.uint64)


class Publication:
    """Brings the vectors up to date when they are next read, so that a small call stays small.

    It remembers what it wrote, so that the model can take up the rows that a user has set since.
    """

    def __init__(self) -> None:
        self.pending: Callable[[Array], Array] | None = None
        self._written: Array = np.zeros(0, np.uint64)
        self._turn = Turn()
        """Its own, since queries publish and must not wait for training."""

    def defer(self, publish: Callable[[Array], Array] | None) -> None:
        with self._turn.steady:
            self.pending = publish

    def update(self, table: Any) -> None:
        with self._turn.steady:
            if self.pending is not None:
                table._vectors = self.pending(table._vectors)
                self.note(table._vectors)
                self.pending = None

    def note(self, vectors: Array) -> None:
        """Take ``vectors`` as what was written. A read-only map stands for itself, unread."""
        self._written = _digests(vectors) if vectors.flags.writeable else vectors

    def edited_rows(self, table: Any) -> Array:
        """The rows that were changed or added since they were written."""
        if self.pending is not None or (vectors := table._vectors) is self._written:
            return np.zeros(0, np.intp)
        written = self._written if self._written.ndim == 1 else _digests(self._written)
        known = min(len(written), len(vectors))
        changed = np.flatnonzero(_digests(vectors[:known]) != written[:known])
        return np.append(changed, np.arange(known, len(vectors)))
