"""Reading fastText's ``.bin`` files, which docs/formats.md describes."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from mmap import ACCESS_COPY, ACCESS_READ, mmap
from typing import IO, Any, NamedTuple

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats

_MAGIC = struct.pack("<i", 793_712_314)
_NEWEST_VERSION = 12
_SETTINGS = struct.Struct("<12id")
_ENTRY = struct.Struct("<qb")
TREE_LOSS, SKIP_GRAM, _SUPERVISED = 1, 2, 3


class Header(NamedTuple):
    dim: int
    ws: int
    epoch: int
    min_count: int
    neg: int
    word_ngrams: int
    loss: int
    model: int
    bucket: int
    minn: int
    maxn: int
    lr_update_rate: int
    t: float


@dataclass
class Contents:
    header: Header
    version: int
    """0 for a file from before versions."""
    words: list[bytes]
    counts: Array
    tokens: int
    inputs: Floats
    """The words' own rows, and then a row for each bucket."""
    outputs: Floats


def is_fasttext(head: bytes) -> bool:
    """The oldest files have no mark, and are known by their settings."""
    if head.startswith(_MAGIC) or len(head) < _SETTINGS.size:
        return head.startswith(_MAGIC)
    header = Header(*_SETTINGS.unpack_from(head))
    return 0 < header.dim <= 1 << 16 and 1 <= header.loss <= 4 and 1 <= header.model <= _SUPERVISED


class _Reader:
    def __init__(self, data: mmap, name: str) -> None:
        self._data, self._name, self._at = data, name, 0

    def _skip(self, size: int) -> int:
        if self._at + size > len(self._data):
            raise ValueError(f"{self._name} is a fastText model that is cut short")
        self._at += size
        return self._at - size

    def _numbers(self, layout: str) -> Any:
        return struct.unpack_from(layout, self._data, self._skip(struct.calcsize(layout)))

    def _require(self, holds: bool, fault: str) -> None:
        if not holds:
            raise ValueError(f"{self._name} is a damaged fastText model: {fault}")

    def _refuse(self, kind: str) -> None:
        raise ValueError(
            f"{self._name} is a {kind} fastText model: only those of skipgram and cbow are read"
        )

    def _entries(self, count: int) -> tuple[list[bytes], list[int]]:
        words, counts, data = [], [], self._data
        for _ in range(count):
            end = data.find(b"\0", self._at)
            words.append(data[self._skip((len(data) if end < 0 else end) + 1 - self._at) : end])
            counts.append(_ENTRY.unpack_from(data, self._skip(_ENTRY.size))[0])
        return words, counts

    def _matrix(self, rows: int, columns: int) -> Floats:
        shape = self._numbers("<2q")
        self._require(shape == (rows, columns), f"a matrix is {shape}, not {(rows, columns)}")
        start = self._skip(4 * rows * columns)
        return np.frombuffer(self._data, "<f4", rows * columns, start).reshape(shape)

    def read(self) -> Contents:
        is_marked = self._data[:4] == _MAGIC
        version = self._numbers("<2i")[1] if is_marked else 0
        if version > _NEWEST_VERSION:
            raise ValueError(f"{self._name} has fastText's format {version}, newer than any known")
        header = Header(*self._numbers(_SETTINGS.format))
        entries, known, labels, tokens = self._numbers("<3iq")
        pruned = self._numbers("<q")[0] if is_marked else -1
        self._require(min(known, labels) >= 0 and entries == known + labels, "its sizes disagree")
        self._require(header.dim > 0 and header.bucket >= 0, "a size is negative or zero")
        words, counts = self._entries(entries)
        self._require(min(counts, default=0) >= 0, "a count is negative")
        if pruned >= 0 or (is_marked and self._numbers("<?")[0]):
            self._refuse("quantised")
        if header.model == _SUPERVISED:
            self._refuse("supervised")
        inputs = self._matrix(known + header.bucket, header.dim)
        self._skip(is_marked)
        outputs = self._matrix(known, header.dim)
        self._require(self._at == len(self._data), "it has bytes after its end")
        seen = np.array(counts[:known], np.int64)
        return Contents(header, version, words[:known], seen, tokens, inputs, outputs)


def read(file: IO[bytes], name: str, mode: str | None) -> Contents:
    """With a ``mode`` of "r" or "c", the matrices stay in the file, which must be on disk."""
    data = mmap(file.fileno(), 0, access=ACCESS_COPY if mode == "c" else ACCESS_READ)
    found = _Reader(data, name).read()
    if mode is None:
        _core.require_memory(len(data), "a fastText model that is not opened with mmap='r'")
        found.inputs, found.outputs = np.array(found.inputs), np.array(found.outputs)
    return found
