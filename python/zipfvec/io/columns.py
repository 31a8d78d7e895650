"""Named columns of a table: CSV, TSV, JSON Lines, Parquet or a DataFrame."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NoReturn, TypeAlias

from zipfvec._extras import optional
from zipfvec._suggestions import suggestion
from zipfvec._types import Location
from zipfvec.io import delimited
from zipfvec.io.paths import ending_of, expand, name_of
from zipfvec.io.reading import HEAD_BYTES, decoded, on_disk, open_bytes

HEAD_LINES = 100
_PARQUET = b"PAR1"
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_JSON_OBJECT = re.compile(r'\s*\[?\s*\{\s*"')
_BARE_HEADER = re.compile(r'("?\w[\w ]*"?)?([,;]"?\w[\w ]*"?)+')

Cells: TypeAlias = Iterator[Sequence[Any]]


def _folded(name: object) -> str:
    return " ".join(str(name).lower().split())


def _matches(wanted: str, header: Iterable[Any]) -> list[int]:
    names = list(header)
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if _folded(name) == _folded(wanted)]


def _refuse(table: str, wanted: str, header: Sequence[Any]) -> NoReturn:
    listed = ", ".join(f"{name!r:.40}" for name in header[:40] if name != "") or "none"
    raise ValueError(
        f"{table} has no column {wanted!r}: its columns are {listed}{suggestion(wanted, header)}"
    )


def _places(table: str, names: Sequence[str], header: Sequence[Any]) -> list[int]:
    found = [_matches(name, header) for name in names]
    for name, places in zip(names, found, strict=True):
        if not places:
            _refuse(table, name, header)
        if len(places) > 1:
            raise ValueError(f"{table} has {len(places)} columns named {name!r}: rename one")
    return [places[0] for places in found]


def _header(head: list[str], names: Sequence[str]) -> tuple[str, list[str]]:
    """The separator, and the widest row near the top that has the names. Titles are narrower."""
    candidates = [
        (separator, row)
        for separator in ",;\t|"
        for row in delimited.sample(head, separator)[:20]
        if all(_matches(name, row) for name in names)
    ]
    if candidates:
        return max(candidates, key=lambda each: (sum(map(bool, each[1])), len(each[1])))
    # No row has them, so find the one that the refusal should list.
    separator, width = delimited.layout(head)
    rows = delimited.sample(head, separator)[:20]
    near = [row for row in rows if any(suggestion(name, row) for name in names)]
    full = [row for row in rows if sum(map(bool, row)) >= max(width - 1, min(width, 2))]
    return separator, max(near, key=len) if near else next(iter(full or rows), [])


def _delimited(table: str, head: list[str], rest: Iterator[str], names: Sequence[str]) -> Cells:
    separator, header = _header(head, names)
    places, width = _places(table, names, header), len(header)
    rows = delimited.records(chain(head, rest), separator, table)
    for _, cells in rows:
        if cells == header:
            break
    for line, cells in rows:
        if width == 1 and cells and cells != header:  # A lone column needs no quotes.
            yield [f"{separator} ".join(cells)]
        elif any(map(str.strip, cells[width:])) and width > 1:
            raise ValueError(
                f"{table}, line {line} has {len(cells)} cells under {width} columns: a cell with "
                f"a {separator!r} in it needs quotes"
            )
        elif any(map(str.strip, cells)) and cells != header:
            yield [cells[place] if place < len(cells) else "" for place in places]


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """An inner object's fields are named ``outer.inner``."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{inner}": each for inner, each in _flat(value).items()}
        else:
            flat[name] = value
    return flat


def _objects(table: str, lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield _flat(json.loads(line, strict=False))
        except (AttributeError, RecursionError, ValueError) as error:
            raise ValueError(
                f"{table}, line {number} is not a JSON object: JSON Lines has one on each line"
            ) from error


def _json_lines(table: str, lines: Iterable[str], names: Sequence[str]) -> Cells:
    objects = _objects(table, lines)
    first = list(islice(objects, 10 * HEAD_LINES))
    header = list(dict.fromkeys(chain.from_iterable(first)))
    fields = [header[place] for place in _places(table, names, header)]
    for record in chain(first, objects):
        yield [record.get(field) for field in fields]


def _parquet(table: str, source: Any, names: Sequence[str]) -> Cells:
    parquet = optional("pyarrow.parquet")
    with on_disk(source) as file:
        try:
            opened = parquet.ParquetFile(file)
        except ValueError as error:
            raise ValueError(f"{table} is cut short or damaged: {error}") from error
        header = opened.schema_arrow.names
        fields = [header[place] for place in _places(table, names, header)]
        for batch in opened.iter_batches(4096, columns=list(dict.fromkeys(fields))):
            yield from zip(*(batch[field].to_pylist() for field in fields), strict=True)


def _of_file(location: Location, names: Sequence[str], encoding: str | None) -> Cells:
    table = name_of(location)
    with open_bytes(location) as file:
        if file.peek(HEAD_BYTES).startswith(_PARQUET):
            yield from _parquet(table, file, names)
            return
        with decoded(file, location, encoding) as text:
            lines = warning_of_stray_bytes(table, text)
            head = list(islice(lines, HEAD_LINES))
            head[:1] = [line.removeprefix("\ufeff") for line in head[:1]]
            if _JSON_OBJECT.match("".join(head[:10])) or ending_of(location) in _JSON_ENDINGS:
                yield from _json_lines(table, chain(head, lines), names)
            else:
                yield from _delimited(table, head, lines, names)


def read_columns(source: Any, names: Sequence[str], encoding: str | None = None) -> Cells:
    """Each row's cells in these columns, streamed from files or a DataFrame."""
    if hasattr(source, "columns"):
        places = _places("the table", names, list(source.columns))
        return zip(*(source.iloc[:, place] for place in places), strict=True)
    return chain.from_iterable(_of_file(path, names, encoding) for path in expand(source))


def warning_of_stray_bytes(name: str, pieces: Iterable[str]) -> Iterator[str]:
    has_warned = False
    for piece in pieces:
        if not (piece.isascii() or has_warned):
            try:
                piece.encode()
            except UnicodeEncodeError:
                has_warned = True
                warnings.warn(
                    f"{name} has bytes that are not UTF-8, which split its words: give its "
                    "encoding, as in --encoding cp1252",
                    stacklevel=1,
                )
        yield piece


def warn_if_table(location: Location, start: str) -> None:
    """For a file that begins so, and is about to be read as plain text."""
    head = start.removeprefix("\ufeff").splitlines(keepends=True)[:HEAD_LINES]
    separator, width = delimited.layout(head)
    rows = delimited.sample(head, separator)
    is_even = len(rows) > 2 and all(len(row) == width for row in rows[:-1])
    if (
        _JSON_OBJECT.match("".join(head[:10]))
        or (width > 1 and ending_of(location) in (".csv", ".tsv"))
        or (is_even and _BARE_HEADER.fullmatch(head[0].strip()))
    ):
        warnings.warn(
            f"{name_of(location)} looks like a table, but is read as plain text: name the text's "
            "column with --column, or with Corpus.from_text(column=)",
            stacklevel=1,
        )
