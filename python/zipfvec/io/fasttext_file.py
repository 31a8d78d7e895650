"""Reading fastText's ``.bin`` files, which docs/formats.md describes."""

import re
import struct
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from zipfvec._types import Array
from zipfvec.io.stored_rows import OpenFile, StoredRows

_MAGIC = struct.pack("<i", 793_712_314)
_NEWEST_VERSION = 12
_SETTINGS = struct.Struct("<12id")
_ENTRY = re.compile(rb"([^\0]*)\0(.{8}).", re.DOTALL)
"""A word, its count and its type."""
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
    inputs: StoredRows
    """The words' own rows, and then a row for each bucket."""
    outputs: StoredRows


def is_fasttext(head: bytes) -> bool:
    """The oldest files have no mark, and are known by their settings."""
    if head.startswith(_MAGIC) or len(head) < _SETTINGS.size:
        return head.startswith(_MAGIC)
    header = Header(*_SETTINGS.unpack_from(head))
    return 0 < header.dim <= 1 << 16 and 1 <= header.loss <= 4 and 1 <= header.model <= _SUPERVISED


class _Reader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name, self._at = file, name, 0
        self._stored = OpenFile(file, name)

    def _skip(self, size: int) -> int:
        if self._at + size > self._stored.size:
            raise ValueError(f"{self._name} is a fastText model that is cut short")
        self._at += size
        return self._at - size

    def _peek(self, size: int) -> bytes:
        self._file.seek(self._at)
        return self._file.read(size)

    def _numbers(self, layout: str) -> Any:
        data = self._peek(size := struct.calcsize(layout))
        self._skip(size)
        return struct.unpack(layout, data)

    def _require(self, holds: bool, fault: str) -> None:
        if not holds:
            raise ValueError(f"{self._name} is a damaged fastText model: {fault}")

    def _refuse(self, kind: str) -> None:
        raise ValueError(
            f"{self._name} is a {kind} fastText model: only those of skipgram and cbow are read"
        )

    def _entries(self, count: int) -> tuple[list[bytes], list[int]]:
        words, counts, size = list[bytes](), list[int](), 1 << 16
        while len(words) < count:
            data, end = self._peek(size := min(2 * size, 1 << 26)), 0
            while len(words) < count and (entry := _ENTRY.match(data, end)):
                words.append(entry[1])
                counts.append(int.from_bytes(entry[2], "little", signed=True))
                end = entry.end()
            self._require(end > 0 or len(data) < 1 << 26, "a word has no end")
            self._skip(end if end or len(data) == size else size)
        return words, counts

    def _matrix(self, rows: int, columns: int) -> StoredRows:
        shape = self._numbers("<2q")
        self._require(shape == (rows, columns), f"a matrix is {shape}, not {(rows, columns)}")
        return StoredRows(self._stored, self._skip(4 * rows * columns), rows, columns)

    def read(self) -> Contents:
        is_marked = self._peek(4) == _MAGIC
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
        self._require(self._at == self._stored.size, "it has bytes after its end")
        seen = np.array(counts[:known], np.int64)
        return Contents(header, version, words[:known], seen, tokens, inputs, outputs)


def read(file: IO[bytes], name: str) -> Contents:
    """The matrices stay in the file, which must be on disk."""
    return _Reader(file, name).read()
