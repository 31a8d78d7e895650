"""The paper's preprocessing: lower-case, and delete all but letters, digits and white space."""

from __future__ import annotations

import re
from collections.abc import Iterator

from zipfvec._types import PathLike, Paths
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import expand, open_bytes, text_reader

_DELETED = {
    False: re.compile(r"[^a-z0-9 \t\n\r\v\f]+"),
    True: re.compile(r"[^\w\s]+|_+"),
}
_PIECE = 1 << 20


def clean(text: str, unicode: bool = False) -> str:
    """Only ASCII letters and digits stay, unless ``unicode`` keeps those of every script."""
    return _DELETED[unicode].sub("", text.lower())


def _pieces(path: str, unicode: bool, encoding: str | None) -> Iterator[str]:
    with open_bytes(path) as file:
        text = text_reader(file, path, encoding)
        while piece := text.read(_PIECE):
            yield clean(piece, unicode)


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
    output: PathLike,
    *,
    paragraphs: bool = False,
    unicode: bool = False,
    encoding: str | None = None,
) -> None:
    """Stream files and folders into one corpus. ``paragraphs`` joins lines up to a blank one."""
    files = expand(inputs)
    with atomic_output(output) as sink:
        for path in files:
            pieces, last = _pieces(path, unicode, encoding), "\n"
            for piece in _as_paragraphs(pieces) if paragraphs else pieces:
                sink.write(piece.encode())
                last = piece[-1:] or last
            if last != "\n":
                sink.write(b"\n")
