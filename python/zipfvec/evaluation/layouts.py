"""Rows of fields, from the text files and spreadsheets that test sets come in."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NoReturn

from zipfvec._types import Location
from zipfvec._warnings import warn
from zipfvec.corpus.sentences import split
from zipfvec.io.reading import Text

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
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


def number(field: str) -> float | None:
    """The field as a number, whose decimal mark may be a comma."""
    return float(field.replace(",", ".")) if _NUMBER.fullmatch(field) else None


def separator_of(lines: Collection[str]) -> str | None:
    """The separator that most lines have, or None for spaces."""
    for separator in "\t|;,":
        # A comma between digits alone may be a decimal mark.
        pattern = re.compile(r"(?<!\d),|,(?!\d)" if separator == "," else re.escape(separator))
        if 2 * sum(bool(pattern.search(line)) for line in lines) > len(lines):
            return separator
    return None


def _fields(line: str, separator: str | None) -> list[str]:
    # Hand-made files mix tabs and spaces.
    if separator is None or (separator == "\t" and separator not in line):
        return [field.strip('"') if field[0] == field[-1] else field for field in split(line)]
    cells = next(csv.reader([f"{line}\n"], delimiter=separator, skipinitialspace=True))
    if cells[-1].endswith("\n"):
        raise csv.Error("a quote is not closed on its line")
    return [cell.strip() for cell in cells]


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


def read_rows(source: Location | Text) -> list[Row]:
    """The rows that are not blank or a ``#`` comment, without empty fields at their ends."""
    path = Text.of(source)
    numbered = enumerate(path.lines, 1)
    lines = {index: line for index, line in numbered if line.strip() and not _COMMENT.match(line)}
    doubtful = {index for index, line in lines.items() if _HASHTAG.match(line)}
    plain = [line for index, line in lines.items() if index not in doubtful and line[0] != ":"]
    separator = separator_of(plain or lines.values())
    rows = []
    for index, line in lines.items():
        try:
            fields = _fields(line, separator)
        except csv.Error as error:
            if index not in doubtful:
                raise ValueError(f"{path}, line {index}: {error}") from error
            fields = [line]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            rows.append(Row(path.name, index, fields))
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
            return row, [later for later in rows[index + 1 :] if later.fields != row.fields]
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
