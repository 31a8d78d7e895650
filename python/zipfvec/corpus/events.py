"""An event log as sessions: its rows grouped by one column, and ordered by another."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import arrow, compute
from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.corpus.ids import NULLS, Ids, spelt
from zipfvec.corpus.moments import Order
from zipfvec.corpus.numbered import Numbered, Timing
from zipfvec.corpus.vocabulary import index_of
from zipfvec.io.batches import Batch, Column, cells_of
from zipfvec.io.columns import Layout, read_columns
from zipfvec.io.headers import Name

_ARRAYS = (list, tuple, set, np.ndarray)
_PAUSE_BETWEEN_VISITS = 30 * 60e6
"""In microseconds. Among numbers without a unit, each is a visit of its own."""


def _first_of(column: Column, kinds: tuple[type, ...]) -> int | None:
    is_flat = not isinstance(column, np.ndarray) and not arrow.types.is_nested(column.type)
    cells = () if is_flat else cells_of(column)
    return next((row for row, cell in enumerate(cells) if isinstance(cell, kinds)), None)


def _with_one_item_a_row(batch: Batch) -> Batch:
    while _first_of(batch.columns[0], _ARRAYS) is not None:
        lists = [c if isinstance(c, _ARRAYS) else [c] for c in cells_of(batch.columns[0])]
        batch = batch.take(np.repeat(np.arange(len(lists)), list(map(len, lists))))
        batch.columns[0] = np.fromiter((item for each in lists for item in each), object)
    for column in batch.columns:
        if (row := _first_of(column, (*_ARRAYS, dict))) is not None:
            raise ValueError(
                f"{batch.place(row)}: a cell must hold one id, not {column[row]!s:.80}"
            )
    return batch


def _ordered(items: Array, groups: Array, count: int, order: Order, period: Any) -> Any:
    times, remainders, (after, until) = (
        np.asarray(order.times),
        np.asarray(order.remainders),
        period,
    )
    if period != (None, None) and len(items):
        rows = np.ones(len(items), bool) if after is None else order.are_later(after)
        rows &= True if until is None else ~order.are_later(until)
        items, groups, times, remainders = (
            c[rows] for c in (items, groups, times, order.all_remainders)
        )
    pause = _PAUSE_BETWEEN_VISITS / order.tick if order.tick else 0
    ids, visits = _core.order_sessions(items, groups, count, times, remainders, pause)
    if not len(times):
        return ids, None
    span = ((order.tick or 1) * float(time) for time in (times.min(), times.max()))
    return ids, Timing(list(filter(None, visits)) if order.tick or max(visits) > 1 else [], *span)


def sessions(
    source: Any,
    column: Name,
    group_by: Name,
    order_by: Name | None = None,
    time_format: str | None = None,
    layout: Layout = Layout(),
    periods: Sequence[tuple[Any, Any]] = ((None, None),),
) -> list[Numbered]:
    """Those of each period, which is after one moment and up to another.

    The groups are in the order of their first rows, and ties keep the rows' order. A group with
    no row in a period has an empty session there.
    """
    if order_by is None and any(period != (None, None) for period in periods):
        raise ValueError("a date needs the log's times: name their column with --order-by")
    names = [name for name in (column, group_by, order_by) if name is not None]
    shown = [f"column {name}" if str(name).isdecimal() else str(name) for name in names]
    items, groups, order = Ids(), Ids(), Order(shown[-1], time_format)
    left_out, spellings = 0, set[str]()
    for batch in map(_with_one_item_a_row, read_columns(source, names, layout)):
        cells, is_gap = list(map(spelt, batch.columns[:2])), np.zeros(len(batch.columns[0]), bool)
        for times in batch.columns[2:]:
            if _first_of(times, (timedelta,)) is not None:
                times = arrow.array(times, from_pandas=True)
            is_typed = not isinstance(times, np.ndarray) and arrow.types.is_primitive(times.type)
            cells.append((times, False) if is_typed else spelt(times))
        for texts, _ in cells:
            gaps = texts.is_null(nan_is_null=True)
            if not arrow.types.is_primitive(texts.type):
                gaps = compute.is_in(
                    texts, arrow.array(NULLS if batch.is_text else [""], texts.type)
                )
                spellings.update(cells_of(texts.filter(gaps).unique()))
            is_gap |= np.asarray(gaps)
        if is_gap.any():
            batch, left_out = batch.take(rows := np.flatnonzero(~is_gap)), left_out + is_gap.sum()
            cells = [(t.take(rows), n[rows] if np.ndim(n) else n) for t, n in cells]
        if not is_gap.all():
            items.add(*cells[0])
            groups.add(*cells[1])
            for times, _ in cells[2:]:
                order.add(times, batch)
    if left_out:
        empty, spelling = " or ".join(shown), ", ".join(sorted(spellings - {""}))
        also = spelling and f", or one spelt {spelling}"
        warn(f"{left_out:,} rows are left out, for an empty {empty}{also}")
    numbers = items.finish(), groups.finish(), len(groups.texts)
    found = [_ordered(*numbers, order, period) for period in periods]
    del order
    words, names_of_groups = index_of(items.keys()), groups.keys()
    return [Numbered(words, ids, groups=names_of_groups, timing=timing) for ids, timing in found]
