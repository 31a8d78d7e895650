"""The vectors of character n-grams, by fastText's hash."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats, Key
from zipfvec.io.model_file import Stored

_NUMBERS_AT_ONCE = 1 << 22
_NO_ROW = -1
_DETAILS = ("words", "encoding", "of_line_end")


def spelt(keys: Iterable[Key], encoding: str) -> list[Key]:
    """Keys whose UTF-8 is the bytes that these keys have in ``encoding``."""
    if encoding == "utf-8":
        return list(keys)
    return [
        key.encode(encoding, "replace").decode("utf-8", "surrogateescape")
        if isinstance(key, str)
        else key
        for key in keys
    ]


@dataclass(eq=False)
class NgramVectors:
    min_n: int
    max_n: int
    bucket: int
    vectors: Floats
    row_of_bucket: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """As in cpp/examples/subwords.h. If it is empty, each bucket is its own row."""
    words: int = 0
    """How many words the rows were laid out for."""
    encoding: str = "utf-8"
    """That of the bytes which are hashed."""
    of_line_end: bool = False

    @classmethod
    def untrained(cls, min_n: int, max_n: int, bucket: int, vector_size: int) -> NgramVectors:
        settings = _core.Settings(min_n=min_n, max_n=max_n, bucket=bucket)
        bucket *= settings.has_subwords
        _core.require_memory(4 * bucket, f"{bucket} buckets")
        rows = np.full(bucket, _NO_ROW, np.int32)
        return cls(min_n, max_n, bucket, np.zeros((0, vector_size), np.float32), rows)

    @property
    def _kind(self) -> _core.Ngrams:
        return _core.Ngrams(self.min_n, self.max_n, self.bucket, self.of_line_end)

    def table(self) -> _core.NgramTable:
        return _core.NgramTable(self._kind, self.row_of_bucket, self.vectors)

    def buckets_of(self, key: Key) -> Array:
        return self._kind.buckets_of(*spelt([key], self.encoding))

    def rows(self) -> Array:
        """Each bucket's row, or -1."""
        return self.row_of_bucket if len(self.row_of_bucket) else np.arange(self.bucket, dtype="i4")

    def compose(self, keys: Iterable[Key], own: Array, word_weight: float) -> Floats:
        """The vectors of words with these own rows."""
        rows = np.array(own, np.float32, order="C")
        self.table().compose(spelt(keys, self.encoding), rows, word_weight)
        return rows

    def decompose(self, keys: Iterable[Key], vectors: Array, word_weight: float) -> Floats:
        """The own rows of words with these vectors."""
        rows = np.array(vectors, np.float32, order="C")
        self.table().decompose(spelt(keys, self.encoding), rows, word_weight)
        return rows

    def laid_out(self, keys: Sequence[Key], counts: Array) -> NgramVectors:
        """The same vectors, in rows that these words can be trained on."""
        rows, sources = self._kind.layout(spelt(keys, self.encoding), counts, self.rows())
        vectors = _core.new_matrix(len(sources), self.vectors.shape[1])
        kept, size = np.flatnonzero(sources != _NO_ROW), 1 + _NUMBERS_AT_ONCE // vectors.shape[1]
        for block in np.split(kept, range(size, len(kept), size)):
            vectors[block] = self.vectors[sources[block]]
        return replace(self, vectors=vectors, row_of_bucket=rows, words=len(keys))

    def subwords(self, keys: Sequence[Key], word_weight: float) -> _core.Subwords:
        return _core.Subwords(self._kind, spelt(keys, self.encoding), self.rows(), word_weight)

    def by_bucket(self) -> Floats:
        """A row for every bucket: the vectors themselves, or else a read-only copy."""
        if not len(self.row_of_bucket):
            return self.vectors
        shape, used = (self.bucket, self.vectors.shape[1]), self.row_of_bucket != _NO_ROW
        _core.require_memory(4.0 * shape[0] * shape[1], "a row for every bucket")
        vectors = np.zeros(shape, np.float32)
        vectors[used] = self.vectors[self.row_of_bucket[used]]
        vectors.setflags(write=False)
        return vectors

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        names = ("min_n", "max_n", "bucket", *_DETAILS)
        tensors: dict[str, Array] = {"ngrams": self.vectors}
        if len(self.row_of_bucket):
            used = np.flatnonzero(self.row_of_bucket != _NO_ROW).astype(np.int32)
            tensors |= {"ngrams.buckets": used, "ngrams.rows": self.row_of_bucket[used]}
        return {"ngrams": {name: getattr(self, name) for name in names}}, tensors

    @classmethod
    def restore(cls, stored: Stored, vector_size: int) -> NgramVectors:
        state = stored.state["ngrams"]
        blank = cls.untrained(state["min_n"], state["max_n"], state["bucket"], vector_size)
        rows, count = np.zeros(0, np.int32), blank.bucket
        if "ngrams.buckets" in stored.tensors:
            rows, count = blank.row_of_bucket, len(stored.tensors["ngrams"])
            rows[stored.tensors["ngrams.buckets"]] = stored.tensors["ngrams.rows"]
            if rows.min(initial=0) < _NO_ROW or rows.max(initial=_NO_ROW) >= count:
                raise ValueError("a bucket's row is outside the n-grams' vectors")
        vectors = stored.matrix("ngrams", count, vector_size)
        details = {name: state[name] for name in _DETAILS if name in state}
        return replace(blank, vectors=vectors, row_of_bucket=rows, **details)
