"""The nearest keys of many keys, as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from zipfvec import _core
from zipfvec._turns import query
from zipfvec._types import Array, Floats, Key
from zipfvec.io.bars import progress_bar
from zipfvec.vectors import approximate
from zipfvec.vectors.queries import VectorQueries
from zipfvec.vectors.search import nearest, unit
from zipfvec.vectors.table import key_list

_HITS_AT_ONCE = 1 << 22


class Neighbourhoods(VectorQueries):
    def _answers(self, topn: int) -> int:
        if topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        return max(min(topn, len(self) - 1), 0)

    def neighbours_in_batches(
        self, keys: list[Key], topn: int, exact: bool = True, progress: bool | None = None
    ) -> Iterator[tuple[slice, Array, Floats]]:
        """``neighbours``, in bounded memory. Each batch says which of the keys it is for."""
        topn, vectors = self._answers(topn), self.vectors
        own = np.array([self.get_index(key, -1 if key in self else None) for key in keys], np.int64)
        index = None
        if not exact and len(self) >= approximate.FEWEST_ROWS:
            index = self._derive("index", lambda: approximate.Index(vectors))
        size = min(2048 * _core.Settings().thread_count, 1 + _HITS_AT_ONCE // (1 + topn))
        with progress_bar(
            len(keys), " keys", progress if len(keys) > size else bool(progress)
        ) as bar:
            for first in range(0, len(keys), size):
                batch = slice(first, first + size)
                queries = unit(self.vectors_of(keys[batch]))
                if index is None:
                    yield batch, *nearest(vectors, queries, topn, excluded=own[batch, None])
                else:
                    yield batch, *index.nearest(queries, topn, own[batch])
                bar.update(len(queries))

    @query
    def neighbours(
        self,
        keys: Key | Iterable[Key] | None = None,
        topn: int = 10,
        exact: bool = True,
        progress: bool | None = None,
    ) -> tuple[Array, Floats]:
        """For each of the keys, or of all keys: the rows of its nearest others, and their cosines.

        ``exact=False`` builds an index, which needs the ``ann`` extra, and keeps it.
        """
        asked = self.index_to_key if keys is None else key_list(keys)
        shape = len(asked), self._answers(topn)
        _core.require_memory(
            12.0 * shape[0] * shape[1], f"{shape[1]:,} neighbours of {shape[0]:,} keys"
        )
        rows, cosines = np.empty(shape, np.int64), np.empty(shape, np.float32)
        for batch, *found in self.neighbours_in_batches(asked, topn, exact, progress):
            rows[batch], cosines[batch] = found
        return rows, cosines
