"""Records with fields inside fields: those of JSON Lines, of a JSON array, or of a nested table."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from typing import IO, Any

import numpy as np

from zipfvec.io.batches import Batch
from zipfvec.io.delimited import BLOCK, MOST_BYTES_IN_CELL
from zipfvec.io.headers import Name, matches, places_of
from zipfvec.io.reading import whole_text

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_RECORDS_AT_ONCE = 1 << 12


class _Each(list[Any]):
    """A field of each object in an array."""


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """An inner field is named ``outer.inner``."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, (list, np.ndarray)) and any(isinstance(v, dict) for v in value):
            inner = [dict(_fields(v, f"{prefix}{name}.")) for v in value if isinstance(v, dict)]
            yield from ((n, _Each(v.get(n) for v in inner)) for n in dict.fromkeys(chain(*inner)))
        else:
            yield f"{prefix}{name}", value


def _spread(cells: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """A row for each object in an array."""
    if _Each not in map(type, cells):
        yield cells
        return
    arrays = [cell if type(cell) is _Each else repeat(cell) for cell in cells]
    if len({len(cell) for cell in cells if type(cell) is _Each}) > 1:
        raise ValueError(f"{cells[0]}: the columns lie in different arrays")
    yield from chain.from_iterable(map(_spread, zip(*arrays, strict=False)))


def json_objects(table: str, file: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """Each with its place. pyarrow reads no array, and would change ids that look like times."""
    blocks = codecs.iterdecode(iter(lambda: file.read(BLOCK), b""), "utf-8-sig", "surrogateescape")
    pieces, decode = whole_text(table, blocks), json.JSONDecoder(strict=False).raw_decode
    text, at, line, open_arrays = "", 0, 1, 0
    while True:
        gap = _BETWEEN_OBJECTS.match(text, at)[0]  # type: ignore[index]
        at, line = at + len(gap), line + gap.count("\n")
        open_arrays += gap.count("[") - gap.count("]")
        try:
            record, end = decode(text, at)
        except (RecursionError, ValueError):
            record, text, at = None, text[at:], 0
            if len(text) < MOST_BYTES_IN_CELL and (
                more := [*islice(pieces, 1 + len(text) // BLOCK)]
            ):
                text += "".join(more)  # Doubling keeps the time linear.
                continue
            if not (text or open_arrays):
                return
        if not isinstance(record, dict):
            raise ValueError(f"{table}, line {line} is not a JSON object, or is cut short")
        yield f"{table}, line {line}", record
        at, line = end, line + text.count("\n", at, end)


class Nested:
    """A record may leave out any field, so a column is missing only if none has it."""

    def __init__(self, name: str, records: Iterator[tuple[str, Any]]) -> None:
        self.name, self.header, self._records = name, list[str](), records
        self._some = self._next()

    def _next(self) -> list[tuple[str, dict[str, Any]]]:
        some = [(at, dict(_fields(each))) for at, each in islice(self._records, _RECORDS_AT_ONCE)]
        self.header = list(dict.fromkeys(chain(self.header, *(row for _, row in some))))
        return some

    def batches(self, names: Sequence[Name]) -> Iterator[Batch]:
        while self._some:
            own: list[Any] = [
                next((self.header[at] for at in matches(n, self.header)), n) for n in names
            ]
            rows = chain.from_iterable(_spread([at, *map(row.get, own)]) for at, row in self._some)
            places, *columns = (np.fromiter(cells, object) for cells in zip(*rows, strict=True))
            yield Batch(columns, places.__getitem__)
            self._some = self._next()
        if self.header:
            places_of(self.name, names, self.header)
