"""Where a table begins in a text, what separates its cells, and which columns a user means."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

from zipfvec._suggestions import suggestion
from zipfvec.io.delimited import LONE, Dialect, Record

Name: TypeAlias = str | int
"""A column's name, or its place where no column has that name."""

HEAD_LINES = 230
_SEPARATORS = ("\t", "::", ";", ",", "|", " ")
_NOTE = re.compile(rb'"?(sep=|[#%]+( |$))')
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/TZ +-]*")
_DECIMAL_COMMA = re.compile(r"[^,]* -?\d+,\d+")
_USUAL_NAME = re.compile(
    r"(\w+[ _])?(id|name|title|text|body|label|tags?|date|time|timestamp|source|target"
    r"|(user|customer|visitor|session|order|item|product|movie|sku)[ _]?(id|name|no|\d+|\(s\))?)"
)


def _folded(name: object) -> str:
    return " ".join(str(name).lower().split())


def is_note(line: str) -> bool:
    return bool(_NOTE.match(line.encode()))


def words_among(names: Sequence[Name]) -> list[Name]:
    """Those that are no places. A number such as 2024 is a name."""
    return [name for name in names if not str(name).isdecimal() or int(name) > 999]


def has_usual_name(cells: Sequence[str]) -> bool:
    return any(_USUAL_NAME.fullmatch(_folded(cell[:80])) for cell in cells)


def matches(wanted: Name, header: Sequence[Any]) -> list[int]:
    exact = [place for place, name in enumerate(header) if name == wanted]
    found = exact or [at for at, name in enumerate(header) if _folded(name) == _folded(wanted)]
    return found or ([int(wanted)] if str(wanted).isdecimal() and int(wanted) < len(header) else [])


def places_of(table: str, names: Sequence[Name], header: Sequence[Any]) -> list[int]:
    found = [matches(name, header) for name in names]
    for name, places in zip(names, found, strict=True):
        if not places:
            own = ", ".join(f"{each!r:.40}" for each in header[:40] if each != "") or "none"
            hint = suggestion(name, header)
            raise ValueError(f"{table} has no column {name!r}: its columns are {own}{hint}")
        if len(places) > 1:
            raise ValueError(f"{table} has {len(places)} columns named {name!r}: rename one")
    return [places[0] for places in found]


def stem_of(cell: str) -> str | None:
    """What stands before the number that it ends in, as in V1."""
    stem = cell.rstrip("0123456789")
    return _folded(stem) if stem != cell else None


def _is_header(rows: Sequence[Record]) -> bool:
    """Whether the first has usual or numbered names, or words above all columns of ids."""

    def digits(cell: str) -> int:
        return 2 if _NUMBER.fullmatch(cell) else " " not in cell and any(map(str.isdigit, cell))

    others = (row for n, (_, row) in enumerate(rows[:30]) if n == 0 or row != rows[0][1])
    cells = zip_longest(*([_folded(cell[:80]) for cell in row] for row in others), fillvalue="")
    columns = [(name, list(filter(None, below))) for name, *below in cells if name]
    names, has_index = [name for name, _ in columns], bool(rows) and rows[0][1][0] == ""
    is_counted = [name[len(name.rstrip("0123456789")) :] for name in names[:2]]
    if len(stems := {*map(stem_of, names)}) == 1 and is_counted in (
        ["0", "1"],
        ["1", "2"],
        ["0"] * has_index,
    ):
        is_pandas = (
            names[0] == "0"
            and (has_index or len(names) > 2)
            and len({len(r) for _, r in rows}) == 1
        )
        return is_pandas or any(b and stems.isdisjoint(map(stem_of, b)) for _, b in columns)
    if any(digits(name) == 2 or name in below for name, below in columns):
        return False
    least = [(digits(name), min(map(digits, below), default=0)) for name, below in columns]
    is_worded = {own < below for own, below in least if below} == {True}
    return is_worded or 2 * sum(has_usual_name([name]) for name in names) > len(names)


class Top(NamedTuple):
    dialect: Dialect
    rows: list[Record]
    """From the header or the first row of data on, without blank lines."""
    has_header: bool


def _top(dialect: Dialect, head: list[bytes], words: list[Name], usual: str | None) -> Top:
    """A title has another shape than the table, or a blank line and a header follow it."""
    found, _ = dialect.records(dialect.standard(b"".join(head)), 1, len(head) < HEAD_LINES, True)
    rows = [(line, cells) for line, cells in found if len(cells) > 1 or "".join(cells).strip()]
    named = [at for at, row in enumerate(rows) if words and all(matches(w, row[1]) for w in words)]
    notes = {number for number, line in enumerate(head, 1) if _NOTE.match(line)}
    widths = Counter(len(cells) for line, cells in rows[::-1] if cells[1:] and line not in notes)
    width = max(widths, key=widths.__getitem__, default=1)

    def is_row(line: int, cells: list[str]) -> bool:
        lacks_row_names = len(cells) == width - 1 > 1 and dialect.separator in "\t "
        is_full = all(cells[1:2]) or (not named and any(cells[1:]))
        has_numbers = len(cells) > 1 and not named and any(map(_NUMBER.fullmatch, cells))
        is_even = len(cells) == width or lacks_row_names
        return ((is_even and is_full) or has_numbers) and line not in notes

    def is_later_header(at: int) -> bool:
        (line, cells), above = rows[at], rows[first][1]
        is_apart = not head[line - 2].strip() and not any(map(_NUMBER.fullmatch, cells))
        is_wider = len(above) < len(cells) and (dialect.separator == usual or first not in named)
        below = {len(row) for _, row in rows[at + 1 : at + 6]}
        is_even = first not in named or (below == {len(cells)} and len(cells) > 1)
        is_other = cells != above and all(cells[1:2]) and (is_apart or is_wider) and is_even
        return is_other and (at in named if named else _is_header(rows[at:]))

    first = next((at for at, row in enumerate(rows) if at in named or is_row(*row)), 0)
    last = len(rows) if named and first not in named else min(first + 5, len(rows))
    start = next(filter(is_later_header, range(first + 1, last)), first)
    return Top(dialect, rows[start:], start in named or _is_header(rows[start:]))


def find_top(
    table: str,
    head: list[bytes],
    names: Sequence[Name],
    separator: str | None,
    usual: str | None = None,
    known: Container[str] = (),
) -> Top:
    """Reads the head under each separator, and takes the reading that is most like a table.

    ``usual`` is the one that the file's ending promises, and ``known`` has likely first cells.
    """
    words = words_among(names)

    def merit(top: Top) -> tuple[float, ...]:
        mark, (start, first) = top.dialect.separator, (top.rows or [(0, [""])])[0]
        rows = [cells for _, cells in top.rows] or [first]
        evenness = max(Counter(map(len, rows)).values()) / len(rows)
        wide = sum(len(row) > 1 and not _DECIMAL_COMMA.fullmatch(mark.join(row)) for row in rows)
        is_common = 3 * wide > len(rows) or (wide > 0 and mark == usual and len(names) > 1)
        found = sum(bool(matches(name, first if words else max(rows, key=len))) for name in names)
        is_late = sum(not _NOTE.match(line) for line in head[:start]) > 6
        is_in_text = mark == " " and words and (is_late or re.search(rb"[,;|\t]", head[start - 1]))
        needs_evenness = (words and is_late) or (mark == " " and (words or usual))
        return (
            bool(known) or not (is_in_text or (needs_evenness and evenness < 0.5)),
            found == len(names) and bool(words),
            sum(row[0].strip() in known for row in rows),
            found,
            is_common and mark != " " and (len(first) > 1 or not words),
            mark == (" " if len(names) > 1 else LONE),
            evenness,
            -start,
            mark == "\t",
            len(first),
        )

    separator = "\t" if separator in ("\\t", "tab") else separator
    if separator is not None and not re.fullmatch(r'[^"\r\n]+', separator):
        raise ValueError(f"{separator!r} cannot separate cells")
    marks = [separator] if separator else [s for s in _SEPARATORS if s.encode() in b"".join(head)]
    marks += [LONE] * (not separator)
    return max((_top(Dialect(table, mark), head, words, usual) for mark in marks), key=merit)
