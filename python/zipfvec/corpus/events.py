"""An event log as sessions: its rows grouped by one column, and ordered by another."""

import numbers
import re
from array import array
from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from zipfvec._types import Key
from zipfvec._warnings import warn
from zipfvec.corpus.moments import moment
from zipfvec.io.columns import read_columns
from zipfvec.io.frames import is_missing

_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,30})(\.0+)?")


def key_of(cell: Any) -> Key | None:
    """pandas turns a column of whole numbers into floats if it has a gap."""
    if isinstance(cell, str):
        whole = _WHOLE_NUMBER.fullmatch(text := cell.strip())
        return whole[1] if whole else text or None
    if is_missing(cell):
        return None
    if isinstance(cell, (list, tuple, dict, set, np.ndarray)):
        raise ValueError(f"a cell must hold one id, not {cell!r:.60}")
    is_number = isinstance(cell, numbers.Number) and not isinstance(cell, (bool, np.timedelta64))
    number: Any = cell
    return int(number) if is_number and number % 1 == 0 else str(cell)


def respelt(key: Any, known: Container[Any]) -> Any:
    """7 and "7" are one id. This gives the one that is known, or else the key itself."""
    if key in known:
        return key
    text = str(key_of(key)) if isinstance(key, (str, numbers.Real)) else ""
    others = (text, int(text)) if _WHOLE_NUMBER.fullmatch(text) else ()
    return next((other for other in others if other in known), key)


class _Ids(dict[Any, int]):
    """Numbers the ids in the order that they come. A cell without one has -1."""

    def __init__(self) -> None:
        self.numbers: dict[Key, int] = {}

    def __missing__(self, cell: Any) -> int:
        if (key := key_of(cell)) is None:
            return -1
        return self.setdefault(
            cell, self.numbers.setdefault(respelt(key, self.numbers), len(self.numbers))
        )


def sessions(
    source: Any,
    column: str,
    group_by: str,
    order_by: str | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
) -> Iterator[tuple[Key, list[Key]]]:
    """Each group and its items, in the order of their first rows. Ties keep the rows' order."""
    names = [column, group_by, *([order_by] if order_by is not None else [])]
    items, groups, kinds, incomplete = _Ids(), _Ids(), set[bool](), 0
    item_of, group_of, moments, remainders = array("i"), array("i"), array("d"), array("d")
    for where, row, (*ids, when) in read_columns(
        source, [*names, group_by][:3], encoding, nulls=True
    ):
        try:
            item, group = items[ids[0]], groups[ids[1]]
        except (TypeError, ValueError):
            raise ValueError(f"{where} {row}: a cell must hold one id, not {ids!r:.80}") from None
        if item < 0 or group < 0 or (not when.strip() if type(when) is str else is_missing(when)):
            incomplete += 1
            continue
        item_of.append(item)
        group_of.append(group)
        if order_by is None:
            continue
        try:
            is_time, rounded, remainder = moment(when, time_format)
        except (ArithmeticError, TypeError, ValueError):
            expected = f"like {time_format!r}" if time_format else "a number or an ISO date"
            raise ValueError(
                f"{where} {row}: {order_by} {when!r:.60} is not {expected}: give its layout as "
                "time_format or --time-format, such as '%d/%m/%Y %H:%M'"
            ) from None
        kinds.add(is_time)
        if len(kinds) > 1:
            raise ValueError(f"{where} {row}: {order_by} has both numbers and times: {when!r:.60}")
        moments.append(rounded)
        remainders.append(remainder)
    if incomplete:
        warn(f"{incomplete:,} rows are left out, for an empty {' or '.join(names)}")
    order = np.lexsort((remainders, moments, group_of) if moments else (group_of,))
    ordered, keys, first = np.asarray(item_of)[order], np.fromiter(items.numbers, object), 0
    ends = np.bincount(group_of, minlength=len(groups.numbers)).cumsum().tolist() if item_of else []
    for name, end in zip(groups.numbers, ends, strict=False):
        if end > first:
            yield name, keys[ordered[first:end]].tolist()
        first = end
