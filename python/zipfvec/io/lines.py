"""Files in which each line is one text, read in batches."""

import codecs
import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from zipfvec._types import Location
from zipfvec.io.columns import TABLE_ENDINGS
from zipfvec.io.paths import ending_of, is_open, name_of
from zipfvec.io.reading import decoded, open_bytes, whole_text

_PIECE = 1 << 20


def _batches(pieces: Iterable[str], end: str) -> Iterator[list[str]]:
    begun: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split(end)
        if lines:
            lines[0], begun = "".join([*begun, lines[0]]), []
            yield lines
        begun.append(rest)
    if last := "".join(begun):
        yield [last]


def _line_batches(location: Location, encoding: str | None, is_strict: bool) -> Iterator[list[str]]:
    """A stray carriage return ends no line, so that answers stay level with ``wc -l``."""
    with open_bytes(location) as file, decoded(file, location, encoding, newline="") as text:
        start = text.read(_PIECE)
        pieces: Iterable[str] = chain([start], iter(partial(text.read, _PIECE), ""))
        pieces = whole_text(name_of(location), pieces) if is_strict else pieces
        yield from _batches(pieces, "\r" if "\r" in start and "\n" not in start else "\n")


def line_batches(location: Location, encoding: str | None) -> Iterator[list[str]]:
    if ending_of(location) in TABLE_ENDINGS and not is_open(location):
        name = name_of(location)
        raise ValueError(f"{name} is a table: name its columns, as with --column or column=")
    yield from _line_batches(location, encoding, True)


def any_line_batches(location: Location) -> Iterator[list[str]]:
    """The file may have any name, and its stray bytes survive as surrogates."""
    return _line_batches(location, None, False)


def arriving_lines(encoding: str | None) -> Iterator[list[str]]:
    """Those of standard input, without waiting for any more."""
    encoding, _, errors = (encoding or "utf-8-sig:surrogateescape").partition(":")
    pieces = codecs.iterdecode(iter(partial(os.read, 0, _PIECE), b""), encoding, errors or "strict")
    return _batches(whole_text(name_of("-"), pieces), "\n")
