"""What sub-words change in word2vec's tables. ``wv`` holds the own rows and the n-grams' rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats, Key
from zipfvec.compat.conversion import SUBWORD_LOCKS
from zipfvec.models.keyedvectors import FastTextKeyedVectors
from zipfvec.models.tables import as_matrix
from zipfvec.models.word_tables import WordTables
from zipfvec.vectors.ngrams import NgramVectors

_FREE = np.zeros(0, np.uint8)


class SubwordTables(WordTables):
    wv: FastTextKeyedVectors

    def _blank_vectors(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, self.min_n, self.max_n, self.bucket)

    def _shapes(self, words: int) -> list[_core.TableShape]:
        return _core.word2vec_shapes(self._checked(), words, len(self.wv._ngrams.vectors))

    def _input_table(self) -> Floats:
        return self.wv.vectors_vocab

    def _take_inputs(self, keys: list[Key], inputs: Floats, update: bool) -> None:
        wv, vectors = self.wv, np.zeros(inputs.shape, np.float32)
        if update:
            vectors[: len(wv)] = wv.vectors
        else:
            wv._ngrams = NgramVectors.untrained(
                self.min_n, self.max_n, self.bucket, self.vector_size
            )
            wv.word_weight = self.word_weight
        wv._fill(keys, vectors)
        wv._own = inputs
        wv._publication.note(vectors)

    def _install(
        self, words: _core.Vocabulary, min_count: int, update: bool, places: Array | None = None
    ) -> None:
        """The n-grams that only new words have start at zero, so that no vector changes."""
        wv, known = self.wv, len(self.wv) * update
        super()._install(words, min_count, update, places)
        self._lay_out()
        if not update:
            self._shapes(len(wv))[-1].start(wv._ngrams.vectors, 0, self._checked().thread_count)
        wv._recompose(None, 0, np.arange(len(wv)) < known)

    def _lay_out(self) -> None:
        wv = self.wv
        if wv._ngrams.words != len(wv):
            wv._own = wv.vectors_vocab
            wv._ngrams = wv._ngrams.laid_out(wv.index_to_key, self._counts)

    def _subwords(self) -> _core.Subwords:
        self._lay_out()
        return self.wv._ngrams.subwords(self.wv.index_to_key, self.wv.word_weight)

    def _frozen_tables(self) -> tuple[Array, ...]:
        """A frozen word keeps its vector, so its n-grams are frozen with it."""
        wv, words = self.wv, self._frozen()
        own, buckets = map(self._locked, SUBWORD_LOCKS)

        def flags() -> tuple[Array, ...]:
            if not (len(words) or own.any() or buckets.any()):
                return ()
            ngrams, rows = self._subwords().rows_of(np.flatnonzero(words)), wv._ngrams.rows()
            ngrams[rows[np.resize(buckets, len(rows)) & (rows >= 0)]] = 1
            inputs = (np.resize(own, len(wv)) | np.resize(words, len(wv))).astype(np.uint8)
            return inputs, _FREE, _FREE, _FREE, ngrams

        return self._kept.get(
            "frozen tables", (words, own.tobytes(), buckets.tobytes(), wv._ngrams), flags
        )

    @contextmanager
    def _epoch(self, method: _core.Method) -> Iterator[_core.Trainer]:
        wv, frozen, outputs = self.wv, self._frozen_tables(), self._output_tables()
        wv._own, wv._ngrams.vectors = as_matrix(wv.vectors_vocab), as_matrix(wv._ngrams.vectors)
        self._context_added = self.add_context
        try:
            yield self._trainer(method, (wv._own, *outputs, wv._ngrams.vectors), frozen)
        finally:
            wv._recompose(outputs[0], self.add_context, self._frozen())

    def input_vectors(self, rows: Iterable[int]) -> Floats:
        wv, rows = self.wv, list(rows)
        keys = [wv.index_to_key[row] for row in rows]
        return wv._ngrams.compose(keys, wv.vectors_vocab[rows], wv.word_weight)

    def input_vectors_of(self, keys: Iterable[Any]) -> Floats:
        keys = list(keys)
        vectors, known = self.wv[keys], [self.wv.has_index_for(key) for key in keys]
        vectors[known] = super().input_vectors_of(filter(self.wv.has_index_for, keys))
        return vectors

    def _other_inputs(self) -> dict[str, Any]:
        return super()._other_inputs() | {name: self._locked(name) for name in SUBWORD_LOCKS}

    def _trained_tables(self) -> list[Array]:
        return [self.wv._ngrams.vectors, *super()._trained_tables()]

    def _take_inputs_apart(self) -> None:
        self._inputs = None

    def _recover_inputs(self) -> None:
        """They were always kept."""
