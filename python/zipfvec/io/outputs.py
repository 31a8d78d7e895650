"""Files that appear whole or not at all."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from zipfvec import _core
from zipfvec._types import PathLike
from zipfvec.io.paths import is_plain


class _Output(io.RawIOBase):
    def __init__(self, file: _core.AtomicFile, name: PathLike) -> None:
        self._file = file
        self.name = os.fspath(name)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._file.write(data)
        return memoryview(data).nbytes


@contextmanager
def atomic_output(path: PathLike, *, compress: bool = True) -> Iterator[IO[bytes]]:
    """A file that replaces ``path`` only if the block ends well, packed by the name's ending."""
    file = _core.AtomicFile(path)
    try:
        output: Any = io.BufferedWriter(_Output(file, path), 1 << 20)
        with output:
            if compress and not is_plain(path):
                from smart_open.compression import compression_wrapper

                with compression_wrapper(output, "wb", Path(path).suffix.lower()) as packed:
                    yield packed
            else:
                yield output
        file.commit()
    finally:
        file.discard()


def write_text(path: PathLike, text: str) -> None:
    with atomic_output(path) as file:
        file.write(text.encode("utf-8", "surrogateescape"))


def require_writable(path: PathLike) -> None:
    """Fail now, rather than after the work, if ``path`` cannot be written."""
    if not Path(path).is_fifo():
        _core.AtomicFile(path).discard()
