"""Rows of fields, from the files that test sets come in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NoReturn

from zipfvec._types import Location
from zipfvec._warnings import warn
from zipfvec.corpus.ids import text_of
from zipfvec.io.batches import rows_of
from zipfvec.io.columns import JSON_ENDINGS, Layout, open_table
from zipfvec.io.delimited import Dialect, Record
from zipfvec.io.headers import HEAD_LINES, find_top
from zipfvec.io.paths import ending_of, name_of
from zipfvec.io.reading import HEAD_BYTES, decoded, is_columnar, open_bytes

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
_COMMENT = re.compile(r'[" ]*(sep=|#+( |$))')
# A spreadsheet's error value, such as the "#NAME?" that it makes of "-ism", is no comment.
_HASHTAG = re.compile(r'[" ]*#(?!N/A|[A-Z/0]+[!?])')


@dataclass
class Row:
    path: str
    line: int
    fields: list[str]

    def refuse(self, cause: str) -> NoReturn:
        raise ValueError(f"{self.path}, line {self.line}: {cause}: {' '.join(self.fields)!r:.100}")

    @property
    def names(self) -> list[str]:
        """The fields as column names: lower case, with letters and digits alone."""
        return [re.sub(r"[\W_]", "", field).lower() for field in self.fields]

    def column(self, *choices: str) -> int | None:
        """The column of the first of these names that this header has."""
        return next((self.names.index(name) for name in choices if name in self.names), None)


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def number(field: str) -> float | None:
    """The field as a number, whose decimal mark may be a comma."""
    return float(field.replace(",", ".")) if _NUMBER.fullmatch(field) else None


@dataclass(frozen=True)
class Text:
    """A small file, read once, for a parser that tries several layouts. It prints as its name."""

    name: str
    lines: list[str]
    separator: str | None

    @classmethod
    def of(
        cls, source: Location | Text, encoding: str | None = None, separator: str | None = None
    ) -> Text:
        """A table with types becomes lines of CSV."""
        if isinstance(source, Text):
            return source
        with open_bytes(source) as file:
            if not (is_columnar(file.peek(HEAD_BYTES)) or ending_of(source) in JSON_ENDINGS):
                with decoded(file, source, encoding) as text:
                    return cls(name_of(source), text.read().lstrip("\ufeff").split("\n"), separator)
            with open_table(file, (), Layout(encoding)) as table:
                rows = [table.header or [], *rows_of(table.batches(table.header or [0]))]
        if any(isinstance(cell, list) for cell in rows[-1]):
            raise ValueError(f"{name_of(source)} has lists in its cells: give each word a column")
        quoted = ('","'.join(text_of(cell).replace('"', '""') for cell in row) for row in rows)
        return cls(name_of(source), [f'"{line}"' for line in quoted], ",")

    def __str__(self) -> str:
        return self.name

    def dialect(self, lines: Iterable[str]) -> Dialect:
        head = [as_bytes(f"{line}\n") for line in islice(lines, HEAD_LINES)]
        return find_top(self.name, head, (0, 1), self.separator).dialect

    def rows(self, records: Iterable[Record]) -> list[Row]:
        """Those that are not blank, without empty fields at their ends."""
        rows = [Row(self.name, line, [cell.strip() for cell in cells]) for line, cells in records]
        for row in rows:
            while row.fields and not row.fields[-1]:
                row.fields.pop()
        return [row for row in rows if row.fields]


def _without_comments(rows: list[Row], doubtful: Collection[int]) -> list[Row]:
    """A row that starts like ``#word`` is data if it has the shape of the other rows."""
    shapes = [(len(row.fields), any(map(_NUMBER.fullmatch, row.fields))) for row in rows]
    plain = [shape for row, shape in zip(rows, shapes, strict=True) if row.line not in doubtful]
    usual = {*plain[1:], Counter(shapes[::-1]).most_common(1)[0][0]}
    kept: list[Row] = []
    for row, shape in zip(rows, shapes, strict=True):
        if row.line not in doubtful or shape in usual:
            kept.append(row)
        elif kept:
            warn(f"{row.path}, line {row.line} is taken for a comment")
    return kept


def read_rows(path: Text) -> list[Row]:
    """A row on each line that is not a ``#`` comment."""
    numbered = enumerate(path.lines, 1)
    lines = {index: line for index, line in numbered if line.strip() and not _COMMENT.match(line)}
    doubtful = {index for index, line in lines.items() if _HASHTAG.match(line)}
    plain = [line for index, line in lines.items() if index not in doubtful and line[0] != ":"]
    dialect, spaced = path.dialect(plain or lines.values()), Dialect(path.name, " ")

    def record(index: int, line: str) -> Record:
        own = spaced if dialect.separator == "\t" not in line else dialect  # Some files mix them.
        return own.records(own.standard(as_bytes(line)), index, is_lenient=index in doubtful)[0][0]

    rows = path.rows(record(*each) for each in lines.items())
    if not rows:
        raise ValueError(f"{path} holds no data")
    return _without_comments(rows, doubtful) if doubtful else rows


def split_header(
    rows: Sequence[Row], is_header: Callable[[Row], bool]
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one near the top, and the rows of data.

    Titles are dropped: any row above a header, or else the first rows while they have one field.
    """
    for index, row in enumerate(rows[:10]):
        if is_header(row):
            below = [later for later in rows[index + 1 :] if later.fields != row.fields]
            drop_row_numbers(below, len(row.fields))  # R has no name for them.
            return row, below
    titles = takewhile(lambda row: len(row.fields) == 1 and row.fields[0][0] != ":", rows[:-1])
    return None, list(rows[len(list(titles)) :])


def drop_row_numbers(rows: Sequence[Row], fields_needed: int) -> None:
    """Remove a first column that only counts the rows."""
    first = [row.fields[0] for row in rows]
    counting = any(first == [str(n) for n in range(start, start + len(rows))] for start in (0, 1))
    if counting and all(len(row.fields) > fields_needed for row in rows):
        for row in rows:
            del row.fields[0]


def pick(row: Row, columns: Sequence[int]) -> list[str]:
    if max(columns) >= len(row.fields) or not all(row.fields[column] for column in columns):
        row.refuse("a field is missing")
    return [row.fields[column] for column in columns]
