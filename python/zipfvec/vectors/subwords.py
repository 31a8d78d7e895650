"""Vectors that are composed of a word's own row and its n-grams' rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from zipfvec._turns import changes, query
from zipfvec._types import Array, Floats, Key
from zipfvec.vectors.ngrams import NgramVectors
from zipfvec.vectors.queries import VectorQueries
from zipfvec.vectors.search import unit

_NUMBERS_AT_ONCE = 1 << 24


@dataclass(eq=False)
class Composition:
    """The known words' vectors, which are made when they are needed: a few, or all of them."""

    keys: Sequence[Key]
    own: Floats
    ngrams: NgramVectors
    word_weight: float
    context: Floats | None = None
    context_share: float = 0
    frozen: Array | None = None
    """Flags for the words that keep their earlier vectors."""

    def some(self, rows: Array, earlier: Floats) -> Floats:
        keys = [self.keys[row] for row in rows.tolist()]
        vectors = self.ngrams.compose(keys, self.own[rows], self.word_weight)
        if self.context is not None and self.context_share:
            vectors += np.float32(self.context_share) * self.context[rows]
        if self.frozen is not None and len(self.frozen):
            kept = self.frozen[rows] != 0
            vectors[kept] = earlier[rows[kept]]
        return vectors

    def __call__(self, earlier: Floats) -> Floats:
        vectors = np.empty(self.own.shape, np.float32)
        size = 1 + _NUMBERS_AT_ONCE // self.own.shape[1]
        for first in range(0, len(vectors), size):
            rows = np.arange(first, min(first + size, len(vectors)))
            vectors[first : first + size] = self.some(rows, earlier)
        return vectors


class SubwordTable(VectorQueries):
    """Every string has a vector. Only those in ``key_to_index`` are answers to queries."""

    _EMPTY_CACHES: ClassVar[dict[str, None]] = {"norms": None, "_by_bucket": None}

    def __init__(
        self,
        vector_size: int,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int = 0,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self._ngrams = NgramVectors.untrained(min_n, max_n, bucket, vector_size)
        self._own: Floats = np.zeros((0, vector_size), np.float32)
        self._by_bucket: Floats | None = None
        self.word_weight = 1.0
        self.vectors_vocab_lockf: Array = np.ones(1, np.float32)
        self.vectors_ngrams_lockf: Array = np.ones(1, np.float32)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_by_bucket": None}

    @property
    def min_n(self) -> int:
        return self._ngrams.min_n

    @property
    def max_n(self) -> int:
        return self._ngrams.max_n

    @property
    def bucket(self) -> int:
        return self._ngrams.bucket

    @property
    def vectors_vocab(self) -> Floats:
        """The words' own rows. A word whose vector was set by hand has the row that gives it."""
        edited = self._publication.edited_rows(self)
        if len(edited) or len(self._own) != len(self):
            own = np.zeros((len(self), self.vector_size), np.float32)
            own[: len(self._own)] = self._own[: len(self)]
            keys = [self.index_to_key[row] or "" for row in edited]
            own[edited] = self._ngrams.decompose(keys, self.vectors[edited], self.word_weight)
            self._own = own
            self._publication.note(self.vectors)
        return self._own

    @vectors_vocab.setter
    def vectors_vocab(self, rows: Array) -> None:
        self._own = self._shaped(rows, len(self))
        self._recompose()

    @property
    def vectors_ngrams(self) -> Floats:
        """A row for each bucket. Where only trained rows are kept, it is a read-only copy."""
        if self._by_bucket is None:
            self._by_bucket = self._ngrams.by_bucket()
        return self._by_bucket

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: Array) -> None:
        self._own, vectors = self.vectors_vocab, self._shaped(rows, self.bucket)
        dense = np.zeros(0, np.int32)
        self._ngrams = replace(self._ngrams, vectors=vectors, row_of_bucket=dense, words=0)
        self._revision += 1
        self._recompose()

    def _shaped(self, rows: Array, count: int) -> Floats:
        if np.shape(rows) != (count, self.vector_size):
            raise ValueError(f"expected shape {(count, self.vector_size)}, not {np.shape(rows)}")
        return np.ascontiguousarray(rows, np.float32)

    def _recompose(self, *further: Any) -> None:
        self.norms = self._by_bucket = None
        parts = self.index_to_key, self._own, self._ngrams, self.word_weight
        self._publication.defer(Composition(*parts, *further))

    @changes
    def adjust_vectors(self) -> None:
        """Compose the words' vectors anew, after a change to their own rows or their n-grams'."""
        self._own = self.vectors_vocab
        self._recompose()

    def _reorder(self, order: Array) -> None:
        own = self.vectors_vocab[order]
        super()._reorder(order)
        self._own = own
        if len(self.vectors_vocab_lockf) > 1:
            self.vectors_vocab_lockf = np.resize(self.vectors_vocab_lockf, len(self))[order]

    def _require_whole(self, *other_weights: Array) -> None:
        super()._require_whole(self._ngrams.vectors, *other_weights)

    def __contains__(self, key: object) -> bool:
        return (self.bucket > 0 and isinstance(key, str)) or self.has_index_for(key)

    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        if key in self.key_to_index and self._publication.pending is None:
            return super().get_vector(key, norm)
        vector = self.vectors_of([key])[0]
        return unit(vector) if norm else vector

    word_vec = get_vector

    @query
    def vectors_of(self, keys: Iterable[Key]) -> Floats:
        keys = list(keys)
        rows = np.array([self.get_index(key, -1 if key in self else None) for key in keys], np.intp)
        vectors, known = np.zeros((len(keys), self.vector_size), self._vectors.dtype), rows >= 0
        pending = self._publication.pending
        if isinstance(pending, Composition):
            vectors[known] = pending.some(rows[known], self._vectors)
        else:
            vectors[known] = self.vectors[rows[known]]
        if not known.all():
            unseen = [self._spelt(keys[place]) for place in np.flatnonzero(~known)]
            vectors[~known] = self._ngrams.compose(unseen, vectors[~known], 0)
        return vectors
