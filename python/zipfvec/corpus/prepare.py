"""The paper's preprocessing: lower-case, and delete all but letters, digits and white space."""

import re
from collections.abc import Iterator

from zipfvec._types import Location, Paths
from zipfvec._warnings import warn
from zipfvec.corpus.inputs import warn_of_tables
from zipfvec.corpus.raw_text import PIECE
from zipfvec.corpus.tokenizer import JOINERS, Translation, is_letter
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import expand, name_of
from zipfvec.io.reading import open_text

_STRAY_JOINERS = re.compile(rf"(?<!\S)[{JOINERS}]+|[{JOINERS}]+(?!\S)")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_ASCII = re.compile("[^\0-\x7f]+")


_LETTERS = Translation(lambda c: c if is_letter(c) else None)
_ASCII = Translation(lambda c: c if c.isascii() and (c.isalnum() or c in " \t\n\r\v\f") else None)
_ANY = Translation(
    lambda c: c if c.isalnum() or c.isspace() or is_letter(c) or c in JOINERS else None
)


def clean(text: str, unicode: bool = False) -> str:
    """Only ASCII letters and digits stay, unless ``unicode`` keeps those of every script."""
    kept = text.lower().translate(_ANY if unicode else _ASCII)
    return kept if kept.isascii() else _STRAY_JOINERS.sub("", kept)


class _Losses:
    """The letters of one file that cleaning deletes."""

    def __init__(self, name: str, unicode: bool) -> None:
        self._name, self._unicode = name, unicode
        self._kept = self._undecoded = self._foreign = 0

    def count(self, piece: str, cleaned: str) -> None:
        self._kept += len(cleaned) - cleaned.count(" ") - cleaned.count("\n")
        others = "" if piece.isascii() else "".join(_NOT_ASCII.findall(piece))
        self._undecoded += len(_UNDECODED.findall(others))
        self._foreign += 0 if self._unicode else len(others.translate(_LETTERS))

    @property
    def total(self) -> int:
        return self._undecoded + self._foreign

    @property
    def are_heavy(self) -> bool:
        """Over 1%, unless they are a few accents in a short text."""
        return self.total > max(self._kept / 99, min(self._kept, 20))

    def __str__(self) -> str:
        if self._undecoded > self._foreign:
            options = "--encoding" if self._unicode else "--encoding and --unicode"
            lost = f"{self._undecoded:,} bytes that are not UTF-8"
            return f"{self._name} has {lost}; {options} would keep them"
        return (
            f"{self._name} has {self._foreign:,} letters outside ASCII; --unicode would keep them"
        )


def _pieces(
    path: Location, unicode: bool, encoding: str | None, losses: _Losses, lossy: bool
) -> Iterator[str]:
    with open_text(path, encoding) as text:
        while piece := text.read(PIECE) + text.readline(PIECE):
            losses.count(piece, cleaned := clean(piece, unicode))
            if losses.are_heavy and not lossy:
                raise ValueError(f"{losses}, and --lossy delete them")
            yield cleaned


def _as_paragraphs(pieces: Iterator[str]) -> Iterator[str]:
    held = ""
    for piece in pieces:
        # White space at the end waits, since the next piece may make it a blank line.
        text = held + piece
        body = text.rstrip()
        held = " " + "\n" * min(text.count("\n", len(body)), 2) if body != text else ""
        yield re.sub(r"\s+", lambda gap: "\n" if gap[0].count("\n") > 1 else " ", body)


def prepare(
    inputs: Paths,
    output: Location,
    *,
    paragraphs: bool = False,
    unicode: bool = False,
    encoding: str | None = None,
    lossy: bool = False,
) -> None:
    """Stream files and folders into one corpus. ``paragraphs`` joins lines up to a blank one.

    A file that would lose over 1% of its letters is refused, unless ``lossy``.
    """
    files = [(path, _Losses(name_of(path), unicode)) for path in expand(inputs)]
    warn_of_tables([path for path, _ in files])
    with atomic_output(output, text=True) as sink:
        for path, losses in files:
            pieces, last = _pieces(path, unicode, encoding, losses, lossy), "\n"
            for piece in _as_paragraphs(pieces) if paragraphs else pieces:
                sink.write(piece.encode())
                last = piece[-1:] or last
            if last != "\n":
                sink.write(b"\n")
    damaged = sorted((losses for _, losses in files if losses.total), key=lambda lost: -lost.total)
    if damaged and not lossy:
        warn(f"letters were deleted from {len(damaged)} of {len(files)} files: {damaged[0]}")
