"""How each table follows when keys are added, removed or reordered."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.vectors.deferred import Table, whole

_BY_KEY = ("vectors", "inputs", "digests", "syn1neg", "noise_weights")
_LOCKS = ("vectors_lockf", "vectors_vocab_lockf")
"""These are by key too, unless one entry stands for all."""


def moved(table: Table, earlier: Array, fill: int = 0) -> Array:
    """Row n of the result is row ``earlier[n]``, or ``fill`` where there is no such row."""
    array = np.asarray(whole(table))
    _core.require_memory(array[:1].nbytes * len(earlier), f"{len(earlier):,} rows")
    if not len(array):
        return np.full((len(earlier), *array.shape[1:]), fill, array.dtype)
    rows = array.take(earlier, axis=0, mode="clip")
    rows[(earlier < 0) | (earlier >= len(array))] = fill
    return rows


def earlier_rows(old: Sequence[Any], new: Sequence[Any], renames: bool = False) -> Array:
    """Each new key's row among the old, or -1. With ``renames``, one may replace a lost key."""
    if new[: len(old)] == old:
        return np.append(np.arange(len(old)), np.full(len(new) - len(old), -1))
    rows = {key: row for row, key in enumerate(old)}
    earlier = np.array([rows.get(key, -1) for key in new], np.int64)
    if renames and len(old) == len(new):
        renamed = np.setdiff1d(np.flatnonzero(earlier < 0), earlier)
        earlier[renamed] = renamed
    return earlier


def rearranged(
    tables: Mapping[str, Table], earlier: Array, count: int, specials: int
) -> dict[str, Table]:
    """Those that change, of ``count`` keys' tables. Outputs have ``specials`` rows after them."""
    of_outputs = np.append(earlier, np.arange(count, count + specials))
    changed: dict[str, Table] = {
        name: moved(tables[name], of_outputs if name in _BY_KEY[-2:] else earlier)
        for name in tables.keys() & _BY_KEY
    }
    for name in tables.keys() & _LOCKS:
        if len(tables[name]) > 1 or count == 1:
            changed[name] = moved(tables[name], earlier, 1) if len(earlier) else np.ones(1, "f4")
    if "tree" in tables:
        changed["tree"], nodes = _core.rearranged_tree(whole(tables["tree"]), of_outputs)
        if "syn1" in tables:
            changed["syn1"] = moved(tables["syn1"], nodes)
    return changed
