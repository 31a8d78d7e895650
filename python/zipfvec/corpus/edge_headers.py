"""Whether a text's first row is a header, or already an edge."""

import re
from collections.abc import Container, Sequence
from itertools import chain
from typing import Any

import numpy as np

from zipfvec.corpus.amounts import numbers_in
from zipfvec.corpus.edge_columns import Wanted, ends_in
from zipfvec.corpus.ids import NULLS
from zipfvec.io.columns import Delimited
from zipfvec.io.headers import matches, stem_of, words_among

_NAME = re.compile(r"[^\W\d][\w .-]*")
_COUNTED = re.compile(r".*[1aA]")
_KINDS = re.compile(r"(?i)node|vertex|protein|gene|user|person|item|name|word|page|entity|^id|^v1")


def names_roles(cells: Sequence[str], wanted: Wanted) -> bool:
    asked = (words_among(each.names) for each in (wanted, wanted.earlier) if each)
    return bool(ends_in(cells) or any(own and all(matches(w, cells) for w in own) for own in asked))


def _are_numbers(cells: Sequence[str]) -> bool:
    return bool(cells) and bool(np.isfinite(numbers_in(cells)).all())


def _is_header(table: Delimited, wanted: Wanted, known: Container[str]) -> bool:
    first, *below = [cells for _, cells in table.top.rows[:30]]
    below = [row for row in below if row != first]
    columns = [[row[at] for row in below if row[at:]] for at in range(len(first))]
    if first[0] == "" or (first == ["0", "1", "2"] and table.dialect.separator == ","):
        return bool(table.header) or _are_numbers(columns[0])  # As pandas and R write them.
    ends = ends_in(first)
    are_names = all(_NAME.fullmatch(cell.strip()) and cell not in NULLS for cell in first)
    stems = [{*map(stem_of, [first[at], *columns[at]])} for at in range(min(len(first), 2))]
    if (
        any(_are_numbers([cell]) for cell in first)
        or all(len(own) == 1 and None not in own for own in stems)
        or all(first[at] in known for at in ends or range(len(stems)))
        or (ends and {first[at] for at in ends} <= {*chain(*below)})
    ):
        return False
    if are_names and {*first}.isdisjoint(chain(*below)) and any(map(_are_numbers, columns[2:])):
        return True
    if ends and _COUNTED.fullmatch(first[ends[0]]) and not _KINDS.search(first[ends[0]]):
        return _are_numbers(columns[ends[0]])  # BRCA1 and BRCA2 are nodes.
    return bool(table.header) or names_roles(first, wanted)


def settle_header(
    table: Delimited, wanted: Wanted, known: Container[str], is_declared: bool
) -> list[Any]:
    """Overrules the table's own guess. Without a header, the columns' names are their places.

    ``known`` has a model's nodes.
    """
    first, *below = [cells for _, cells in table.top.rows[:30]]
    is_header = words_among(wanted.names) or _is_header(table, wanted, known)
    table.header = first if is_header and not is_declared else None
    if table.header:
        return table.aligned_header
    widths = {len(row) for row in (first, *below)}
    are_cut = table.dialect.separator == " " and table.has_title and not first[0][-1:].isdigit()
    if (are_cut or (len(widths) > 1 and max(widths) > 3)) and not is_declared:
        raise ValueError(
            f"the rows of {table.name} differ in length: give each edge a row of its own, and "
            "put a tab or a comma between names that have spaces"
        )
    return list(range(max(widths)))
