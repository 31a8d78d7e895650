"""word2vec's text and binary formats, and GloVe's text."""

from __future__ import annotations

import codecs
import mmap
import re
import shutil
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zipfvec import _core
from zipfvec._types import Floats, Key, PathLike
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import is_plain, open_bytes

_SPACE = re.compile(r"[ \t\n\r\v\f]")


def _parse(
    path: PathLike, binary: bool, header: bool, limit: int | None
) -> tuple[list[str], Floats]:
    with open_bytes(path) as file:
        if is_plain(path) and Path(path).is_file() and Path(path).stat().st_size:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                return _core.read_vectors(mapped, path, binary, header, limit)
        data = bytearray()
        while piece := file.read(max(1 << 24, min(len(data), 1 << 28))):
            data += piece
            if limit is None:
                continue
            try:  # The rows that are wanted may have arrived.
                whole_lines = memoryview(data)[: None if binary else data.rfind(b"\n") + 1]
                with whole_lines:
                    keys, vectors = _core.read_vectors(whole_lines, path, binary, header, limit)
            except ValueError:
                continue
            if len(keys) == limit:
                return keys, vectors
        return _core.read_vectors(data, path, binary, header, limit)


def read(
    path: PathLike, *, binary: bool, no_header: bool, limit: int | None, encoding: str, errors: str
) -> tuple[list[str], Floats]:
    """Keys and vectors. Of a repeated key the first row is kept, with a warning."""
    if limit is not None and limit < 0:
        raise ValueError(f"limit must not be negative, not {limit}")
    keys, vectors = _parse(path, binary, not no_header, limit or None)
    if (codecs.lookup(encoding).name, errors) != ("utf-8", "surrogateescape"):
        keys = [key.encode("utf-8", "surrogateescape").decode(encoding, errors) for key in keys]
    if len(set(keys)) == len(keys):
        return keys, vectors
    first_rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        first_rows.setdefault(key, row)
    warnings.warn(
        f"{path} has duplicate keys, such as {Counter(keys).most_common(1)[0][0]!r}: kept the "
        "first "
        f"row of each, and dropped {len(keys) - len(first_rows)}",
        stacklevel=3,
    )
    return list(first_rows), vectors[list(first_rows.values())]


def spell(keys: Sequence[Key], prefix: str = "") -> list[bytes]:
    """The keys as a word2vec format holds them. Refuses those that would not read back."""
    names = [f"{prefix}{key}" for key in keys]
    for name in names:
        if not name or _SPACE.search(name):
            raise ValueError(
                f"word2vec's formats cannot hold the key {name!r}, which is empty or has white "
                "space: replace the spaces, or use save()"
            )
    if len(set(names)) < len(names):
        raise ValueError(
            f"two keys are both spelt {Counter(names).most_common(1)[0][0]!r}: use save()"
        )
    return [name.encode("utf-8", "surrogateescape") for name in names]


def write(
    path: PathLike,
    names: list[bytes],
    vectors: Floats,
    *,
    binary: bool,
    header: bytes,
    append: bool,
) -> None:
    vectors = np.asarray(vectors, np.float32)
    if vectors.strides[1] != vectors.itemsize or vectors.strides[0] < 0:
        vectors = np.ascontiguousarray(vectors)
    if vectors.size and not np.isfinite([vectors.min(), vectors.max()]).all():
        raise ValueError(f"cannot write {path}: some vectors are not finite")
    with atomic_output(path) as file:
        if append and Path(path).exists():
            with open_bytes(path) as earlier:
                shutil.copyfileobj(earlier, file)
        file.write(header)
        _core.write_rows(names, vectors, binary, file.write)
