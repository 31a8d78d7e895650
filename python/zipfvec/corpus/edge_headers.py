"""Whether a text's first row is a header, or already an edge."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from zipfvec.corpus.amounts import numbers_in
from zipfvec.corpus.edge_columns import Wanted, ends_in
from zipfvec.corpus.ids import NULLS
from zipfvec.io.columns import Delimited
from zipfvec.io.headers import matches, stem_of, words_among

_NAME = re.compile(r"[^\W\d][\w .-]*")


def names_roles(cells: Sequence[str], wanted: Wanted) -> bool:
    asked = (words_among(each.names) for each in (wanted, wanted.earlier) if each)
    return bool(ends_in(cells) or any(own and all(matches(w, cells) for w in own) for own in asked))


def _is_edge(first: list[str], below: list[list[str]]) -> bool:
    """Its nodes come again, or are numbered like those below."""
    stems = [{stem_of(row[at]) for row in (first, *below) if row[at:]} for at in range(2)]
    is_like_ids = bool(below) and all(len(own) == 1 and None not in own for own in stems)
    ends = [first[at] for at in ends_in(first)]
    return is_like_ids or (bool(ends) and {*ends} <= {*chain(*below)})


def _tops_numbers(first: list[str], below: list[list[str]]) -> bool:
    """It has only names, and one of them stands above a column of numbers."""
    columns = [[row[at] for row in below if row[at:]] for at in range(2, len(first))]
    are_names = all(_NAME.fullmatch(cell.strip()) and cell not in NULLS for cell in first)
    is_new = {*first}.isdisjoint(chain(*below))
    return are_names and is_new and any(c and np.isfinite(numbers_in(c)).all() for c in columns)


def settle_header(table: Delimited, wanted: Wanted, is_declared: bool) -> list[Any]:
    """Overrules the table's own guess. Without a header, the columns' names are their places."""
    first, *below = [cells for _, cells in table.top.rows[:30]]
    below = [row for row in below if row != first]
    is_header = table.header or names_roles(first, wanted) or _tops_numbers(first, below)
    is_asked = bool(words_among(wanted.names))
    is_edge = is_declared or not (is_asked or (is_header and not _is_edge(first, below)))
    table.header = None if is_edge else first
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
