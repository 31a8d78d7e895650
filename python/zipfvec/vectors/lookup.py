"""From what a user asks for to rows and vectors. A key is never taken for a row number."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec._types import Array, Floats, Key
from zipfvec.corpus.edges import OTHER_NODE_TYPES
from zipfvec.corpus.ids import respelt
from zipfvec.corpus.tokenizer import LostTokenizer, Tokenizer, keeping_whole
from zipfvec.vectors.access import query
from zipfvec.vectors.deferred import made
from zipfvec.vectors.weights import Weights

KEY_TYPES = (str, int, np.integer)


def _plain(key: Any) -> Any:
    """Python's own value for a scalar of NumPy's, pyarrow's or PyTorch's."""
    if hasattr(key, "as_py"):
        return key.as_py()
    is_tensor = getattr(key, "ndim", None) == 0 and not isinstance(key, np.generic)
    return key.item() if is_tensor or isinstance(key, (np.integer, np.str_)) else key


def key_list(keys: Any) -> list[Any]:
    """One key or the keys of any container, as strings and integers where they are such."""
    listed = [keys] if isinstance(keys, KEY_TYPES) else keys
    return [key if type(key) is str or type(key) is int else _plain(key) for key in listed]


@dataclass(eq=False)
class Lookup:
    weights: Weights

    def snapshot(self) -> Lookup:
        """For a query that is answered bit by bit."""
        return type(self)(self.weights.snapshot())

    @property
    def split(self) -> Tokenizer | None:
        """The tokenizer, which keeps the model's own keys whole."""
        return keeping_whole(self.weights.tokenizer, self.weights.rows)

    def tokens_in(self, key: Any) -> list[Any]:
        """What is no key, as the model's text would have it."""
        split, rows = self.split, self.weights.rows
        if split is str.split:
            key = respelt(key, rows)
        if split is None or isinstance(split, LostTokenizer) or not isinstance(key, str):
            return [key]
        return [key] if key in rows else list(split(key)) or [key]

    def _spelt(self, key: Any) -> Any:
        tokens = self.tokens_in(key := _plain(key))
        return tokens[0] if len(tokens) == 1 else key

    def row(self, key: Any, default: int | None = None) -> int:
        rows = self.weights.rows
        row = rows.get(key)
        if row is None:
            row = rows.get(self._spelt(key), default)
        if row is None:
            raise KeyError(f"Key {key!r} not present")
        return row

    def is_one_key(self, given: object) -> bool:
        """And not several. A graph's node may be a pair, for one."""
        if isinstance(given, OTHER_NODE_TYPES):
            with suppress(TypeError):
                return given in self.weights.rows
        return isinstance(given, KEY_TYPES)

    def can_infer(self, key: object) -> bool:
        ngrams = self.weights.ngrams
        return ngrams is not None and ngrams.bucket > 0 and isinstance(key, str)

    def __contains__(self, key: object) -> bool:
        return self.can_infer(key) or self.row(key, -1) >= 0

    def rows(self, keys: Iterable[Any]) -> Array:
        """-1 for a word that only its sub-words give a vector."""
        return np.array([self.row(key, -1 if self.can_infer(key) else None) for key in keys], int)

    def vector(self, key: Key) -> Floats:
        """As `vectors`, but quicker. It reads the contents once, so it needs no scope."""
        now = self.weights.versions.scope().value
        row, array = now.rows.get(key), made(now.tables["vectors"])
        return self.vectors([key])[0] if row is None or array is None else array[row].copy()

    @query
    def vectors(self, keys: Key | Iterable[Key]) -> Floats:
        """A row for each key. Every query gets its vectors here."""
        weights, rows = self.weights, self.rows(keys := key_list(keys))
        known = weights.table("vectors")[rows[rows >= 0]]
        if len(known) == len(rows) or weights.ngrams is None:
            return known
        vectors = np.empty((len(rows), weights.size), known.dtype)
        unseen = [self._spelt(keys[place]) for place in np.flatnonzero(rows < 0)]
        sums, sizes = weights.ngrams.sums(unseen, weights.table("ngrams"))
        vectors[rows >= 0], vectors[rows < 0] = known, sums / np.maximum(sizes, 1)
        return vectors
