"""Files that list items: their tags, those in stock, or a session on each row."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from zipfvec._types import Key, Location
from zipfvec.corpus.ids import NULLS, Ids, spelt, text_of
from zipfvec.corpus.prepared import note_of
from zipfvec.io.batches import rows_of
from zipfvec.io.columns import TABLE_ENDINGS, Delimited, Layout, open_table
from zipfvec.io.delimited import LONE
from zipfvec.io.headers import Name, matches, stem_of
from zipfvec.io.paths import ending_of, stamp_of

_WRITTEN_LIST = re.compile(r"(?s)\[(.*)\]|\{(.*)\}|c?\((\s*['\"].*)\)")
_LISTED = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(\d+(?=[\d\s]*$)|[^,\s][^,]*)""")


def _parts(cell: Any) -> list[Any]:
    """Of a list, of one as Python, R or a database writes it, or between ``|``, ``,`` or ``;``."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    if not (written := _WRITTEN_LIST.fullmatch(cell.strip())):
        return re.split("[|,;]", cell)
    found = _LISTED.findall(written[written.lastindex or 0])
    return [plain or re.sub(r"\\(['\"\\])", r"\1", quoted[1:-1]) for quoted, plain in found]


def _keys(rows: Iterable[Any], known: Container[str] = ()) -> list[list[Key]]:
    """As an event log would give them, and without the empty cells."""
    cells = chain(*(rows := list(rows)))
    kept = (
        None if isinstance(c, str) and c.strip() in NULLS and c not in known else c for c in cells
    )
    (ids := Ids()).add(*spelt(np.fromiter(kept, object)))
    numbers, keys = iter(ids.finish().tolist()), ids.keys()
    return [[keys[n] for n in islice(numbers, len(row)) if keys[n] != ""] for row in rows]


def read_items(
    path: Location, names: Sequence[Name], layout: Layout, known: Container[str]
) -> dict[Key, list[Key]]:
    """Each item of the first column named, with the tags in the second.

    Without a header, a row is an item and then its tags.
    """
    with open_table(path, names, layout, known) as table:
        if isinstance(table, Delimited) and (not table.header or table.header[0].strip() in known):
            rows = [cells for _, cells in table.records() if cells]
            if names[1:] and str(names[1]).isdecimal():
                rows = [[row[0], *row[int(names[1]) :][:1]] for row in rows]
        else:
            header = table.header or []
            if len(header) == 1 or (not matches(names[0], header) and matches("item", header)):
                names = [0 if len(header) == 1 else "item", *names[1:]]
            rows = list(map(list, rows_of(table.batches(names))))
    items, found = _keys((row[:1] for row in rows), known), dict[Key, list[Key]]()
    tags = _keys([part for cell in row[1:] for part in _parts(cell)] for row in rows)
    for own, row, listed in zip(items, rows, tags, strict=True):
        if own and (row[1:] or str(own[0]) in known):  # Else it is a title.
            found.setdefault(own[0], []).extend(listed)
    if not any(str(item) in known for item in found):
        raise ValueError(
            f"{table.name} names no known item, in its first column or under {names[0]!r}"
        )
    return found


def is_listing(path: Location, layout: Layout) -> bool:
    """Whether more than spaces part a file's items. A pipe cannot be tried, so it is one."""
    if layout.separator or ending_of(path) in TABLE_ENDINGS or stamp_of(path) is None:
        return True
    with suppress(ValueError), open_table(path, (0, 1), layout) as table:
        is_spaced = isinstance(table, Delimited) and table.dialect.separator in (" ", LONE)
        return not (is_spaced or note_of(path))
    return False


def read_sessions(
    path: Location, layout: Layout, known: Container[str], are_baskets: bool = False
) -> Iterator[list[Key]]:
    """One for each row. A table that looks like an event log is refused."""
    with open_table(path, (0, 1), layout, known) as table:
        advice = "name its columns with --column and --group-by"
        if not isinstance(table, Delimited):
            raise ValueError(f"{table.name} is a table: {advice}")
        first, *rows = [cells for _, cells in table.top.rows] or [[""]]
        is_numbered = bool(table.header and stem_of(first))
        is_even = {*map(len, rows)} == {len(first)} != {1} and table.dialect.separator != " "
        is_log = (table.header or (is_even and not are_baskets)) and not is_numbered
        if is_log and not (layout.separator or first[0] in known):
            raise ValueError(
                f"{table.name} looks like an event log: {advice}. If each row lists a session's "
                "items, give --separator"
            )
        has_index = is_numbered and not first[0]
        records = table.records(table.first + 1 if is_numbered else 1)
        return iter(_keys((cells[has_index:] for _, cells in records), known))


def sessions_in(cells: Iterable[Any], known: Container[str] = ()) -> list[list[Key]]:
    """Of a column that lists each session's items. Spaces part them only if nothing else does."""
    lists = list(map(_parts, cells := list(cells)))
    is_spaced = all(own == [cell] for own, cell in zip(lists, cells, strict=True))
    return _keys((text_of(cell).split() for cell in cells) if is_spaced else lists, known)
