"""word2vec's text and binary formats, and GloVe's text."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import IO, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from zipfvec import _core
from zipfvec._types import Array, Key, Location
from zipfvec._warnings import warn
from zipfvec.io.outputs import atomic_output, write_together
from zipfvec.io.paths import name_of
from zipfvec.io.reading import open_bytes, open_text, open_utf8
from zipfvec.vectors.search import suits_core

Loaded = TypeVar("Loaded")

_SPACE = re.compile(r"[ \t\n\r\v\f]")
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)
_COUNTED = re.compile(r"(.*?)[ \t]+([0-9]{1,18})[ \t]*")


def _other_than_utf8(encoding: str) -> str | None:
    return None if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig") else encoding


def _without_repeats(name: str, keys: list[str], vectors: Array) -> tuple[list[str], Array]:
    if len(set(keys)) == len(keys):
        return keys, vectors
    first_rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        first_rows.setdefault(key, row)
    warn(
        f"{name} has duplicate keys, such as {Counter(keys).most_common(1)[0][0]!r}: kept the "
        f"first row of each, and dropped {len(keys) - len(first_rows)}"
    )
    return list(first_rows), vectors[list(first_rows.values())]


def read(
    location: Location,
    binary: bool,
    no_header: bool,
    limit: int | None,
    dtype: DTypeLike,
    encoding: str,
    errors: str,
) -> tuple[list[str], Array]:
    """Keys and vectors. Of a repeated key the first row is kept, with a warning."""
    if limit is not None and limit < 0:
        raise ValueError(f"limit must not be negative, not {limit}")
    name, transcoded = name_of(location), None if binary else _other_than_utf8(encoding)
    with open_bytes(location) if binary else open_utf8(location, transcoded, errors) as file:
        keys, vectors, blank_line, lost_padding = _core.read_vectors(
            file.read, name, binary, not no_header, np.dtype(dtype).itemsize > 4, limit or None
        )
    if blank_line:
        warn(f"{name}, line {blank_line} is blank: if a key began with a line break, that is lost")
    if lost_padding:
        warn(f"{name} has white space around every key, which is dropped")
    if not transcoded and (_other_than_utf8(encoding) or errors != "surrogateescape"):
        keys = [key.encode("utf-8", "surrogateescape").decode(encoding, errors) for key in keys]
    with np.errstate(over="ignore"):
        typed = vectors.astype(dtype, copy=False)
    if typed is not vectors and not np.isfinite(typed).all():
        raise ValueError(f"{name} has values too large for {np.dtype(dtype)}")
    return _without_repeats(name, keys, typed)


class _Replay(io.RawIOBase):
    """A file that can go back to its start, while no more than ``most`` bytes have been read."""

    def __init__(self, file: IO[bytes], name: str, most: int = 1 << 25) -> None:
        self._file, self.name, self._head = file, name, io.BytesIO(file.read(most))
        self._has_passed_head = False

    def read(self, size: int = -1) -> bytes:
        if piece := self._head.read(size):
            return piece
        piece = self._file.read(size)
        self._has_passed_head |= bool(piece)
        return piece

    def rewind(self) -> bool:
        self._head.seek(0)
        return not self._has_passed_head


def in_any_layout(file: IO[bytes], location: Location, load: Callable[..., Loaded]) -> Loaded:
    """``load``, with the option that the file needs. The reader's refusal names it."""
    replay = _Replay(file, name_of(location))
    try:
        return load(replay)
    except ValueError as error:
        options = [name for name in ("binary", "no_header") if str(error).endswith(f"{name}=True")]
        if not (options and replay.rewind()):
            raise
    return load(replay, **dict.fromkeys(options, True))


def read_counts(location: Location, keys: Sequence[str], encoding: str, errors: str) -> Array:
    """Each key's count, from a vocabulary file."""
    name, counts = name_of(location), dict[str, int]()
    with open_text(location, encoding, errors) as text:
        lines = text.read().removeprefix("\ufeff").split("\n")
    for number, line in enumerate(lines, 1):
        if found := _COUNTED.fullmatch(line):
            counts.setdefault(found[1], int(found[2]))
            counts.setdefault(found[1].strip(" \t"), int(found[2]))
        elif line.strip():
            raise ValueError(
                f"{name}, line {number}: expected a word, a space and a count, found {line!r:.60}"
            )
    if missing := [key for key in keys if key not in counts]:
        warn(f"{name} lacks {len(missing)} of the keys, such as {missing[0]!r}: their count is 0")
    return np.array([counts.get(key, 0) for key in keys], np.int64)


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


def _write_rows(
    location: Location, names: list[bytes], vectors: Array, binary: bool, header: str, append: bool
) -> None:
    """The binary format holds float32. Text keeps all digits of any type."""
    with atomic_output(location, append=append, text=not binary) as file:
        file.write(header.encode())
        if not binary and not np.can_cast(vectors.dtype, np.float32):
            for name, row in zip(names, vectors, strict=True):
                file.write(b"%s %s\n" % (name, " ".join(map(repr, row.tolist())).encode()))
            return
        if vectors.size and max(-float(vectors.min()), float(vectors.max())) > _LARGEST_FLOAT32:
            raise ValueError("some values are too large for the binary format: write text")
        if not suits_core(vectors):
            vectors = np.ascontiguousarray(vectors, np.float32)
        _core.write_rows(names, vectors, binary, file.write)


def write(
    location: Location,
    counts_location: Location | None,
    names: list[bytes],
    vectors: Array,
    counts: Array | None,
    binary: bool,
    header: str,
    append: bool,
) -> None:
    """By falling counts, which may get a file of their own."""
    if counts is not None and (counts[1:] > counts[:-1]).any():
        order = len(names) - 1 - np.argsort(counts[::-1], kind="stable")[::-1]
        names, vectors, counts = [names[row] for row in order], vectors[order], counts[order]

    def write_both() -> None:
        _write_rows(location, names, vectors, binary, header, append)
        if counts_location is not None and counts is not None:
            with atomic_output(counts_location, append=append, text=True) as file:
                file.writelines(b"%s %d\n" % n for n in zip(names, counts.tolist(), strict=True))

    write_together(write_both)
