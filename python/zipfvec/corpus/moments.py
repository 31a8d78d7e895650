"""The exact order of a column of times or numbers."""

import re
from array import array
from bisect import bisect
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from zipfvec._extras import arrow, compute
from zipfvec._types import Array, Doubles
from zipfvec.corpus.ids import spelt
from zipfvec.io.batches import Batch, Column, cells_of

Moments = tuple[bool, Doubles, Doubles]
"""Whether they are times; and for each, two floats whose exact sum gives its order."""

_ISO = (
    r"^(?:(?P<y>\d{4})[-/]?(?P<m>\d\d)(?:[-/]?(?P<d>\d\d))?(?:[Tt _-]|$))?"
    r"(?:(?P<H>\d\d?)(?::?(?P<M>\d\d))?(?::?(?P<S>\d\d)(?:[.,](?P<us>\d{1,6})(?P<rest>\d*))?)?)?"
    r" ?(?:Z|UTC|(?P<zone>[+-]\d\d(?::?\d\d)?))?$"
)
_ISO_START = r"^(\d{4}[-/]\d\d([-/]\d\d|$)|\d{8}[Tt _-]|\d\d?:\d\d)"
_ISO_DEFAULTS = ("1970", "01", "01", "00", "00", "00", "0", "0", "+00")
_YEAR_100 = -5.9e16
"""In microseconds. pyarrow takes two digits for %Y, where Python does not."""
_DIGITS = {"%Y": r"\d{4}"} | dict.fromkeys(("%H", "%M", "%S", "%d", "%m", "%y"), r"\d\d?")


def _split(whole: Any, fraction: Any = 0.0) -> tuple[Doubles, Doubles]:
    rounded = np.asarray(whole).astype(float).clip(max=2.0**63 - 1024)
    return rounded, np.asarray(whole) - rounded.astype(np.int64) + fraction


def _of_times(times: Column, digits: Column = None) -> Moments:
    """In microseconds, so that most have no remainder. ``digits`` order those that are equal."""
    times = times.cast("timestamp[s]") if arrow.types.is_date(times.type) else times
    ticks = np.asarray(times.view(f"int{times.type.bit_width}"), np.int64)
    ticks, nanoseconds = np.divmod(ticks, 1000) if times.type.unit == "ns" else (ticks, 0)
    rest = nanoseconds / 1000
    if digits is not None:
        rest = np.asarray(compute.binary_join_element_wise("0.", digits, "").cast("double"))
    return True, *_split(ticks * {"s": 10**6, "ms": 1000}.get(times.type.unit, 1), rest)


def _of_iso(texts: Column) -> Moments:
    """pyarrow reads one spelling at a time, so the others are rewritten."""
    fields = compute.extract_regex(texts, _ISO)
    if fields.null_count or not np.all(compute.match_substring_regex(texts, _ISO_START)):
        raise ValueError
    year, month, day, hour, minute, second, micro, rest, zone = (
        compute.if_else(compute.equal(field, ""), default, field)
        for field, default in zip(fields.flatten(), _ISO_DEFAULTS, strict=True)
    )
    clock = compute.utf8_lpad(hour, 2, "0"), ":", minute, ":", second, ".", micro, zone
    joined = compute.binary_join_element_wise(year, "-", month, "-", day, "T", *clock, "")
    return _of_times(joined.cast(arrow.timestamp("us", "UTC")), rest)


def _of_layout(texts: Column, layout: str) -> Moments:
    """pyarrow's strptime ignores weeks and zones' names. It has no %f, so those digits go apart."""
    if re.search("%[GUVWZjuw]", layout):
        return _of_times(arrow.array([datetime.strptime(t, layout) for t in texts.to_pylist()]))
    if "%f" not in layout:
        texts = compute.replace_substring_regex(texts, r"^(\d+)\.0$", r"\1")
        return _of_times(compute.strptime(texts, layout, "s"))
    start = re.sub("%.", lambda n: _DIGITS.get(n[0], ".+?"), re.escape(layout.partition("%f")[0]))
    pattern = rf"^(?P<before>{start})(?P<digits>\d+)(?P<after>.*)"
    before, digits, after = compute.extract_regex(texts, pattern).flatten()
    joined = compute.binary_join_element_wise(before, after, "").fill_null("")
    return _of_times(compute.strptime(joined, layout.replace("%f", ""), "s"), digits)


def _moments(column: Column, layout: str | None) -> Moments:
    if arrow.types.is_temporal(column.type):
        return _of_times(column)
    if layout:
        found = _of_layout(spelt(column)[0].cast("string"), layout)
        if found[1].min() < _YEAR_100:
            raise ValueError
        return found
    if arrow.types.is_floating(column.type):
        fraction, whole = np.modf(column.cast("double"))
        return False, whole, fraction
    for kind in (arrow.int64(), arrow.timestamp("us"), arrow.timestamp("us", "UTC")):
        with suppress(ValueError, NotImplementedError):
            column[:1].cast(kind)  # A long cast that fails is slow.
            cast = column.cast(kind)
            return (False, *_split(cast)) if kind == arrow.int64() else _of_times(cast)
    texts = column.cast("string")
    with suppress(ValueError):
        whole = np.trunc(texts.cast("double"))
        if np.any(compute.match_substring_regex(texts, r"[eE][-+]?\d{3}")):  # Decimals would crash.
            return _moments(texts.cast("double"), None)
        exact = (c.cast(arrow.decimal256(70, 25), False) for c in (texts, arrow.array(whole)))
        return False, whole, np.asarray(compute.subtract(*exact).cast("double"))
    return _of_iso(texts)


class Order:
    """The moments of a log's rows. Remainders take no memory while they are all zero."""

    def __init__(self, name: str, layout: str | None) -> None:
        self.times, self.remainders = array("d"), array("d")
        self._name, self._layout, self._kinds = name, layout, set[bool]()

    def _read(self, column: Column) -> Moments | None:
        with suppress(ValueError, NotImplementedError):
            found = _moments(column, self._layout)
            return found if self._kinds <= {found[0]} else None
        return None

    def add(self, column: Column, batch: Batch) -> None:
        if (found := self._read(column)) is None:
            row = bisect(range(len(column)), False, key=lambda n: not self._read(column[: n + 1]))
            self._kinds, cell = set(), next(cells_of(column[row:]))
            expected = f"like {self._layout!r}" if self._layout else "a number or an ISO date"
            advice = "give its layout as time_format or --time-format, such as '%d/%m/%Y %H:%M'"
            is_sound = self._read(column[row : row + 1])
            cause = "mixes numbers and times" if is_sound else f"is not {expected}: {advice}"
            raise ValueError(f"{batch.place(row)}: {self._name} {cell!r:.60} {cause}")
        self._kinds.add(found[0])
        if found[2].any():
            self.remainders.frombytes(bytes(8 * (len(self.times) - len(self.remainders))))
            self.remainders.frombytes(found[2].tobytes())
        self.times.frombytes(found[1].tobytes())

    @cached_property
    def tick(self) -> float | None:
        """The microseconds in one unit. Numbers have one only if they look like Unix times."""
        if self._kinds != {False}:
            return 1 if self._kinds else None
        most = float(np.max(self.times))
        if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d(\d\d)+", f"{most:.0f}"):  # As 2024030112.
            return None
        return next((1e6 / 1000**n for n in range(4) if 1e8 <= most / 1000**n < 1e11), None)

    def are_later(self, moment: Any) -> Array:
        """For each row, whether it comes after a time or number, in ISO's layout or the log's."""
        texts = spelt(np.array([moment], object))[0]
        for layout in dict.fromkeys((self._layout, None)):
            with suppress(ValueError):
                is_time, (cut,), (rest,) = _moments(texts, layout)
                is_date = self.tick and re.fullmatch(r"\d{8}", str(moment))  # As 20240301.
                if self.tick if is_time else True not in self._kinds and not is_date:
                    cut, times = cut / (self.tick or 1) if is_time else cut, np.asarray(self.times)
                    if rest and not is_time:  # A fraction, which a float has rounded.
                        return times + self.all_remainders > float(moment)
                    return (times > cut) | ((times == cut) & (self.all_remainders > rest))
        kind = "a date, such as 2024-03-01" if self.tick else "a number"
        raise ValueError(f"{moment!r:.60} cannot be compared with {self._name}: give {kind}")

    @property
    def all_remainders(self) -> Doubles:
        return np.pad(self.remainders, (0, len(self.times) - len(self.remainders)))
