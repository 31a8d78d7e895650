"""The methods of KeyedVectors that only gensim's programs need."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from zipfvec._extras import optional
from zipfvec._turns import changes, query, reads_whole
from zipfvec._types import Floats, Key
from zipfvec.compat import conversion, evaluation
from zipfvec.compat.patch import gensims_own
from zipfvec.compat.saving import SaveLoad
from zipfvec.vectors.embedding import TextVectors
from zipfvec.vectors.neighbours import Neighbourhoods
from zipfvec.vectors.search import unit

REAL = np.float32


def pseudorandom_weak_vector(
    size: int, seed_string: str | None = None, hashfxn: Callable[[str], int] = hash
) -> Floats:
    """Small random numbers, which are the same for the same hash of ``seed_string``."""
    seed = hashfxn(seed_string) % 2**32 if seed_string else None
    return (np.random.Generator(np.random.SFC64(seed)).random(size).astype(REAL) - 0.5) / size


def _load_word2vec_format(cls: Any, *arguments: Any, **options: Any) -> Any:
    options.pop("binary_chunk_size", None)
    return cls.load_word2vec_format(*arguments, **options)


class GensimVectors(TextVectors, Neighbourhoods, SaveLoad):
    _KIND = "KeyedVectors"
    evaluate_word_analogies = evaluation.evaluate_word_analogies
    evaluate_word_pairs = evaluation.evaluate_word_pairs

    @changes
    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None
    ) -> None:
        """Give every attribute a value for each key, and start the named ones at zero."""
        named = zip(attrs or (), types or (), strict=True)
        fresh = {name: np.zeros(0, object if kind is str else kind) for name, kind in named}
        self.expandos = fresh | {name: each[: len(self)] for name, each in self.expandos.items()}
        self.vectors_lockf = self.vectors_lockf[: max(len(self), 1)]
        self._grow_attributes()

    @changes
    def resize_vectors(self, seed: int = 0) -> None:
        """Match the rows to ``index_to_key``, which a program has edited. New rows are random."""
        shape = (len(self), self.vector_size)
        if self.vectors.shape != shape:
            vectors: Any = (
                2 * np.random.default_rng(seed).random(shape, REAL) - 1
            ) / self.vector_size
            kept = self.vectors[: shape[0], : shape[1]]
            vectors[: len(kept), : kept.shape[1]] = kept
            self.vectors, self.norms = vectors, None
        self.allocate_vecattrs()

    @changes
    def sort_by_descending_frequency(self) -> None:
        """Of equal counts the later key comes first, as in gensim. A model's tables follow."""
        if len(self):
            self._reorder(np.argsort(self.expandos["count"], kind="stable")[::-1])

    @query
    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Word Mover's Distance over the known words, or infinity if a document has none."""
        transport, distance = optional("ot"), optional("scipy.spatial.distance")
        bags = [Counter(key for key in each if key in self) for each in (document1, document2)]
        if not all(bags):
            return math.inf
        shares = [np.fromiter(bag.values(), float) / bag.total() for bag in bags]
        points = [unit(self[list(bag)]) if norm else self[list(bag)] for bag in bags]
        return float(transport.emd2(*shares, distance.cdist(*points)))

    @classmethod
    def from_gensim(cls, vectors: Any) -> Any:
        """Copy a gensim KeyedVectors."""
        return cls._restore(
            conversion.copied(conversion.vectors(vectors, cls._KIND != "KeyedVectors"))
        )

    @reads_whole
    def to_gensim(self) -> Any:
        """A copy as a gensim KeyedVectors."""
        table = gensims_own("gensim.models.keyedvectors", "KeyedVectors")(self.vector_size)
        table.index_to_key, table.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        table.vectors, table.next_index = np.array(self.vectors, order="C"), len(self)
        table.expandos = {name: np.array(values) for name, values in self.expandos.items()}
        return table
