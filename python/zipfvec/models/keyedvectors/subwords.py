"""FastTextKeyedVectors: vectors with sub-words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from zipfvec._types import Array, Floats, Key
from zipfvec.compat.arguments import also_named
from zipfvec.corpus.tokenizer import tokens_of
from zipfvec.models.attributes import TableOf
from zipfvec.models.keyedvectors.plain import SUBWORD_KINDS, KeyedVectors
from zipfvec.vectors import composition, embedding
from zipfvec.vectors.access import changes, copies, query
from zipfvec.vectors.deferred import whole
from zipfvec.vectors.ngrams import Ngrams


class FastTextKeyedVectors(KeyedVectors):
    """Vectors with sub-words, which give any string a vector.

    The sub-words have ``min_n`` to ``max_n`` characters, and are hashed into ``bucket`` buckets.
    """

    KIND = "FastTextKeyedVectors"
    LOADS = SUBWORD_KINDS
    compatible_hash = True
    get_vector = word_vec = also_named(word="key")(KeyedVectors.get_vector)
    vectors_vocab_lockf = TableOf[Array]()
    vectors_ngrams_lockf = TableOf[Array]()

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
        self._give_subwords(Ngrams.without_rows(min_n, max_n, bucket))

    def _give_subwords(self, ngrams: Ngrams) -> None:
        weights, vectors = self.weights, self.weights["vectors"]
        composition.give_subwords(weights, ngrams, np.zeros((0, self.vector_size), np.float32))
        weights.put({"vectors": vectors, "inputs": np.zeros(vectors.shape, np.float32)})
        composition.note_composed(self.weights, np.arange(len(self)))

    @classmethod
    def _of(cls, keys: Sequence[Key], vectors: Array) -> FastTextKeyedVectors:
        self = super()._of(keys, vectors)
        self._give_subwords(Ngrams.without_rows(3, 6, 0))
        return self

    @classmethod
    def _plain_class(cls) -> type[KeyedVectors]:
        return KeyedVectors

    @property
    def _ngrams(self) -> Ngrams:
        assert self.weights.ngrams is not None
        return self.weights.ngrams

    @property
    def min_n(self) -> int:
        """Characters in the shortest sub-word."""
        return self._ngrams.min_n

    @property
    def max_n(self) -> int:
        """Characters in the longest sub-word."""
        return self._ngrams.max_n

    @property
    def bucket(self) -> int:
        """The number of buckets that sub-words are hashed into."""
        return self._ngrams.bucket

    @property
    def buckets_word(self) -> list[Array]:
        """For each key, the buckets of its sub-words."""
        buckets, counts = self._ngrams.buckets_of(self)
        return np.split(buckets, counts.cumsum())[:-1]

    @property
    def word_weight(self) -> float:
        """A word's own row counts as this many of its sub-words."""
        return self._ngrams.word_weight

    @word_weight.setter
    def word_weight(self, weight: float) -> None:
        self._replace(replace(self._ngrams, word_weight=float(weight)))

    @property
    @copies
    def vectors_vocab(self) -> Floats:
        """The words' own rows. A word whose vector was set by hand has the row that gives it."""
        return whole(composition.inputs(self.weights))

    @vectors_vocab.setter
    def vectors_vocab(self, rows: ArrayLike) -> None:
        self._replace(self._ngrams, inputs=self._shaped(rows, len(self)))

    @property
    @query
    def vectors_ngrams(self) -> Floats:
        """A row for each bucket. Where only trained rows are kept, it is a read-only copy."""
        table = self.weights["ngrams"]
        return self.weights.cached("buckets", lambda: self._ngrams.by_bucket(table))

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: ArrayLike) -> None:
        dense = replace(self._ngrams, row_of_bucket=np.zeros(0, np.int32), is_laid_out=False)
        self._replace(dense, ngrams=self._shaped(rows, self.bucket))

    def _shaped(self, rows: ArrayLike, count: int) -> Floats:
        if np.shape(rows) != (count, self.vector_size):
            raise ValueError(f"expected shape {(count, self.vector_size)}, not {np.shape(rows)}")
        return np.ascontiguousarray(rows, np.float32)

    @changes
    def _replace(self, ngrams: Ngrams, /, **tables: Array) -> None:
        composition.replace_part(self.weights, ngrams, tables)

    def adjust_vectors(self) -> None:
        """Compose the words' vectors anew, after a change to their own rows or their n-grams'."""
        self._replace(self._ngrams)

    @query
    def get_sentence_vector(self, sentence: str | Sequence[Key]) -> Array:
        """Average the unit vectors of a list of tokens, or of a string that is split."""
        split = embedding.text_tokenizer(self.tokenizer, self.weights.rows)
        return self.get_mean_vector(tokens_of(sentence, split))


KeyedVectors.WITH_SUBWORDS = FastTextKeyedVectors
