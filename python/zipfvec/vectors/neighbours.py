"""The nearest keys of many keys, as arrays."""

import operator
from collections.abc import Iterator

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats, Key
from zipfvec.io.bars import progress_bar
from zipfvec.vectors import approximate
from zipfvec.vectors.lookup import Lookup
from zipfvec.vectors.search import nearest, unit

_HITS_AT_ONCE = 1 << 22


def _answers(lookup: Lookup, topn: int) -> int:
    if topn < 1:
        raise ValueError(f"topn must be 1 or more, not {topn}")
    return max(min(operator.index(topn), len(lookup.weights) - 1), 0)


def in_batches(
    lookup: Lookup, keys: list[Key], topn: int, exact: bool, progress: bool | None
) -> Iterator[tuple[slice, Array, Floats]]:
    """Each batch says which of the keys it is for, and has their neighbours' rows and cosines."""
    topn, vectors, own = _answers(lookup, topn), lookup.weights.scanned, lookup.rows(keys)
    index = None
    if not exact and len(vectors) >= approximate.FEWEST_ROWS:
        index = lookup.weights.cached("index", lambda: approximate.Index(vectors), vectors)
    size = min(2048 * _core.Settings().thread_count, 1 + _HITS_AT_ONCE // (1 + topn))
    with progress_bar(len(keys), " keys", progress if len(keys) > size else bool(progress)) as bar:
        for first in range(0, len(keys), size):
            batch = slice(first, first + size)
            queries = unit(lookup.vectors(keys[batch]))
            if index is None:
                yield batch, *nearest(vectors, queries, topn, excluded=own[batch, None])
            else:
                yield batch, *index.nearest(queries, topn, own[batch])
            bar.update(len(queries))


def at_once(
    lookup: Lookup, keys: list[Key], topn: int, exact: bool, progress: bool | None
) -> tuple[Array, Floats]:
    count, each = shape = len(keys), _answers(lookup, topn)
    _core.require_memory(12.0 * count * each, f"{each:,} neighbours of {count:,} keys")
    rows, cosines = np.empty(shape, np.int64), np.empty(shape, np.float32)
    for batch, *found in in_batches(lookup, keys, topn, exact, progress):
        rows[batch], cosines[batch] = found
    return rows, cosines
