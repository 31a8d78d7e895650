"""The records of CSV and TSV files, as spreadsheets and programs save them."""

from __future__ import annotations

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import TypeAlias

SEPARATORS = "\t;,|"
MOST_CHARACTERS_IN_CELL = 1 << 26

Record: TypeAlias = tuple[int, list[str]]
"""The number of its first line, and its cells."""


def _rows(lines: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS_IN_CELL))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def records(lines: Iterable[str], separator: str, name: str) -> Iterator[Record]:
    """Many TSV files know no quoting, so in those a quote that closes no cell is only text."""
    remaining, returned, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(remaining, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in _rows(feed(), separator, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if separator != "\t":
                raise ValueError(
                    f"{name}, line {number}: a quoted cell does not end as it should ({error}); "
                    "within one, a quote is written twice"
                ) from error
            yield number, taken[0].rstrip("\n").split(separator)
            number += 1
            returned.extendleft(reversed(taken[1:]))
            taken.clear()


def sample(head: list[str], separator: str) -> list[list[str]]:
    """The rows with any content among a file's first lines, read leniently."""
    rows = _rows(head, separator, strict=False)
    try:
        return [row for row in rows if any(map(str.strip, row))]
    except csv.Error:
        return []


def layout(head: list[str]) -> tuple[str, int]:
    """The separator under which most rows are equally wide, and that width."""

    def agreement(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in sample(head, separator) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 1))

    separator = max(SEPARATORS, key=lambda each: agreement(each)[0])
    return separator, agreement(separator)[1]
