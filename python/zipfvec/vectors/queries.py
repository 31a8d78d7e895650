"""gensim's similarity queries."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._turns import query
from zipfvec._types import Array, Floats, Key
from zipfvec.vectors.search import bounded, cosines, nearest, unit, working_type
from zipfvec.vectors.table import KEY_TYPES, VectorTable

logger = logging.getLogger(__name__)

Neighbours: TypeAlias = list[tuple[Key, float]]


def _listed(terms: Any) -> list[Any]:
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    return [terms] if is_vector or isinstance(terms, KEY_TYPES) else list(terms)


class VectorQueries(VectorTable):
    @query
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
        mean, total, named, named_shares = np.zeros(self.vector_size), 0.0, [], []
        for key, share in zip(keys, shares.tolist(), strict=True):
            if isinstance(key, np.ndarray):
                mean += share * key.astype(float)
            elif ignore_missing and key not in self:
                continue
            else:
                named.append(key)
                named_shares.append(share)
            total += abs(share)
        if named:
            vectors = self.vectors_of(named)
            mean += named_shares @ (unit(vectors.astype(float)) if pre_normalize else vectors)
        mean /= total or 1
        return (unit(mean) if post_normalize else mean).astype(working_type(self._vectors))

    def _query(self, positive: Any, negative: Any) -> tuple[Floats, set[int]]:
        """The unit vector that a query asks about, and the rows of the keys in it."""
        weighted = [
            term if isinstance(term, (tuple, list)) else (term, sign)
            for terms, sign in ((positive, 1.0), (negative, -1.0))
            for term in _listed(terms)
        ]
        weighted = [(token, weight) for term, weight in weighted for token in self._tokens_in(term)]
        terms, weights = [term for term, _ in weighted], [weight for _, weight in weighted]
        mean = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        return mean, self._rows_of(terms)

    def _rows_of(self, terms: Iterable[Any]) -> set[int]:
        keys = (term for term in terms if not isinstance(term, np.ndarray))
        return {self.get_index(key) for key in keys if self.has_index_for(key)}

    def _nearest(
        self,
        queries: Array,
        excluded: Sequence[set[int]],
        topn: int,
        rows: slice,
        positives: int = 0,
    ) -> list[Neighbours]:
        vectors = self.vectors
        first, candidates = rows.indices(len(vectors))[0], vectors[rows]
        barred = np.full((len(excluded), max(map(len, excluded))), -1)
        for line, own in zip(barred, excluded, strict=True):
            line[: len(own)] = [row - first for row in own]
        topn = max(min(topn, len(candidates)), 0)
        found, scores = nearest(candidates, queries, topn, excluded=barred, positives=positives)
        return [
            [
                (self.index_to_key[first + row], score)
                for row, score in zip(*best, strict=True)
                if row >= 0
            ]
            for best in zip(found.tolist(), scores.tolist(), strict=True)
        ]

    @query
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
        target, excluded = self._query(positive, negative)
        if indexer is not None and topn is not None:
            return indexer.most_similar(target, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        if topn is None:
            return cosines(self.vectors[rows], target)
        return self._nearest(target[None], [excluded], topn, rows)[0]

    @query
    def most_similar_batch(
        self, queries: Iterable[Any], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """``most_similar(positive=query)`` for each query, as blocked matrix products."""
        parsed = [self._query(terms, None) for terms in queries]
        if not parsed:
            return []
        vectors, excluded = zip(*parsed, strict=True)
        return self._nearest(np.array(vectors), excluded, topn, slice(restrict_vocab))

    @query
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
        terms, rows, count = positive + negative, slice(restrict_vocab), len(positive)
        units = np.array([t if isinstance(t, np.ndarray) else unit(self[t]) for t in terms])
        if topn is not None:
            return self._nearest(units[:, None], [self._rows_of(terms)], topn, rows, count)[0]
        lengths = np.linalg.norm(units, axis=1, keepdims=True)
        shifted = (1 + lengths * [cosines(self.vectors[rows], term) for term in unit(units)]) / 2
        return shifted[:count].prod(axis=0) / (shifted[count:].prod(axis=0) + 1e-6)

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
        return bounded(unit(vectors_all) @ unit(vector_1))

    def similarity(self, w1: Key, w2: Key) -> float:
        return bounded(np.dot(*unit(self.vectors_of((w1, w2)))))

    def distance(self, w1: Key, w2: Key) -> float:
        return 1 - self.similarity(w1, w2)

    @query
    def distances(self, word_or_vector: Key | Array, other_words: Sequence[Key] = ()) -> Array:
        """Cosine distances to the other keys, or to all keys."""
        vector: Any = word_or_vector
        vector = self[vector] if isinstance(vector, KEY_TYPES) else vector  # type: ignore[index]
        return 1 - self.cosine_similarities(
            vector, self[other_words] if len(other_words) else self.vectors
        )

    @query
    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        first, second = (
            unit(self.get_mean_vector(keys, pre_normalize=False)) for keys in (ws1, ws2)
        )
        return bounded(first @ second)

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        return keys_list[int(self.distances(key1, keys_list).argmin())]

    @query
    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        distances = self.distances(key1)
        row = self.get_index(key2, -1)
        rows = np.flatnonzero(
            distances < (distances[row] if row >= 0 else self.distance(key1, key2))
        )
        return [self.index_to_key[row] for row in rows if row != self.get_index(key1, -1)]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        return len(self.closer_than(key1, key2)) + 1

    @query
    def rank_by_centrality(
        self, words: Sequence[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.warning("ignoring keys without vectors: %s", set(words) - set(known))
        if not known:
            raise ValueError("cannot select a word from an empty list")
        vectors = unit(self[known]) if use_norm else self[known]
        centre = unit(vectors.mean(axis=0, dtype=float)).astype(working_type(vectors))
        return sorted(zip(vectors @ centre, known, strict=True), reverse=True)

    def doesnt_match(self, words: Sequence[Key]) -> Key:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        return float(self.similarity(wa, wb)) / sum(
            score for _, score in self.similar_by_key(wa, topn)
        )
