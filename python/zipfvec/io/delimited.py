"""The header and records of CSV and TSV files, as spreadsheets and programs save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

MOST_CHARACTERS_IN_CELL = 1 << 26
HEAD_LINES = 200
LONE = "\uffff"
"""The separator of a table with one column, whose cells need no quotes for a comma."""
_SEPARATORS = ("\t", ",", ";", "|")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")

Record: TypeAlias = tuple[int, list[str]]
"""The number of its first line, and its cells."""


def _reader(
    lines: Iterable[str], separator: str, spaced: bool, strict: bool
) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS_IN_CELL))
    return csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=strict)


def _are_rows(lines: list[str], width: int) -> bool:
    """Whether the lines of one quoted TSV record are whole rows, with a stray quote in two."""
    is_evident = width > 2 or len(lines) > 2 or all(line[0].isdigit() for line in lines)
    return is_evident and all(line.count("\t") + 1 == width for line in lines)


def records(
    lines: Iterable[str], separator: str, name: str, first: int = 1, spaced: bool = True
) -> Iterator[Record]:
    """Many TSV files know no quoting, so in those a quote that closes no cell is only text."""
    remaining, returned, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(remaining, ""):
            taken.append(line)
            yield line

    number = first
    while True:
        try:
            for cells in _reader(feed(), separator, spaced, strict=True):
                if len(taken) > 1 and separator == "\t" and _are_rows(taken, len(cells)):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if separator not in ("\t", LONE):
                raise ValueError(
                    f"{name}, line {number}: a quoted cell does not end as it should ({error}); "
                    "within one, a quote is written twice"
                ) from error
        yield number, taken[0].rstrip("\r\n").split(separator)
        number += 1
        returned.extendleft(reversed(taken[1:]))
        taken.clear()


@dataclass
class Line:
    """A line near the top of a file, read as a row."""

    head: list[str]
    index: int
    separator: str

    def __post_init__(self) -> None:
        self.cells = next(_reader(self.head[self.index :], self.separator, True, strict=False))

    def below(self) -> list[list[str]]:
        rows = _reader(self.head[self.index :], self.separator, True, strict=False)
        return [row for row in islice(rows, 1, 30) if any(row)]

    @property
    def is_full(self) -> bool:
        """A spreadsheet pads a title with empty cells. pandas leaves only the first one empty."""
        return any(self.cells) and all(self.cells[1:2])

    @property
    def shapes_table(self) -> bool:
        widths = [len(row) for row in self.below()]
        has_row_names = set(widths) == {len(self.cells) + 1} and self.separator == "\t"
        return has_row_names or 2 * widths.count(len(self.cells)) >= len(widths)

    @property
    def is_set_apart(self) -> bool:
        """Whether it is a row of words that begins a block, as a header under a title does."""
        before, _, after = ["start", *self.head, "end"][self.index : self.index + 3]
        is_words = all(self.cells[1:]) and not any(map(_NUMBER.fullmatch, self.cells))
        return is_words and not before.strip() and bool(after.strip())


def _readings(head: list[str], index: int) -> list[Line]:
    """Under each separator that it has, the widest first."""
    lines = [Line(head, index, each) for each in _SEPARATORS if each in head[index]]
    wide = sorted((each for each in lines if len(each.cells) > 1), key=lambda x: -len(x.cells))
    return wide or [Line(head, index, LONE)]


def _is_title(line: Line, later: Line, usual_separator: str) -> bool:
    """Whether the table's header is the ``later`` of two rows that both name the columns."""
    is_wider = len(later.cells) > len(line.cells) and later.separator == usual_separator
    is_even = {len(row) for row in later.below()} == {len(later.cells)}
    return later.separator != LONE and is_even and (is_wider or later.is_set_apart)


def find_header(
    head: list[str], has_names: Callable[[list[str]], bool], usual_separator: str
) -> Line | None:
    """The first row that has the table's shape, whether or not it has the names.

    Rows above it are titles: they have another shape, begin with ``#``, or end at a blank line.
    """
    filled = [_readings(head, index) for index, text in enumerate(head) if text.strip()]
    shaped = [each for row in filled for each in row if each.is_full and each.cells[0][:1] != "#"]
    named = (each for row in filled for each in row if has_names(each.cells))
    header = next(named, None)
    if header is None:
        wide = (each for each in shaped if each.separator != LONE and each.shapes_table)
        return next(wide, shaped[0] if shaped else None)
    later = next((each for each in named if header.index < each.index < header.index + 5), None)
    if later and later.cells != header.cells and _is_title(header, later, usual_separator):
        return later
    widths = {(each.separator, len(each.cells)) for each in _readings(head, header.index)}
    for above in shaped:
        is_alike = (above.separator, len(above.cells)) in widths and not header.is_set_apart
        if above.index < header.index and (is_alike or not header.shapes_table):
            return above
    return header
