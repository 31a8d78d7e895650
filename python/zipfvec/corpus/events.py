"""An event log as sessions: its rows grouped by one column, and ordered by another."""

from __future__ import annotations

import math
import warnings
from array import array
from collections.abc import Iterator
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any

import numpy as np

from zipfvec._types import Key
from zipfvec.corpus.tokenizer import is_missing
from zipfvec.io.columns import read_columns


def _key(cell: Any) -> Key | None:
    """pandas turns a column of whole numbers into floats if it has a gap."""
    if is_missing(cell):
        return None
    if isinstance(cell, (int, np.integer)) or (isinstance(cell, float) and cell.is_integer()):
        return int(cell)
    return str(cell).strip() or None


@lru_cache(1 << 12)
def _moment(cell: Any, time_format: str | None) -> float:
    text = str(cell).strip()
    if not isinstance(cell, datetime):
        try:
            if time_format is None and math.isfinite(number := float(text)):
                return number
        except ValueError:
            pass
        iso = text.removesuffix(" UTC").replace("Z", "+00:00")
        cell = datetime.strptime(text, time_format) if time_format else datetime.fromisoformat(iso)
    return cell.replace(tzinfo=cell.tzinfo or timezone.utc).timestamp()


def sessions(
    source: Any,
    column: str,
    group_by: str,
    order_by: str | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
) -> Iterator[list[Key]]:
    """Groups come in the order of their first rows. Ties within one keep the rows' order."""
    names = [column, group_by, *([order_by] if order_by is not None else [])]
    items, groups = dict[Key, int](), dict[Key, int]()
    item_of, group_of, moments, incomplete = array("i"), array("i"), array("d"), 0
    for row, cells in enumerate(read_columns(source, names, encoding), 1):
        item, group, *order = map(_key, cells)
        if item is None or group is None or None in order:
            incomplete += 1
            continue
        try:
            moments.append(_moment(cells[2], time_format) if order else 0)
        except (TypeError, ValueError):
            expected = f"like {time_format!r}" if time_format else "a number or an ISO date"
            raise ValueError(
                f"row {row}: {order_by} {cells[2]!r:.60} is not {expected}: give its layout as "
                "time_format or --time-format, such as '%d/%m/%Y %H:%M'"
            ) from None
        item_of.append(items.setdefault(item, len(items)))
        group_of.append(groups.setdefault(group, len(groups)))
    if incomplete:
        warnings.warn(
            f"{incomplete:,} rows are left out, for an empty {' or '.join(names)}", stacklevel=1
        )
    ordered = np.asarray(item_of)[np.lexsort((moments, group_of))]
    keys, first = np.fromiter(items, object, len(items)), 0
    for end in np.bincount(group_of).cumsum().tolist() if groups else ():
        yield keys[ordered[first:end]].tolist()
        first = end
