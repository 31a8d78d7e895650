"""The exact order of a cell that holds a time or a number."""

import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

import numpy as np

_FRACTION = re.compile(r"(?<=:\d\d)[.,](\d+)")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def _nanoseconds(cell: Any) -> int:
    if isinstance(cell, (np.datetime64, np.timedelta64)):
        unit = np.datetime_data(cell.dtype)[0]
        if unit not in _NANOSECONDS:
            return _nanoseconds(cell.astype(f"{cell.dtype.kind}8[s]"))
        return int(cell.astype(np.int64)) * _NANOSECONDS[unit]
    if isinstance(cell, time):
        cell = datetime.combine(_EPOCH, cell)
    elif not isinstance(cell, (datetime, timedelta)):
        cell = datetime.combine(cell, time())
    if isinstance(cell, datetime):
        cell = cell.replace(tzinfo=cell.tzinfo or timezone.utc) - _EPOCH
    microseconds = (cell.days * 86_400 + cell.seconds) * 10**6 + cell.microseconds
    return 1000 * microseconds + getattr(cell, "nanoseconds", 0)  # pandas has those.


def _parsed(text: str, layout: str | None) -> int:
    """Python reads only six digits of a second's fraction, so it is read here."""
    fraction = _FRACTION.search(text)
    digits = int(fraction[1][:9].ljust(9, "0")) if fraction else 0
    if layout:
        parsed = datetime.strptime(_FRACTION.sub(lambda mark: f"{mark[0][0]}0", text), layout)
        return _nanoseconds(parsed) + digits
    iso = _FRACTION.sub("", text).removesuffix(" UTC").replace("Z", "+00:00")
    return _nanoseconds((time if ":" in iso[:3] else datetime).fromisoformat(iso)) + digits


@lru_cache(1 << 12)
def moment(cell: Any, layout: str | None) -> tuple[bool, float, float]:
    """Whether it is a time, and two floats whose exact sum gives its order.

    Raises ValueError if it is neither a time nor a number.
    """
    value: Any = cell
    is_time = isinstance(cell, (date, time, timedelta, np.datetime64, np.timedelta64))
    if is_time:
        value = _nanoseconds(cell)
    elif layout or not isinstance(cell, (int, float)):
        text = str(cell).strip()
        try:
            value = None if layout else int(text) if text.isdecimal() else Decimal(text)
        except InvalidOperation:
            value = None
        if is_time := value is None:
            value = _parsed(text if ":" in text else text.removesuffix(".0"), layout)
    rounded = float(value)
    return is_time, rounded, float(value - type(value)(rounded))
