"""The one exact search, over a matrix of any number type."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.vectors.deferred import Table

_NUMBERS_AT_ONCE = 1 << 20


def working_type(vectors: Array) -> np.dtype[Any]:
    """What arithmetic on these vectors is done in: float32, or float64 if they have more digits."""
    return np.promote_types(vectors.dtype, np.float32)


def lengths(vectors: Array) -> Array:
    """Along the last axis, in float64, without overflow on the way."""
    if vectors.dtype.itemsize <= 4:
        return np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=float))
    _, exponents = np.frexp(np.abs(vectors).max(axis=-1, initial=0))
    scaled = np.ldexp(vectors, -exponents[..., None])
    return np.ldexp(np.sqrt(np.einsum("...i,...i->...", scaled, scaled)), exponents)


def unit(vectors: Array) -> Array:
    """Scaled to length 1 along the last axis. A zero vector stays zero."""
    found = lengths(vectors := np.asarray(vectors))
    units = np.empty(vectors.shape, working_type(vectors))
    return np.divide(vectors, (found + (found == 0))[..., None], units, casting="same_kind")


def bounded(cosines: Any) -> Any:
    """Rounding can take a product of unit vectors just past 1."""
    return np.minimum(np.maximum(cosines, cosines.dtype.type(-1)), cosines.dtype.type(1))


def suits_core(vectors: Array) -> bool:
    """Whether the core can read the rows where they lie."""
    is_floats = isinstance(vectors, np.ndarray) and vectors.dtype == np.float32
    return is_floats and vectors.strides[1] == 4 and vectors.strides[0] >= 0


def weighted_sums(table: Table, rows: Array, weights: Floats, ends: Array) -> Floats:
    """Of runs of the table's rows. Each run stops at one of ``ends``."""
    if not (isinstance(table, np.ndarray) and suits_core(table)):
        needed, rows = np.unique(rows, return_inverse=True)
        table = np.ascontiguousarray(table[needed], np.float32)
    return _core.weighted_sums(table, rows, weights, ends)


def _blocks(vectors: Array) -> Iterator[tuple[int, Floats]]:
    """Blocks of float32 rows with the same directions, each with its first row's number."""
    if suits_core(vectors):
        yield 0, vectors
        return
    size = 1 + _NUMBERS_AT_ONCE // vectors.shape[1]
    for first in range(0, max(len(vectors), 1), size):
        yield first, np.ascontiguousarray(unit(vectors[first : first + size]), np.float32)


def cosines(vectors: Array, query: Array) -> Array:
    """Every row's cosine with a unit vector."""
    if working_type(vectors) != np.float32:
        return bounded(unit(vectors) @ query)
    return bounded(np.concatenate([_core.cosines(block, query) for _, block in _blocks(vectors)]))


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
    rows, scores = best
    return rows, scores if positives else np.where(rows < 0, scores, bounded(scores))
