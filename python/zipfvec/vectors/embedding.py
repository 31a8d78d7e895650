"""A vector for each text: the weighted mean of its words, whitened."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._turns import query
from zipfvec._types import Array, Doubles, Floats, Key
from zipfvec.corpus.tokenizer import Tokenizer, split_words, tokens_of, without_markup
from zipfvec.corpus.vocabulary import index_of
from zipfvec.vectors.queries import VectorQueries
from zipfvec.vectors.search import suits_core

WEIGHTS = ("semantic", "sif", "equal")
_SIF_SHARE = 1e-3
_ADDED_VARIANCE = 0.1
"""Of the mean variance. Without it, whitening would blow up directions that hold only noise."""
_TOKENS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 1 << 14


@dataclass
class Blanks:
    """How many texts were embedded, and how many of them got the vector zero."""

    texts: int = 0
    empty: int = 0
    unknown: int = 0

    def __str__(self) -> str:
        return (
            f"{self.empty + self.unknown:,} of {self.texts:,} texts have the vector zero: "
            f"{self.empty:,} are empty, and {self.unknown:,} have no known word"
        )

    def warn(self) -> None:
        if self.empty or self.unknown:
            warnings.warn(str(self), stacklevel=4)


def _batches(texts: Iterable[Any], tokenizer: Tokenizer) -> Iterator[list[Any]]:
    batch, size = [], 0
    for text in texts:
        batch.append(tokens := tokens_of(text, tokenizer))
        size += 8 + len(tokens)
        if size >= _TOKENS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class TextVectors(VectorQueries):
    def _shares(self) -> Doubles:
        """Each word's share of the text. A vector file has no counts, so Zipf's law stands in."""
        counts = self.expandos.get("count", np.zeros(0)).astype(float)
        if not counts.any() or np.array_equal(counts, np.arange(len(self), 0, -1)):
            counts = 1 / np.arange(1, len(self) + 1)
        return counts / counts.sum()

    def _word_weights(self, kind: str) -> Floats:
        """For each row, and last for an unseen word."""
        shares = np.append(self._shares(), 0)
        if kind == "semantic":  # The paper's log rank, from 2 so that every word counts.
            return np.log(2 + np.argsort(np.argsort(-shares, kind="stable")), dtype=np.float32)
        weights = _SIF_SHARE / (_SIF_SHARE + shares) if kind == "sif" else np.ones(len(shares))
        return weights.astype(np.float32)

    def _whitening(self) -> tuple[Floats, Floats]:
        """The centre and the matrix that whiten the words of running text (Yokoi et al. 2024)."""
        shares, size = self._shares(), self.vector_size
        centre, moments = np.zeros(size), np.zeros((size, size))
        for first in range(0, len(self), _ROWS_AT_ONCE):
            block = slice(first, first + _ROWS_AT_ONCE)
            rows = self.vectors[block].astype(float)
            centre += shares[block] @ rows
            moments += (rows.T * shares[block]) @ rows
        variances, axes = np.linalg.eigh(moments - np.outer(centre, centre))
        if not variances.mean() > 1e-12 * (centre @ centre):
            return np.zeros(size, np.float32), np.eye(size, dtype=np.float32)
        scales = (variances.clip(0) + _ADDED_VARIANCE * variances.mean()) ** -0.5
        return centre.astype(np.float32), ((axes * scales) @ axes.T).astype(np.float32)

    def _split_unless_known(self, text: str) -> list[str]:
        pieces = without_markup(text).split()
        known = self.key_to_index
        return [t for piece in pieces for t in ([piece] if piece in known else split_words(piece))]

    @property
    def text_tokenizer(self) -> Tokenizer:
        """Without one of its own, a model keeps what it knows as written and tokenises the rest."""
        return self.tokenizer or self._split_unless_known

    def _word_index(self) -> tuple[_core.Vocabulary, Array]:
        """Several times as fast as the dictionary. An unknown word's id and row are -1."""
        return index_of(list(self.key_to_index)), np.array([*self.key_to_index.values(), -1])

    def _sums(self, batch: list[Any], word_weights: Floats) -> tuple[Floats, Array]:
        """Each text's weighted sum, and its total weight."""
        words, rows_of_ids = self._derive("words", self._word_index)
        rows = rows_of_ids[_core.ids_of_tokens(words, batch)]
        owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))

        def summed(vectors: Array, places: Array, chosen: Array) -> tuple[Floats, Array]:
            weights, texts = word_weights[rows[chosen]], owners[chosen]
            ends = np.bincount(texts, minlength=len(batch)).cumsum()
            if not suits_core(vectors):
                vectors, places = (
                    np.array(vectors[places], np.float32, order="C"),
                    np.arange(len(places)),
                )
            sums = _core.weighted_sums(vectors, places, weights, ends)
            return sums, np.bincount(texts, weights, len(batch))

        sums, totals = summed(self.vectors, rows[rows >= 0], rows >= 0)
        if self.tokenizer is None and "" not in self:
            return sums, totals
        missing, others = np.flatnonzero(rows < 0), dict[Key, int]()
        candidates = list(compress(chain.from_iterable(batch), (rows < 0).tolist()))
        has_vector = {token: token in self for token in dict.fromkeys(candidates)}
        places = [others.setdefault(t, len(others)) for t in candidates if has_vector[t]]
        if others:
            inferred = missing[[has_vector[token] for token in candidates]]
            rows[inferred] = np.array([self.get_index(key, -1) for key in others])[places]
            more, more_totals = summed(self.vectors_of(others), np.array(places), inferred)
            sums, totals = sums + more, totals + more_totals
        return sums, totals

    def embed_in_batches(
        self, texts: Iterable[Any], blanks: Blanks, weights: str = "semantic", whiten: bool = True
    ) -> Iterator[Floats]:
        """``embed``, in bounded memory. It counts into ``blanks``."""
        if weights not in WEIGHTS:
            raise ValueError(f"weights must be one of {', '.join(WEIGHTS)}, not {weights!r}")
        if isinstance(texts, (str, bytes)) or hasattr(texts, "columns"):
            raise TypeError("embed takes a list of texts, or one column: for one text, pass [text]")
        word_weights = self._derive(weights, lambda: self._word_weights(weights))
        for batch in _batches(texts, self.text_tokenizer):
            sums, totals = self._sums(batch, word_weights)
            is_blank, empty = totals == 0, sum(not len(tokens) for tokens in batch)
            sums /= (totals + is_blank).astype(np.float32)[:, None]
            if whiten and len(self):
                centre, matrix = self._derive("whitening", self._whitening)
                sums = (sums - centre) @ matrix
                sums[is_blank] = 0
            blanks.texts += len(batch)
            blanks.empty += empty
            blanks.unknown += int(is_blank.sum()) - empty
            yield sums

    @query
    def embed(self, texts: Iterable[Any], weights: str = "semantic", whiten: bool = True) -> Floats:
        """A float32 row for each text, in order. A text is a raw string or a list of tokens.

        One without a known word gets zeros, and a warning counts those. With ``weights="equal"``
        and ``whiten=False``, a row is the plain mean.
        """
        blanks, none = Blanks(), np.zeros((0, self.vector_size), np.float32)
        rows = np.concatenate([none, *self.embed_in_batches(texts, blanks, weights, whiten)])
        blanks.warn()
        return rows
