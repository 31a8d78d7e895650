"""Tables and columns in memory: those of pandas, polars and pyarrow."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

_ROWS_AT_ONCE = 1 << 14


def _wrapped(value: Any) -> Any:
    """narwhals' view of a table or a column, or else None."""
    if not sys.modules.keys() & {"pandas", "polars", "pyarrow"}:
        return None  # It is neither, and narwhals is slow to import.
    import narwhals

    found = narwhals.from_native(value, pass_through=True, allow_series=True)
    is_known = isinstance(found, (narwhals.DataFrame, narwhals.LazyFrame, narwhals.Series))
    return found if is_known else None


def is_table(value: Any) -> bool:
    return hasattr(_wrapped(value), "collect_schema")


def header_of(table: Any) -> list[Any]:
    return list(_wrapped(table).collect_schema())


def is_missing(value: Any) -> bool:
    """None, or what NumPy and pandas have for an empty cell."""
    is_nan = isinstance(value, (float, np.generic)) and value != value
    return bool(value is None or is_nan or type(value).__name__ in ("NAType", "NaTType"))


def _decoded(cell: Any) -> Any:
    """Some programs store strings as bytes. Bytes that are no text, such as a UUID, become hex."""
    try:
        return cell.decode() if isinstance(cell, bytes) else cell
    except UnicodeDecodeError:
        return cell.hex()


def _cells(column: Any) -> Iterator[Any]:
    kind = type(column.dtype).__name__
    for first in range(0, len(column), _ROWS_AT_ONCE):
        part = column[first : first + _ROWS_AT_ONCE]
        if kind in ("Datetime", "Duration"):
            yield from part.to_numpy()  # Python's own times have no nanoseconds.
        elif kind == "String" or column.dtype.is_numeric():
            yield from part.to_list()
        else:
            yield from map(_decoded, part.to_list())


def cells_of(values: Iterable[Any]) -> Iterator[Any]:
    """Those of a column, or the items of any other iterable."""
    column = _wrapped(values)
    return iter(values) if column is None else _cells(column)


def rows_of(table: Any, names: list[Any]) -> Iterator[tuple[Any, ...]]:
    frame = _wrapped(table)
    if hasattr(frame, "collect"):
        frame = frame.select(*dict.fromkeys(names)).collect()
    return zip(*(_cells(frame.get_column(name)) for name in names), strict=True)
