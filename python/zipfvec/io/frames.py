"""Tables whose columns have types: data frames, Parquet, and Arrow's own files."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np

from zipfvec._extras import arrow, parquet
from zipfvec.io.batches import ROWS_AT_ONCE, Batch, Column, rows_of
from zipfvec.io.headers import Name, matches, places_of
from zipfvec.io.nested import Nested
from zipfvec.io.reading import ARROW_START, PARQUET_START


def is_table(value: Any) -> bool:
    has = partial(hasattr, type(value))
    is_frame = has("__arrow_c_stream__") or has("iloc") or has("collect_schema")
    return is_frame and (has("columns") or has("schema"))


def _plain(column: Column) -> Column:
    column = column.combine_chunks() if isinstance(column, arrow.ChunkedArray) else column
    if isinstance(column, arrow.DictionaryArray):
        return _plain(column.dictionary).take(column.indices)
    if isinstance(
        column, (arrow.BinaryViewArray, arrow.RunEndEncodedArray)
    ):  # No `take` has these.
        return arrow.array(column.to_pylist())
    return column.cast("large_string") if isinstance(column, arrow.StringViewArray) else column


class Typed(NamedTuple):
    name: str
    header: list[Any]
    pieces: Callable[[list[int]], Iterable[list[Column]]]
    """Gives the columns at some places."""

    def batches(self, names: Sequence[Name]) -> Iterator[Batch]:
        outer = [n if matches(n, self.header) else str(n).partition(".")[0] for n in names]
        if outer != list(names) and all(matches(name, self.header) for name in outer):
            rows = enumerate(rows_of(self.batches(outer)), 1)
            records = ((f"{self.name}, row {n}", dict(zip(outer, r, strict=True))) for n, r in rows)
            yield from Nested(self.name, records).batches(names)
            return
        first = 1
        for columns in self.pieces(places_of(self.name, names, self.header)):
            for at in range(0, len(columns[0]), ROWS_AT_ONCE):
                parts = [_plain(column[at : at + ROWS_AT_ONCE]) for column in columns]
                yield Batch(parts, partial(self._place, first + at))
            first += len(columns[0])

    def _place(self, first: int, row: int) -> str:
        return f"{self.name}, row {first + row}"


def _of_series(series: Any) -> Column:
    """Of pandas or polars. Arrow would turn some types into their numbers, or into addresses."""
    categories = getattr(series.dtype, "categories", None)
    kind = f"{series.dtype!r}{getattr(categories, 'dtype', '')}".lower()
    if not re.search("period|interval|int128|^object", kind):
        with suppress(arrow.ArrowException, TypeError, UnicodeError):
            if hasattr(series, "to_arrow"):
                return series.to_arrow()
            return arrow.array(series, arrow.large_string() if kind == "dtype('o')" else None)
    return np.fromiter(series.to_list(), object)


def of_frame(frame: Any, name: str = "the table") -> Typed:
    """Through Arrow's streams, pandas and polars would convert the columns that are not asked."""
    if hasattr(type(frame), "iloc"):
        return Typed(name, list(frame), lambda at: [[_of_series(frame.iloc[:, n]) for n in at]])
    if not hasattr(type(frame), "collect_schema"):
        return _of_stream(
            name, (stream := arrow.RecordBatchReader.from_stream(frame)).schema, stream
        )

    def pieces(places: list[int]) -> Iterator[list[Column]]:
        table = frame.lazy().select({header[place] for place in places}).collect()
        yield [_of_series(table[header[place]]) for place in places]

    return Typed(name, header := frame.collect_schema().names(), pieces)


def _of_stream(name: str, schema: Any, batches: Iterable[Any]) -> Typed:
    return Typed(name, schema.names, lambda at: ([batch[n] for n in at] for batch in batches))


def _finest(micro: Any, nano: Any) -> Any:
    """Spark's INT96 times wrap in nanoseconds after the year 2262."""
    return nano if micro.equals(nano.cast(micro.type, safe=False)) else micro


def of_file(file: IO[bytes], head: bytes, name: str) -> Typed:
    if not head.startswith(PARQUET_START):
        is_file = head.startswith(ARROW_START)
        opened = arrow.ipc.open_file(file) if is_file else arrow.ipc.open_stream(file)
        batches = map(opened.get_batch, range(opened.num_record_batches)) if is_file else opened
        return _of_stream(name, opened.schema, (b.validate(full=True) or b for b in batches))
    reader = partial(parquet.ParquetFile, file, pre_buffer=False, buffer_size=1 << 20)
    micro, nano = (reader(coerce_int96_timestamp_unit=unit) for unit in ("us", "ns"))

    def pieces(places: list[int]) -> Iterator[list[Column]]:
        chosen, is_old = (
            [header[place] for place in places],
            micro.schema_arrow != nano.schema_arrow,
        )
        read = (f.iter_batches(ROWS_AT_ONCE, None, set(chosen), False) for f in (micro, nano))
        for one, other in zip(*read, strict=True) if is_old else ((b, b) for b in next(read)):
            yield [_finest(one[n], other[n]) if is_old else one[n] for n in chosen]

    return Typed(name, header := micro.schema_arrow.names, pieces)
