"""Tables that are made only when something reads them."""

from collections.abc import Callable
from threading import RLock
from typing import TypeAlias

import numpy as np

from zipfvec._types import Array


class Deferred:
    """``some`` gives a few rows without making all. ``source`` is for whoever deferred it."""

    dtype = np.dtype(np.float32)

    def __init__(
        self,
        shape: tuple[int, ...],
        make: Callable[[], Array],
        some: Callable[[Array], Array] | None = None,
        source: object = None,
    ) -> None:
        self.shape, self.source = shape, source
        self.array: Array | None = None
        self._make, self._some, self._lock = make, some, RLock()

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Array) -> Array:
        some = self._some
        return some(rows) if some and self.array is None else self.whole()[rows]

    def whole(self) -> Array:
        with self._lock:
            if self.array is None:
                array = self.array = self._make()
                self._make, self._some, self.source = lambda: array, None, None
            return self.array


Table: TypeAlias = Array | Deferred


def whole(table: Table) -> Array:
    return table.whole() if isinstance(table, Deferred) else table


def made(table: Table) -> Array | None:
    """None if it is still deferred."""
    return table.array if isinstance(table, Deferred) else table


def source_of(table: Table | None) -> object:
    """None once the table is made."""
    return table.source if isinstance(table, Deferred) and table.array is None else None
