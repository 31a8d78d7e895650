"""Files that list items: their tags, those in stock, or a session on each row."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice
from typing import Any

import numpy as np

from zipfvec._types import Key, Location
from zipfvec._warnings import warn
from zipfvec.corpus.ids import NULLS, Ids, parts_of, spelt, text_of
from zipfvec.corpus.prepared import note_of
from zipfvec.io.batches import rows_of
from zipfvec.io.columns import TABLE_ENDINGS, Delimited, Layout, Table, open_table
from zipfvec.io.delimited import LONE
from zipfvec.io.headers import Name, is_note, matches, places_of, stem_of
from zipfvec.io.paths import ending_of, stamp_of


def _keys(rows: Iterable[Any], known: Container[str] = ()) -> list[list[Key]]:
    """As an event log would give them, and without the empty cells."""
    cells = chain(*(rows := list(rows)))
    kept = (
        None if isinstance(c, str) and c.strip() in NULLS and c not in known else c for c in cells
    )
    (ids := Ids()).add(*spelt(np.fromiter(kept, object)))
    numbers, keys = iter(ids.finish().tolist()), ids.keys()
    return [[keys[n] for n in islice(numbers, len(row)) if keys[n] != ""] for row in rows]


def _rows(table: Table, names: Sequence[Name], known: Container[str]) -> list[list[Any]]:
    if isinstance(table, Delimited) and (not table.header or table.header[0].strip() in known):
        item, *tags = (int(name) if str(name).isdecimal() else None for name in names)
        rest = (
            slice(tags[0], tags[0] + 1)
            if tags and tags[0] is not None
            else slice((item or 0) + 1, None)
        )
        return [[row[item or 0], *row[rest]] for _, row in table.records() if row[item or 0 :]]
    header = table.header or []
    only = [place for place, name in enumerate(header) if name != ""][: 2 * (len(names) == 1)]
    column = next(
        (n for n in (names[0], "item") if matches(n, header)), only[0] if len(only) == 1 else None
    )
    if column is None:
        places_of(f"{table.name}, for which --item-column is needed,", names[:1], header)
    return list(map(list, rows_of(table.batches([column or 0, *names[1:]]))))


def read_items(
    path: Location,
    names: Sequence[Name],
    layout: Layout,
    known: Container[str],
    needs_known: bool = True,
) -> dict[Key, list[Key]]:
    """Each item of the first column named, with the tags in the second.

    Without a header or places, a row is an item and then its tags.
    """
    with open_table(path, names, layout, known) as table:
        rows = _rows(table, names, known)
    if len(rows) == len(names) == 1 and len(rows[0]) > 2:
        raise ValueError(
            f"{table.name} has one row of several cells: put each item on its own line"
        )
    items, found = _keys((row[:1] for row in rows), known), dict[Key, list[Key]]()
    tags = _keys([part for cell in row[1:] for part in parts_of(cell)] for row in rows)
    for own, row, listed in zip(items, rows, tags, strict=True):
        if own and (row[1:] or str(own[0]) in known or len(names) == 1):  # Else it is a title.
            found.setdefault(own[0], []).extend(listed)
    if not any(str(item) in known for item in found):
        fault = f"{table.name} names no known item" + ": see --item-column" * bool(found)
        if needs_known:
            raise ValueError(fault)
        if found and len(names) == 1:
            warn(fault)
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
        stems = [stem_of(cell) for cell in first] if table.header else []
        numbered = [
            at for at, stem in enumerate(stems) if stem is not None and stems.count(stem) > 1
        ]
        is_even = {*map(len, rows)} == {len(first)} != {1} and table.dialect.separator != " "
        is_log = (table.header or (is_even and not are_baskets)) and not numbered
        if is_log and not (layout.separator or first[0] in known):
            raise ValueError(
                f"{table.name} looks like an event log: {advice}. If each row lists a session's "
                "items, with no header, give --separator"
            )
        records = (cells for _, cells in table.records(table.first + 1 if numbered else 1))
        if numbered:
            return iter(_keys(([c[at] for at in numbered if at < len(c)] for c in records), known))
        lists = _keys(dropwhile(lambda cells: is_note("".join(cells)), records), known)
    is_titled = are_baskets and [len(each) for each in lists[:2]] == [1, 0]
    return iter(lists[2 * is_titled :])


def sessions_in(cells: Iterable[Any], known: Container[str] = ()) -> list[list[Key]]:
    """Of a column that lists each session's items. Spaces part them only if nothing else does."""
    lists = list(map(parts_of, cells := list(cells)))
    is_spaced = all(own == [cell] for own, cell in zip(lists, cells, strict=True))
    return _keys((text_of(cell).split() for cell in cells) if is_spaced else lists, known)
