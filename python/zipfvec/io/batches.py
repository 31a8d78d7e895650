"""What every kind of table hands out."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from zipfvec import _core
from zipfvec._types import Array

ROWS_AT_ONCE = 1 << 16

Column: TypeAlias = Any
"""An array of Arrow's, or NumPy's array of the objects that Arrow would change or refuse."""


class Batch(NamedTuple):
    columns: list[Column]
    place: Callable[[int], str]
    """Where a row stands, as in "a.csv, line 7"."""
    is_text: bool = False
    """Whether the file has no types, so that a missing value is spelt out."""

    def take(self, rows: Array) -> "Batch":
        columns = [column.take(rows) for column in self.columns]
        return Batch(columns, lambda row: self.place(rows[row]), self.is_text)


def is_missing(value: Any) -> bool:
    """None, or what NumPy and pandas have for an empty cell."""
    is_nan = isinstance(value, (float, np.generic)) and value != value
    return bool(value is None or is_nan or type(value).__name__ in ("NAType", "NaTType"))


def decoded(cell: Any) -> Any:
    """Some programs store strings as bytes. Bytes that are no text, such as a UUID, become hex."""
    try:
        return cell.decode() if isinstance(cell, bytes) else cell
    except UnicodeDecodeError:
        return cell.hex()


def cells_of(values: Any) -> Iterator[Any]:
    """Those of a column of any library, or the items of any other iterable."""
    method = next((name for name in ("to_pylist", "to_list") if hasattr(type(values), name)), None)
    if method is None:
        return iter(values)
    column, starts = getattr(values, "iloc", values), range(0, len(values), ROWS_AT_ONCE)
    parts = (getattr(column[at : at + ROWS_AT_ONCE], method)() for at in starts)
    return chain.from_iterable(map(decoded, p) if bytes in set(map(type, p)) else p for p in parts)


def packed(texts: Column) -> _core.Cells:
    """For the core, from large strings without nulls."""
    _, offsets, data = texts.buffers()
    return _core.Cells(data, np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset))


def rows_of(batches: Iterable[Batch]) -> Iterator[tuple[Any, ...]]:
    return chain.from_iterable(zip(*map(cells_of, each.columns), strict=True) for each in batches)
