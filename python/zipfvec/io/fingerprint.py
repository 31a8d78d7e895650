"""One short name for contents, by which a checkpoint or a recorded score knows its own run."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array

_BYTES_AT_ONCE = 1 << 22


def pieces_of(array: Array) -> Iterator[bytes]:
    """The array's bytes in row-major order, without a whole copy."""
    rows = max(1, _BYTES_AT_ONCE // max(array[:1].nbytes, 1))
    for first in range(0, len(array), rows):
        yield array[first : first + rows].tobytes()


def _contents(part: Any) -> Iterator[bytes]:
    if isinstance(part, _core.Corpus):
        yield b"ids %d:" % len(part)
        for first in range(0, len(part), _BYTES_AT_ONCE):
            yield part.read(first, _BYTES_AT_ONCE).tobytes()
    elif isinstance(part, np.ndarray):
        yield f"{part.dtype} {part.shape}:".encode()
        yield from pieces_of(part)
    else:
        yield ascii(part).encode() + b","


def fingerprint(*parts: Any) -> str:
    """Of encoded corpora, arrays, and plain values."""
    total = hashlib.sha256()
    for part in parts:
        for piece in _contents(part):
            total.update(piece)
    return total.hexdigest()[:32]
