"""gensim's similarity queries."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._types import Array, Floats, Key
from zipfvec.vector_table import KEY_TYPES, VectorTable, unit

logger = logging.getLogger(__name__)

Neighbours: TypeAlias = list[tuple[Key, float]]
_SCORES_AT_ONCE = 1 << 23


def _listed(terms: Any) -> list[Any]:
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    return [terms] if is_vector or isinstance(terms, KEY_TYPES) else list(terms)


class VectorQueries(VectorTable):
    def get_mean_vector(
        self,
        keys: Sequence[Key | Array],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """The weighted mean of keys' vectors, and of any vectors among them."""
        if len(keys) == 0:
            raise ValueError("cannot compute mean with no input")
        shares = np.ones(len(keys)) if weights is None else np.asarray(weights)
        if len(shares) != len(keys):
            raise ValueError("keys and weights array must have same number of elements")
        mean, total = np.zeros(self.vector_size, self.vectors.dtype), 0.0
        for key, share in zip(keys, shares.tolist(), strict=True):
            if isinstance(key, np.ndarray):
                mean += share * key
            elif ignore_missing and key not in self:
                continue
            else:
                mean += share * self.get_vector(key, norm=pre_normalize)
            total += abs(share)
        mean /= total or 1
        return unit(mean) if post_normalize else mean

    def _query(self, positive: Any, negative: Any) -> tuple[Floats, set[int]]:
        """The unit vector that a query asks about, and the rows of the keys in it."""
        weighted = [
            term if isinstance(term, (tuple, list)) else (term, sign)
            for terms, sign in ((positive, 1.0), (negative, -1.0))
            for term in _listed(terms)
        ]
        terms, weights = [term for term, _ in weighted], [weight for _, weight in weighted]
        mean = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        return mean, self._rows_of(terms)

    def _rows_of(self, terms: Iterable[Any]) -> set[int]:
        return {self.get_index(term) for term in terms if not isinstance(term, np.ndarray)}

    def _best(self, scores: Array, topn: int, excluded: set[int], first: int = 0) -> Neighbours:
        count = min(topn + len(excluded), len(scores))
        if topn < 1 or count < 1:
            return []
        rows = np.argpartition(-scores, count - 1)[:count]
        rows = rows[np.lexsort((rows, -scores[rows]))]
        kept = [row for row in rows.tolist() if first + row not in excluded][:topn]
        return [(self.index_to_key[first + row], float(scores[row])) for row in kept]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The nearest keys and their cosines; with ``topn=None``, the array of all cosines.

        Each term is a key, a vector, or a pair of either and a weight.
        """
        query, excluded = self._query(positive, negative)
        if indexer is not None and topn is not None:
            return indexer.most_similar(query, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        scores = self.vectors[rows] @ query / self._divisors()[rows]
        return scores if topn is None else self._best(scores, topn, excluded, rows.start)

    def most_similar_batch(
        self, queries: Iterable[Any], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """``most_similar(positive=query)`` for each query, as blocked matrix products."""
        parsed = [self._query(query, None) for query in queries]
        vectors, divisors = self.vectors[:restrict_vocab], self._divisors()[:restrict_vocab]
        size = max(1, _SCORES_AT_ONCE // max(len(vectors), 1))
        answers = []
        for first in range(0, len(parsed), size):
            block = parsed[first : first + size]
            scores = np.array([query for query, _ in block]) @ vectors.T / divisors
            answers += [
                self._best(row, topn, own) for row, (_, own) in zip(scores, block, strict=True)
            ]
        return answers

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The best keys by Levy and Goldberg's multiplicative objective, 3CosMul."""
        positive, negative = _listed(positive), _listed(negative)
        if not positive:
            raise ValueError("cannot compute similarity with no input")
        vectors, divisors = self.vectors[:restrict_vocab], self._divisors()[:restrict_vocab]

        def product(terms: list[Any]) -> Any:
            units = [
                t if isinstance(t, np.ndarray) else self.get_vector(t, norm=True) for t in terms
            ]
            return np.prod([(1 + vectors @ term / divisors) / 2 for term in units], axis=0)

        scores = product(positive) / (product(negative) + 1e-6)
        return (
            scores if topn is None else self._best(scores, topn, self._rows_of(positive + negative))
        )

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar(
            [np.asarray(vector, float)], topn=topn, restrict_vocab=restrict_vocab
        )

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        return unit(np.asarray(vectors_all)) @ unit(np.asarray(vector_1))

    def similarity(self, w1: Key, w2: Key) -> float:
        return unit(self[w1]) @ unit(self[w2])  # type: ignore[return-value]

    def distance(self, w1: Key, w2: Key) -> float:
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Key | Array, other_words: Sequence[Key] = ()) -> Array:
        """Cosine distances to the other keys, or to all keys."""
        vector: Any = word_or_vector
        vector = self[vector] if isinstance(vector, KEY_TYPES) else vector  # type: ignore[index]
        return 1 - self.cosine_similarities(
            vector, self[other_words] if len(other_words) else self.vectors
        )

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        first, second = (
            unit(self.get_mean_vector(keys, pre_normalize=False)) for keys in (ws1, ws2)
        )
        return first @ second  # type: ignore[return-value]

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        return keys_list[int(self.distances(key1, keys_list).argmin())]

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        distances = self.distances(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in rows if row != self.get_index(key1)]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(
        self, words: Sequence[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.warning("ignoring keys without vectors: %s", set(words) - set(known))
        if not known:
            raise ValueError("cannot select a word from an empty list")
        vectors = unit(self[known]) if use_norm else self[known]
        return sorted(zip(vectors @ unit(vectors.mean(axis=0)), known, strict=True), reverse=True)

    def doesnt_match(self, words: Sequence[Key]) -> Key:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        return float(self.similarity(wa, wb)) / sum(
            score for _, score in self.similar_by_key(wa, topn)
        )
