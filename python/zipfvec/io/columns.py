"""Named columns of a table: CSV, TSV, JSON, Parquet, Feather or a data frame."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeAlias
from urllib.parse import unquote

from zipfvec._extras import optional
from zipfvec._suggestions import suggestion
from zipfvec._types import Location
from zipfvec.io import delimited, frames
from zipfvec.io.paths import ending_of, expand, is_folder, listed, local_path, name_of
from zipfvec.io.reading import HEAD_BYTES, decoded, on_disk, open_bytes, whole_text

_JSON, _DELIMITED = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_ENDINGS = (*_JSON, *_DELIMITED, *_SPREADSHEETS, ".parquet", ".feather", ".arrow")
PARQUET_START, _FEATHER = b"PAR1\x15", b"ARROW1\0\0"
_JSON_START = re.compile(r'\s*\[?\s*\{\s*"')
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_NULLS = frozenset(
    ("NULL", "null", "\\N", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "None")
)

Rows: TypeAlias = Iterator[tuple[str, int, Sequence[Any]]]
"""For each row: its place, as in "a.csv, line" and 7, and its cells."""


def _folded(name: object) -> str:
    return " ".join(str(name).lower().split())


def _matches(wanted: str, header: Sequence[Any]) -> list[int]:
    exact = [place for place, name in enumerate(header) if name == wanted]
    return exact or [place for place, name in enumerate(header) if _folded(name) == _folded(wanted)]


def _places(table: str, names: Sequence[str], header: Sequence[Any]) -> list[int]:
    found = [_matches(name, header) for name in names]
    for name, places in zip(names, found, strict=True):
        if not places:
            own = ", ".join(f"{each!r:.40}" for each in header[:40] if each != "") or "none"
            hint = suggestion(name, header)
            raise ValueError(f"{table} has no column {name!r}: its columns are {own}{hint}")
        if len(places) > 1:
            raise ValueError(f"{table} has {len(places)} columns named {name!r}: rename one")
    return [places[0] for places in found]


def _delimited(table: str, lines: Iterator[str], names: Sequence[str], usual: str) -> Rows:
    head = list(islice(lines, delimited.HEAD_LINES))
    header = delimited.find_header(head, lambda row: all(_matches(n, row) for n in names), usual)
    if header is None:
        if any(map(str.strip, head)):
            raise ValueError(f"{table} has no header in its first {len(head)} lines")
        return
    separator, first, width = header.separator, header.index + 1, len(header.cells)
    places = _places(f"{table}, whose header is on line {first},", names, header.cells)
    below, is_quoted = header.below(), head[header.index].startswith('"')
    is_wider = all(len(row) == width + 1 for row in below) and any(row[-1] for row in below)
    if is_wider and (is_quoted or separator == "\t"):  # R's header leaves out the rows' names.
        places, width = [place + 1 for place in places], width + 1
    spaced, where = f"{separator} " in head[header.index], f"{table}, line"
    rows = delimited.records(chain(head[header.index :], lines), separator, table, first, spaced)
    for line, cells in islice(rows, 1, None):
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise ValueError(
                    f"{where} {line} has {len(cells)} cells under a header of {width}: a cell "
                    f"with a {separator!r} in it needs quotes, and each column needs a name"
                )
            if width > 1 and len(cells) < 2 and not "".join(cells).strip():
                continue
            cells += [""] * width
        yield where, line, [cells[place] for place in places]


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """An inner object's fields are named ``outer.inner``."""
    for name, value in record.items():
        is_inner = isinstance(value, dict)
        yield from _fields(value, f"{prefix}{name}.") if is_inner else [(prefix + name, value)]


def _objects(table: str, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Those of JSON Lines, or of an array, with their lines."""
    text, at, line, open_arrays, decode = "", 0, 1, 0, json.JSONDecoder(strict=False).raw_decode
    while True:
        gap = _BETWEEN_OBJECTS.match(text, at)[0]  # type: ignore[index]
        at, line = at + len(gap), line + gap.count("\n")
        open_arrays += gap.count("[") - gap.count("]")
        try:
            record, end = decode(text, at)
        except (RecursionError, ValueError):
            record, text, at = None, text[at:], 0
            fresh: list[str] = []
            size = len(text) if len(text) < delimited.MOST_CHARACTERS_IN_CELL else -1
            while size >= 0 and (piece := next(lines, "")):  # Doubling keeps the time linear.
                fresh.append(piece)
                size -= len(piece)
            text += "".join(fresh)
            if fresh:
                continue
            if not (text or open_arrays):
                return
        if not isinstance(record, dict):
            raise ValueError(f"{table}, line {line} is not a JSON object, or is cut short")
        yield line, dict(_fields(record))
        at, line = end, line + text.count("\n", at, end)


def _json(table: str, lines: Iterator[str], names: Sequence[str]) -> Rows:
    """A record may leave out any field, so a column is missing only if none has it."""
    header: dict[str, None] = {}
    fields, where = list(names), f"{table}, line"
    for line, record in _objects(table, lines):
        if not record.keys() <= header.keys():
            known = list(header := header | dict.fromkeys(record))
            fields = [next((known[at] for at in _matches(n, known)), n) for n in names]
        yield where, line, [record.get(field) for field in fields]
    if header:
        _places(table, names, list(header))


def _arrow(table: str, file: IO[bytes], is_parquet: bool, names: Sequence[str]) -> Iterator[Any]:
    arrow = optional("pyarrow")
    try:
        opened = (
            optional("pyarrow.parquet").ParquetFile(file)
            if is_parquet
            else arrow.ipc.open_file(file)
        )
    except ValueError as error:
        raise ValueError(f"{table} is cut short or damaged: {error}") from error
    header = (opened.schema_arrow if is_parquet else opened.schema).names
    fields = [header[place] for place in _places(table, names, header)]
    if is_parquet:
        batches = opened.iter_batches(1 << 14, columns=list(dict.fromkeys(fields)))
    else:
        batches = map(opened.get_batch, range(opened.num_record_batches))
    for batch in batches:
        yield from frames.rows_of(arrow.Table.from_batches([batch]), fields)


def _numbered(table: str, rows: Iterable[Sequence[Any]]) -> Rows:
    where = f"{table}, row"
    return ((where, number, cells) for number, cells in enumerate(rows, 1))


def _of_file(path: Location, names: Sequence[str], encoding: str | None, nulls: bool) -> Rows:
    table, ending = name_of(path), ending_of(path)
    if ending in _SPREADSHEETS:
        raise ValueError(f"{table} is a spreadsheet: save it as CSV, or pass pandas.read_excel's")
    with open_bytes(path) as file:
        if (head := file.peek(HEAD_BYTES)).startswith((PARQUET_START, _FEATHER)):
            with on_disk(file) as stored:
                yield from _numbered(
                    table, _arrow(table, stored, head.startswith(PARQUET_START), names)
                )
            return
        with decoded(file, path, encoding, newline="") as text:
            start = text.read(HEAD_BYTES).removeprefix("\ufeff")
            if ending in _JSON or (ending not in _DELIMITED and _JSON_START.match(start)):
                pieces = chain([start], iter(lambda: text.read(1 << 16), ""))
                yield from _json(table, whole_text(table, pieces), names)
                return
            lines = chain(io.StringIO(start + text.readline(), newline=""), text)
            rows = _delimited(
                table, whole_text(table, lines), names, "\t" if ending == ".tsv" else ","
            )
            for where, line, cells in rows:
                has_nulls = nulls and not _NULLS.isdisjoint(cells)
                yield (
                    where,
                    line,
                    [None if c in _NULLS else c for c in cells] if has_nulls else cells,
                )


def _of_folder(folder: Location, names: Sequence[str], encoding: str | None, nulls: bool) -> Rows:
    """As Spark and Hive write one: ``_SUCCESS`` is no part, and ``day=1/`` gives a column."""
    for path in expand(folder):
        parts = Path(path).relative_to(local_path(folder) or "").parts
        if any(part.startswith("_") and "=" not in part for part in parts):
            continue
        keys = [[unquote(s) for s in part.split("=", 1)] for part in parts[:-1] if "=" in part]
        fixed = {
            name: None if value == "__HIVE_DEFAULT_PARTITION__" else value
            for name in names
            for key, value in keys
            if _matches(name, [key])
        }
        stored = [name for name in names if name not in fixed]
        for where, number, cells in _of_file(path, stored, encoding, nulls):
            named = fixed and fixed | dict(zip(stored, cells, strict=True))
            yield where, number, [named[name] for name in names] if named else cells


def read_columns(
    source: Any, names: Sequence[str], encoding: str | None = None, *, nulls: bool = False
) -> Rows:
    """Stream these columns from files, folders or a data frame.

    With ``nulls``, what a database writes into CSV for a missing value is None.
    """
    if frames.is_table(source):
        header = frames.header_of(source)
        fields = [header[place] for place in _places("the table", names, header)]
        return _numbered("the table", frames.rows_of(source, fields))
    return chain.from_iterable(
        (_of_folder if is_folder(path) else _of_file)(path, names, encoding, nulls)
        for path in listed(source)
    )
