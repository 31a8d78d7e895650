"""Approximate search by an index of faiss's, whose effort is set against exact answers."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import optional
from zipfvec._types import Array, Floats
from zipfvec.vectors.search import bounded, nearest, unit

FEWEST_ROWS = 20_000
"""Below this, exact search is about as fast."""
_WANTED_RECALL = 0.965
_TRIAL_QUERIES = 500
_ROWS_AT_ONCE = 1 << 16


def recall(found: Array, exact: Array) -> float:
    """The share of the exact cosines that were reached, so that ties do not count as misses."""
    return float((found >= exact[:, -1:] - 1e-6).mean())


def _on_new_thread(call: Callable[..., Any], *arguments: Any) -> Any:
    """OpenMP keeps a pool for each thread that calls it. In a forked child, an old one hangs.

    Each thread also has its own limit, so the caller's is handed on.
    """
    faiss = optional("faiss")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(faiss.omp_set_num_threads, faiss.omp_get_max_threads())
        return thread.submit(call, *arguments).result()


class Index:
    """Inverted lists of 4-bit codes pick candidates, and their true cosines rank them."""

    def __init__(self, vectors: Array) -> None:
        self._faiss, self._vectors = optional("faiss"), vectors
        count, columns = vectors.shape
        self._width, self._lists = (columns + 4) // 4 * 4, min(4 * math.isqrt(count), count // 40)
        _core.require_memory(5.0 * count * self._width, "the index")
        recipe = f"IVF{self._lists},PQ{self._width // 2}x4fs,RFlat"
        self._index = self._faiss.index_factory(self._width, recipe)
        random = np.random.default_rng(0)
        _on_new_thread(
            self._index.train,
            self._units(vectors[np.sort(random.permutation(count)[: 40 * self._lists])]),
        )
        for first in range(0, count, _ROWS_AT_ONCE):
            _on_new_thread(
                self._index.add, self._units(np.asarray(vectors[first : first + _ROWS_AT_ONCE]))
            )
        self._trials = unit(vectors[random.integers(count, size=_TRIAL_QUERIES)])
        self._efforts: dict[int, int] = {}
        self._lock = Lock()

    def _units(self, vectors: Array) -> Floats:
        """With a spare dimension, in which a zero row gets length 1 and keeps its cosine of 0."""
        units = np.zeros((len(vectors), self._width), np.float32)
        units[:, : vectors.shape[1]] = np.nan_to_num(unit(vectors), posinf=0, neginf=0)
        units[~units.any(axis=1), -1] = 1
        return units

    def _search(self, queries: Array, topn: int, probes: int) -> tuple[Array, Floats]:
        with self._lock:
            self._faiss.extract_index_ivf(self._index).nprobe = probes
            self._index.k_factor = 10 + probes / 32
            distances, rows = _on_new_thread(self._index.search, self._units(queries), topn)
        return rows, np.where(rows < 0, -np.inf, bounded(1 - distances / 2))

    def _effort(self, topn: int) -> int:
        """The fewest lists to probe that find enough of the trial queries' true neighbours."""
        _, exact = nearest(self._vectors, self._trials, topn)
        probes = 4
        while probes < self._lists:
            if recall(self._search(self._trials, topn, probes)[1][:, 1:], exact) >= _WANTED_RECALL:
                break
            probes = min(math.ceil(1.2 * probes), self._lists)
        return probes

    def nearest(self, queries: Array, topn: int, own_rows: Array) -> tuple[Array, Floats]:
        if topn not in self._efforts:
            self._efforts[topn] = self._effort(topn + 1)
        rows, cosines = self._search(queries, topn + 1, self._efforts[topn])
        others = np.argsort(rows == own_rows[:, None], axis=1, kind="stable")[:, :topn]
        rows, cosines = np.take_along_axis(rows, others, 1), np.take_along_axis(cosines, others, 1)
        # faiss gives -1 where the lists that it probed ran out, and no direction is near zero.
        unsure = np.flatnonzero((rows < 0).any(axis=1) | ~(np.abs(queries).sum(axis=1) > 0))
        if len(unsure):
            exact = nearest(self._vectors, queries[unsure], topn, excluded=own_rows[unsure, None])
            rows[unsure], cosines[unsure] = exact
        return rows, cosines
