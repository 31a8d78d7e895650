"""The one reader of tables. It hands out batches of columns, from files, folders and frames."""

import codecs
import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from zipfvec._extras import arrow, compute
from zipfvec._types import Location
from zipfvec._warnings import warn
from zipfvec.io import frames
from zipfvec.io.batches import Batch
from zipfvec.io.delimited import BLOCK, MOST_BYTES_IN_CELL, Record
from zipfvec.io.headers import (
    HEAD_LINES,
    Name,
    Top,
    find_top,
    has_usual_name,
    is_note,
    places_of,
    words_among,
)
from zipfvec.io.nested import Nested, json_objects
from zipfvec.io.paths import ending_of, expand, is_folder, listed, local_path, name_of
from zipfvec.io.quoting import line_ends
from zipfvec.io.reading import HEAD_BYTES, as_utf8, is_columnar, on_disk, open_bytes

JSON_ENDINGS, _USUAL_SEPARATORS = (".json", ".jsonl", ".ndjson"), {".csv": ",", ".tsv": "\t"}
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_ENDINGS = (
    *JSON_ENDINGS,
    *_USUAL_SEPARATORS,
    *_SPREADSHEETS,
    ".parquet",
    ".feather",
    ".arrow",
)
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*\[?\s*\{\s*"')


class Layout(NamedTuple):
    """What the user says of a file. What is None is found from the file."""

    encoding: str | None = None
    separator: str | None = None


class Delimited:
    """A text whose cells stand between separators."""

    def __init__(self, file: IO[bytes], find: Callable[[list[bytes]], Top]) -> None:
        start = file.read(BLOCK)
        while (
            line_ends(start) <= HEAD_LINES
            and len(start) < MOST_BYTES_IN_CELL
            and (more := file.read(len(start)))
        ):
            start += more
        self._file, self._lines = file, start.removeprefix(codecs.BOM_UTF8).splitlines(True)
        notes = next((n for n, line in enumerate(self._lines) if line.strip() != b"#"), 0)
        self.top = find(self._lines[: notes + HEAD_LINES])
        self.dialect, self.name = self.top.dialect, self.top.dialect.name
        self.dialect.require_text(b"".join(self._lines[:HEAD_LINES]))
        self.first, cells = (self.top.rows or [(1, [])])[0]
        self.header = cells if self.top.has_header else None

    def _blocks(self, first: int) -> Iterator[tuple[bytes, int, list[Record]]]:
        return self.dialect.blocks(b"".join(self._lines[first - 1 :]), first, self._file)

    def records(self, first: int = 1) -> Iterator[Record]:
        for block, line, found in self._blocks(first):
            yield from found or self.dialect.records(block, line)[0]

    def _filled(self, block: bytes, first: int, found: list[Record]) -> Iterator[Record]:
        """Blank lines are passed over, unless the table has one column."""
        width = self.dialect.width
        for line, cells in found or self.dialect.records(block, first)[0]:
            if len(cells) > width and any(map(str.strip, cells[width:])):
                raise ValueError(
                    f"{self.name}, line {line} has {len(cells)} cells in a table of {width}: a "
                    f"cell with {self.dialect.separator!r} in it needs quotes, and a column a name"
                )
            if width == 1 or len(cells) > 1 or "".join(cells).strip():
                yield line, cells + [""] * (width - len(cells))

    def _place(self, block: tuple[Any, ...], row: int) -> str:
        return f"{self.name}, line {list(self._filled(*block))[row][0]}"

    @property
    def has_title(self) -> bool:
        above = (line.strip().decode(errors="replace") for line in self._lines[: self.first - 1])
        return any(line and not is_note(line) for line in above)

    @property
    def aligned_header(self) -> list[str]:
        """R has no name above its rows' names, and a header may stand behind a comment's mark."""
        header, *below = [cells for _, cells in self.top.rows[:30]] or [[""]]
        extra, gap = {len(row) - len(header) for row in below}, self.dialect.separator
        if extra == {-1} and header[0] in ("#", "%"):
            return header[1:]
        is_like_r = gap == "\t" or self._lines[self.first - 1].startswith(b'"')
        has_names = len({row[0] for row in below}) == len(below) and any(
            r[-1].strip() for r in below
        )
        is_split = gap == " " and any(re.fullmatch(r"\d\d:[\d:.]+", cell) for cell in chain(*below))
        return (
            ["", *header] if extra == {1} and is_like_r and has_names and not is_split else header
        )

    def batches(self, names: Sequence[Name]) -> Iterator[Batch]:
        """Of several columns, a row that repeats their names is passed over."""
        if not b"".join(self._lines).strip():
            return
        dialect, line, first = self.dialect, self._lines[self.first - 1], self.first
        header, *below = [cells for _, cells in self.top.rows[:30]] or [[""]]
        dialect.is_spaced = f"{dialect.separator} ".encode() in line or dialect.separator == " "
        is_by_place = not words_among(names)
        if is_by_place and self.header and not has_usual_name(header):
            warn(f"{self.name}, line {first} is taken for a header: {', '.join(header)!r:.80}")
        if is_by_place and not self.header:
            header, table = list(range(max(map(len, [header, *below])))), self.name
        else:
            table = f"{self.name}, whose header is on line {first},"
            first += 1 + line_ends("".join(header).encode())
            header = self.aligned_header
        places, dialect.width = places_of(table, names, header), len(header)
        for block in self._blocks(first):
            if not (columns := [] if block[2] else dialect.columns(block[0], places)):
                rows = [cells for _, cells in self._filled(*block)]
                columns = [arrow.array([row[at] for row in rows], "large_string") for at in places]
            batch = Batch(columns, partial(self._place, block), True)
            if self.header and len(places) > 1 and header[places[0]].encode() in block[0]:
                cells = zip((compute.utf8_trim(c, " \ufeff") for c in columns), places, strict=True)
                is_name = [compute.equal(column, header[at].strip()) for column, at in cells]
                batch = batch.take(np.flatnonzero(~np.all(is_name, axis=0)))
            yield batch


Table = Delimited | Nested | frames.Typed


@contextmanager
def open_table(
    path: Location,
    names: Sequence[Name],
    layout: Layout,
    known: Container[str] = (),
    sieve: Callable[[IO[bytes], Sequence[Name]], Any] = lambda *both: both,
) -> Iterator[Table]:
    """``names`` and ``known``, which has likely first cells, help to find the header.

    ``sieve`` gets a delimited text and the names, and may take out what is no part of the table.
    """
    table, ending = name_of(path), ending_of(path)
    if ending in _SPREADSHEETS:
        raise ValueError(f"{table} is a spreadsheet: save it as CSV, or pass pandas.read_excel's")
    with open_bytes(path) as file:
        if is_columnar(head := file.peek(HEAD_BYTES)):
            with on_disk(file) as stored:
                try:
                    yield frames.of_file(stored, head, table)
                except (arrow.ArrowException, OSError, UnicodeError) as error:
                    raise ValueError(f"{table} is cut short or damaged: {error}") from error
            return
        with as_utf8(file, path, layout.encoding) as text:
            usual = _USUAL_SEPARATORS.get(ending)
            if ending in JSON_ENDINGS or (not usual and _JSON_START.match(text.peek(HEAD_BYTES))):
                yield Nested(table, json_objects(table, text))
            else:
                text, names = sieve(text, names)
                hints = names, layout.separator, usual, known
                yield Delimited(text, lambda head: find_top(table, head, *hints))


def _of_file(path: Location, names: Sequence[Name], layout: Layout) -> Iterator[Batch]:
    with open_table(path, names, layout) as table:
        yield from table.batches(names)


def _parts_in(folder: Location) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each file, and its path's parts. As Spark and Hive write one, ``_SUCCESS`` is no part."""
    for path in expand(folder):
        parts = Path(path).relative_to(local_path(folder) or "").parts
        if not any(part.startswith("_") and "=" not in part for part in parts):
            yield path, parts


def table_files(paths: Any) -> list[Location]:
    found = ([file for file, _ in _parts_in(p)] if is_folder(p) else [p] for p in listed(paths))
    return list(chain.from_iterable(found))


def _of_folder(folder: Location, names: Sequence[Name], layout: Layout) -> Iterator[Batch]:
    """A part such as ``day=1/`` gives a column."""
    for path, parts in _parts_in(folder):
        keys = [[unquote(s) for s in part.split("=", 1)] for part in parts[:-1] if "=" in part]
        fixed = {n: value for n in names for key, value in keys if str(n).lower() == key.lower()}
        stored = [name for name in names if name not in fixed] or [0]
        for batch in _of_file(path, stored, layout):
            columns = dict(zip(stored, batch.columns, strict=True))
            for name, value in fixed.items():
                cell = value.replace("__HIVE_DEFAULT_PARTITION__", "")
                columns[name] = arrow.repeat(cell, len(batch.columns[0]))
            yield batch._replace(columns=[columns[name] for name in names])


def read_columns(source: Any, names: Sequence[Name], layout: Layout = Layout()) -> Iterator[Batch]:
    """Stream these columns from files, folders or a data frame."""
    if frames.is_table(source):
        return frames.of_frame(source).batches(names)
    readers = ((_of_folder if is_folder(p) else _of_file)(p, names, layout) for p in listed(source))
    return chain.from_iterable(readers)
