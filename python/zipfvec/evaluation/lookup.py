"""From the words of a test set to rows of a vector table."""

from __future__ import annotations

from typing import Any

import numpy as np

from zipfvec.vector_table import unit


class Lookup:
    """Ignoring case, a word stands for the most frequent of its spellings, as in gensim."""

    def __init__(self, wv: Any, restrict_vocab: int | None, case_insensitive: bool) -> None:
        wv = getattr(wv, "wv", wv)
        if restrict_vocab is not None and restrict_vocab < 1:
            raise ValueError(f"restrict_vocab must be 1 or more, not {restrict_vocab}")
        self.vectors = wv.vectors[:restrict_vocab]
        self._fold = str.upper if case_insensitive else str
        self._rows: dict[str, int] = {}
        keys = enumerate(wv.index_to_key[:restrict_vocab])
        self.first_spelling = np.array(
            [self._rows.setdefault(self._fold(str(key)), row) for row, key in keys], int
        )
        self.line_end = self._rows.pop(self._fold("</s>"), None)

    def row(self, word: str) -> int:
        """-1 for an unknown word."""
        return self._rows.get(self._fold(word), -1)

    def units(self, rows: Any) -> Any:
        return unit(np.asarray(self.vectors[rows], np.float32))
