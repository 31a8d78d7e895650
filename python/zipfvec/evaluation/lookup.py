"""From the words of a test set to rows of a vector table."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.vectors.search import unit


class Lookup:
    """Ignoring case, a word stands for the most frequent of its spellings, as in gensim."""

    def __init__(self, wv: Any, restrict_vocab: int | None, case_insensitive: bool) -> None:
        wv = getattr(wv, "wv", wv)
        if restrict_vocab is not None and restrict_vocab < 1:
            raise ValueError(f"restrict_vocab must be 1 or more, not {restrict_vocab}")
        self._wv = wv
        self.infers = bool(getattr(wv, "bucket", 0))
        """Whether unseen words have vectors, from their sub-words."""
        self.vectors = wv.vectors[:restrict_vocab]
        self._fold = str.lower if case_insensitive else str
        self._rows: dict[str, int] = {}
        keys = enumerate(wv.index_to_key[:restrict_vocab])
        self.first_spelling = np.array(
            [self._rows.setdefault(self._fold(str(key)), row) for row, key in keys], int
        )
        self.line_end = self._rows.pop(self._fold("</s>"), -1)

    def row(self, word: str) -> int:
        """-1 for an unknown word."""
        return self._rows.get(self._fold(word), -1)

    def _key(self, word: str) -> Any:
        row = self.row(word)
        return self._wv.index_to_key[row] if row >= 0 else self._fold(word)

    def units(self, words: Iterable[str]) -> Array:
        """A unit vector for each of the words, which must be known unless ``infers``."""
        keys = list(map(self._key, words))
        return unit(np.asarray(self._wv[keys] if keys else self.vectors[:0]))
