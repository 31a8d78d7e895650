"""Finding and reading files: plain, compressed or remote."""

from __future__ import annotations

import io
import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from zipfvec import _core
from zipfvec._types import PathLike, Paths

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def is_plain(path: PathLike) -> bool:
    """Whether the path names a local file that is not compressed."""
    name = os.fspath(path)
    return "://" not in name and not name.lower().endswith(_COMPRESSED)


def expand(paths: Paths) -> list[str]:
    """The files that the paths name. A folder gives those beneath it, sorted, hidden ones aside."""
    found: list[str] = []
    for path in [paths] if isinstance(paths, (str, os.PathLike)) else paths:
        if not isinstance(path, (str, os.PathLike)):
            raise TypeError(
                f"expected a path, not {type(path).__name__}: pass tokens as sentences="
            )
        folder = Path(path)
        if not folder.is_dir():
            found.append(os.fspath(path))
            continue
        inside = [
            str(file)
            for file in sorted(folder.rglob("*"))
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
        ]
        if not inside:
            raise ValueError(f"the folder {path} holds no files")
        found += inside
    return found


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open for reading, unpacking by the name's ending. ``-`` is standard input."""
    if is_plain(path):
        with open(0, "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
            yield file
        return
    import smart_open

    with smart_open.open(os.fspath(path), "rb") as file:
        try:
            yield file
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None) is not None:
                raise
            raise ValueError(f"cannot unpack {path}: {error}") from error


def text_reader(file: IO[bytes], name: PathLike, encoding: str | None = None) -> IO[str]:
    """The file as text. Without an encoding it is UTF-8, and stray bytes survive as surrogates."""
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    if encoding is None:
        _core.require_text(buffered.peek(1024), name)
        return io.TextIOWrapper(buffered, "utf-8-sig", "surrogateescape")
    return io.TextIOWrapper(buffered, encoding)


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    with open_bytes(path) as file:
        yield from text_reader(file, path, encoding)
