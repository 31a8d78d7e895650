"""The one exact search, over a matrix of any number type."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core
from zipfvec._types import Array, Floats

_NUMBERS_AT_ONCE = 1 << 22


def unit(vectors: Array) -> Array:
    """Scaled to length 1 along the last axis. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _blocks(vectors: Array) -> Iterator[tuple[int, Floats]]:
    """Blocks of float32 rows with the same directions, each with its first row's number."""
    if vectors.dtype == np.float32 and vectors.strides[1] == 4 and vectors.strides[0] >= 0:
        yield 0, vectors
        return
    size = 1 + _NUMBERS_AT_ONCE // vectors.shape[1]
    for first in range(0, max(len(vectors), 1), size):
        yield first, np.ascontiguousarray(unit(vectors[first : first + size]), np.float32)


def cosines(vectors: Array, query: Array) -> Array:
    """Every row's cosine with a unit vector."""
    return np.concatenate([_core.cosines(block, query) for _, block in _blocks(vectors)])


def top(scores: Array, topn: int) -> Array:
    """The places of the highest scores along the last axis; of equal ones, the earlier first."""
    return np.argsort(-scores, axis=-1, kind="stable")[..., : max(topn, 0)]


def nearest(
    vectors: Array,
    queries: Array,
    topn: int,
    *,
    excluded: ArrayLike = (),
    labels: Array | None = None,
    positives: int = 0,
    workers: int = -1,
) -> tuple[Array, Floats]:
    """The best rows for each query, and their scores. -1 stands where there are too few.

    A query is a unit vector, scored by cosine. For 3CosMul, ``queries`` has a matrix for each term,
    and the first ``positives`` terms count for a row. ``excluded`` has, for each query, the labels
    that are no answer to it. A row's label is its number, unless ``labels`` are given.
    """
    count, barred = queries.shape[-2], np.asarray(excluded, np.int64)
    terms = np.ascontiguousarray(queries.reshape(-1, queries.shape[-1]), np.float32)
    best: tuple[Array, Floats] | None = None
    for first, block in _blocks(vectors):
        own = np.zeros(0, np.int64) if labels is None else labels[first : first + len(block)]
        shifted = barred - first if labels is None else barred
        rows, scores = _core.nearest(block, terms, count, positives, shifted, own, topn, workers)
        if best is not None:
            rows = np.hstack([best[0], np.where(rows < 0, -1, rows + first)])
            scores = np.hstack([best[1], scores])
            order = top(scores, topn)
            rows, scores = np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)
        best = rows, scores
    assert best is not None
    return best
