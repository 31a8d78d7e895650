"""A matrix that stays in its file. It is never mapped, so a changed file cannot end the process."""

from __future__ import annotations

import os
import weakref
from typing import IO

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats


def _stamp(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns


class OpenFile:
    """Outlives the file object that it was made from, and notices when the contents change."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self.descriptor = name, os.dup(file.fileno())
        weakref.finalize(self, os.close, self.descriptor)
        self._stamp = _stamp(self.descriptor)
        self.size = self._stamp[0]

    def read_into(self, targets: Array, offsets: list[int]) -> None:
        """Fill each row of ``targets`` with the bytes at its offset."""
        for target, offset in zip(targets.view(np.uint8), offsets, strict=True):
            done = 0
            while done < len(target) and (
                n := os.preadv(self.descriptor, [target[done:]], offset + done)
            ):
                done += n
        if _stamp(self.descriptor) != self._stamp:
            raise OSError(f"{self.name} has changed since it was opened: load it again")


class StoredRows:
    def __init__(self, file: OpenFile, start: int, rows: int, columns: int) -> None:
        self.file, self.start, self.shape = file, start, (rows, columns)

    def part(self, first: int, count: int) -> StoredRows:
        return StoredRows(self.file, self.start + 4 * first * self.shape[1], count, self.shape[1])

    def some(self, rows: Array) -> Floats:
        found = np.empty((len(rows), self.shape[1]), np.float32)
        self.file.read_into(found, (self.start + 4 * self.shape[1] * rows.astype(int)).tolist())
        return found

    def whole(self) -> Floats:
        _core.require_memory(4.0 * self.shape[0] * self.shape[1], f"the rows of {self.file.name}")
        found = np.empty(self.shape, np.float32)
        self.file.read_into(found.reshape(1, -1), [self.start])
        return found
