"""What is worked out from one version of the weights, into whose arrays users may still write."""

import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from zipfvec._types import Array

Derived = TypeVar("Derived")

_MOST_NUMBERS_COMPARED, _ROWS_COMPARED = 1 << 16, 128


def _digest(array: Array) -> int:
    return zlib.crc32(np.ascontiguousarray(array).data)


def _sample(array: Array) -> Array:
    is_small = array.size <= _MOST_NUMBERS_COMPARED
    return array if is_small else array[:: 1 + len(array) // _ROWS_COMPARED]


class Cache:
    """An array is compared whole after it was handed out, and otherwise by a sample of its rows."""

    def __init__(self) -> None:
        self.containers: dict[str, Any] = {}
        """The users' copies of the keys that are level with this version."""
        self._made: dict[str, Any] = {}
        self._samples: dict[int, int] = {}
        self._wholes: dict[int, int] = {}
        self._lent: dict[int, bool] = {}

    def note_lent(self, array: Array) -> None:
        if id(array) in self._samples and id(array) not in self._wholes:
            self._wholes[id(array)] = _digest(array)
        self._lent[id(array)] = id(array) in self._wholes

    def get(self, name: str, make: Callable[[], Derived], sources: tuple[Any, ...]) -> Derived:
        for array in sources:
            if isinstance(array, np.ndarray) and array.dtype.kind in "biuf":
                compared = [(self._samples, _sample(array))]
                if self._lent.pop(id(array), False):
                    compared.append((self._wholes, array))
                for known, part in compared:
                    if known.setdefault(id(array), digest := _digest(part)) != digest:
                        self._made, known[id(array)] = {}, digest
        made = self._made
        if name not in made:
            made[name] = make()
        return made[name]
