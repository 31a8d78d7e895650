"""How each table follows when keys are added, removed or reordered."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.vectors.declared import KEYS, NODES, OUTPUTS, TABLES
from zipfvec.vectors.deferred import Table, whole


class _Room(np.ndarray[Any, Any]):
    """Memory of which a table takes the first rows."""

    used: int


def with_room(shape: Sequence[int], dtype: Any = np.float32) -> Array:
    """An unfilled table to which rows can be added without a copy. Unused rows cost no memory."""
    room = _Room((shape[0] + shape[0] // 4 + 16, *shape[1:]), dtype)
    room.used = shape[0]
    return np.ndarray(shape, dtype, room)


def _grown(array: Array, room: _Room, count: int, fill: Any) -> Array:
    """Only the longest table in a room may take its further rows."""
    shape = (count, *array.shape[1:])
    if room.used == len(array) and count <= len(room):
        room.used, found = count, np.ndarray(shape, array.dtype, room)
    else:
        (found := with_room(shape, array.dtype))[: len(array)] = array
    found[len(array) :] = fill
    return found


def moved(table: Table, earlier: Array, fill: Any = 0) -> Array:
    """Row n of the result is row ``earlier[n]``, or ``fill`` where there is no such row."""
    array = np.asarray(whole(table))
    room, more = array.base, max(len(earlier) - len(array), 1)
    if isinstance(room, _Room) and np.array_equal(earlier, extended(len(array), more)):
        return _grown(array, room, len(earlier), fill)
    _core.require_memory(array[:1].nbytes * len(earlier), f"{len(earlier):,} rows")
    if not len(array):
        return np.full((len(earlier), *array.shape[1:]), fill, array.dtype)
    rows = array.take(earlier, axis=0, mode="clip")
    rows[(earlier < 0) | (earlier >= len(array))] = fill
    return rows


def extended(count: int, more: int) -> Array:
    """The earlier rows of a list to which ``more`` are added."""
    return np.append(np.arange(count), np.full(more, -1))


def earlier_rows(old: Sequence[Any], new: Sequence[Any], renames: bool = False) -> Array:
    """Each new key's row among the old, or -1. With ``renames``, one may replace a lost key."""
    if new[: len(old)] == old:
        return extended(len(old), len(new) - len(old))
    rows = {key: row for row, key in enumerate(old)}
    earlier = np.array([rows.get(key, -1) for key in new], np.int64)
    if renames and len(old) == len(new):
        renamed = np.setdiff1d(np.flatnonzero(earlier < 0), earlier)
        earlier[renamed] = renamed
    return earlier


def _renumbered(entries: Array, earlier: Array, count: int, drops: bool) -> Array:
    later = np.full(count + 1, -1, entries.dtype)
    later[earlier[earlier >= 0]] = np.flatnonzero(earlier >= 0)
    if np.array_equal(later[:-1], np.arange(count)):
        return entries
    return later[entries[(entries < 0) | (later[entries] >= 0)] if drops else entries]


def rearranged(
    tables: Mapping[str, Table], space: str, earlier: Array, count: int, specials: int
) -> dict[str, Table]:
    """The tables, once a space of ``count`` keys has become those of the rows ``earlier``."""
    found, moves = dict(tables), {space: earlier}
    if space == KEYS:
        moves[OUTPUTS] = np.append(earlier, np.arange(count, count + specials))
        if "tree" in found:
            found["tree"], moves[NODES] = _core.rearranged_tree(
                whole(found["tree"]), moves[OUTPUTS]
            )
    for name, table in found.items():
        kind = TABLES[name]
        if kind.rows in moves and kind.is_lock and not len(earlier):
            table = np.ones(1, np.float32)
        elif kind.rows in moves and not (kind.is_lock and len(table) == 1 != count):
            table = moved(table, moves[kind.rows], kind.fill)
        if kind.columns in moves:
            table = moved(whole(table).T, moves[kind.columns], kind.fill).T.copy()
        if kind.refers_to == space:
            table = _renumbered(whole(table), earlier, count, drops=kind.rows is None)
        found[name] = table
    return found
