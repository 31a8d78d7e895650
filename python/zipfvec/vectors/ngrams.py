"""Character n-grams, by fastText's hash, and the words that they compose."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats, Key
from zipfvec.vectors.deferred import Table
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.search import weighted_sums

NO_ROW = -1
_WORDS_AT_ONCE = 1 << 13


def spelt(keys: Iterable[Key], encoding: str) -> list[Key]:
    """Keys whose UTF-8 is the bytes that these keys have in ``encoding``."""
    return [
        key.encode(encoding, "replace").decode("utf-8", "surrogateescape")
        if encoding != "utf-8" and isinstance(key, str)
        else key
        for key in keys
    ]


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Which rows of the n-grams' table a word has. ``table`` below is that table."""

    min_n: int
    max_n: int
    bucket: int
    row_of_bucket: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """As in cpp/examples/subwords.h. If it is empty, each bucket is its own row."""
    word_weight: float = 1.0
    is_laid_out: bool = False
    """Whether the rows are those that the keys can be trained on."""
    encoding: str = "utf-8"
    """That of the bytes which are hashed."""
    of_line_end: bool = False

    @classmethod
    def without_rows(cls, min_n: int, max_n: int, bucket: int, word_weight: float = 1) -> Ngrams:
        bucket *= _core.Settings(min_n=min_n, max_n=max_n, bucket=bucket).has_subwords
        _core.require_memory(4 * bucket, f"{bucket} buckets")
        return cls(min_n, max_n, bucket, np.full(bucket, NO_ROW, np.int32), float(word_weight))

    @property
    def hashing(self) -> _core.Ngrams:
        return _core.Ngrams(self.min_n, self.max_n, self.bucket, self.of_line_end)

    def buckets_of(self, keys: Iterable[Key]) -> tuple[Array, Array]:
        """All the keys' buckets in a row, and how many each key has."""
        return self.hashing.buckets_of(spelt(keys, self.encoding))

    def rows(self) -> Array:
        """Each bucket's row, or NO_ROW."""
        return self.row_of_bucket if len(self.row_of_bucket) else np.arange(self.bucket, dtype="i4")

    def sums(self, keys: Sequence[Key], table: Table) -> tuple[Floats, Floats]:
        """Each key's sum of n-grams, and as a column their number. One without a row is zero."""
        sums = np.empty((len(keys), table.shape[1]), np.float32)
        sizes = np.empty((len(keys), 1), np.float32)
        for first in range(0, len(keys), _WORDS_AT_ONCE):
            block = slice(first, first + _WORDS_AT_ONCE)
            buckets, counts = self.buckets_of(keys[block])
            rows = self.row_of_bucket[buckets] if len(self.row_of_bucket) else buckets.astype(int)
            ends = np.append(0, np.cumsum(rows != NO_ROW))[counts.cumsum()]
            rows = rows[rows != NO_ROW]
            sums[block] = weighted_sums(table, rows, np.ones(len(rows), np.float32), ends)
            sizes[block, 0] = counts
        return sums, sizes

    def compose(self, keys: Sequence[Key], own: Array, table: Table) -> Floats:
        """The vectors of words with these own rows."""
        (sums, sizes), weight = self.sums(keys, table), np.float32(self.word_weight)
        return np.where(sizes > 0, (weight * own + sums) / (weight + sizes), own)

    def decompose(self, keys: Sequence[Key], vectors: Array, table: Table) -> Floats:
        """The own rows of words with these vectors."""
        (sums, sizes), weight = self.sums(keys, table), np.float32(self.word_weight)
        return np.where(sizes > 0, (vectors * (weight + sizes) - sums) / weight, vectors)

    def laid_out(self, keys: Sequence[Key], counts: Array) -> tuple[Ngrams, Array]:
        """With rows that these words can be trained on; and each row's earlier one, or NO_ROW."""
        rows, earlier = self.hashing.layout(spelt(keys, self.encoding), counts, self.rows())
        return replace(self, row_of_bucket=rows, is_laid_out=True), earlier

    def subwords(self, keys: Sequence[Key]) -> _core.Subwords:
        spellings = spelt(keys, self.encoding)
        return _core.Subwords(self.hashing, spellings, self.rows(), self.word_weight)

    def by_bucket(self, table: Array) -> Floats:
        """A row for every bucket: the table itself, or else a read-only copy."""
        if not len(self.row_of_bucket):
            return table
        _core.require_memory(4.0 * self.bucket * table.shape[1], "a row for every bucket")
        vectors = moved(table, self.row_of_bucket)
        vectors.setflags(write=False)
        return vectors
