"""Raw texts, from files, a table's column or memory."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.corpus.markup import Visible, markup_of, page_text
from zipfvec.corpus.prepared import note_of
from zipfvec.io import frames
from zipfvec.io.batches import cells_of, packed
from zipfvec.io.columns import TABLE_ENDINGS, Layout, read_columns
from zipfvec.io.headers import Name
from zipfvec.io.paths import ending_of, expand, is_location, is_open, listed, name_of
from zipfvec.io.reading import open_text, whole_text

_ROWS_TRIED = 1000
PIECE = 1 << 20
_LONGEST_TAG = 2000
_FILE_NAME = re.compile(
    r"[^\n]{1,1000}\.(txt|text|log|[ct]sv|jsonl?|parquet|x?html?|xml|md|rst|gz|bz2|xz|zst)", re.I
)


class Files(list[Any]):
    """Paths, whatever their type."""


def _is_file(item: Any) -> bool:
    return is_location(item) and not isinstance(item, str)


def _is_like_a_file(text: Any) -> bool:
    return isinstance(text, str) and bool(_FILE_NAME.fullmatch(text) or os.path.exists(text))  # noqa: PTH110  Path's raises.


def each_text(texts: Any) -> Iterator[Any]:
    """The items of a container of texts, which is known by its type."""
    if frames.is_table(texts):
        raise TypeError(
            f"choose one of the table's columns: {frames.of_frame(texts).header!r:.300}"
        )
    if hasattr(texts, "toarray"):
        raise TypeError("expected raw texts, not a sparse matrix")
    if isinstance(texts, Mapping):
        raise TypeError("the texts are a mapping: pass its values()")
    if isinstance(texts, (str, bytes)):
        raise TypeError("expected a list of texts: for one text, pass [text]")
    return cells_of(texts)


def column_of(given: Any) -> Any:
    """A table of one column stands for that column."""
    is_single = frames.is_table(given) and len(frames.of_frame(given).header) == 1
    return texts_of(given, 0) if is_single else given


def raw_texts(texts: Any) -> Iterator[Any]:
    """As `each_text`. An array's rows are lists of tokens, unless its cells are whole texts."""
    if isinstance(texts, np.ndarray) and texts.ndim == 2 and texts.dtype.kind in "OUT":
        if texts.shape[1] == 1:
            return each_text(texts[:, 0])
        if any(isinstance(cell, str) and " " in cell for cell in texts[:_ROWS_TRIED].flat):
            raise TypeError(several_columns(texts))
    return each_text(texts)


def several_columns(array: Array) -> str:
    return (
        f"the array has {array.shape[1]} columns of texts: choose one, or join them. If each row "
        "is a list of tokens, pass array.tolist()"
    )


def classified(source: Any, has_column: bool) -> Any:
    """``Files``, a table, or an iterator of texts. A string among texts is never opened."""
    if isinstance(source, Files) or (has_column and frames.is_table(source)):
        return source
    if is_location(source) or (has_column and not isinstance(source, Mapping)):
        return Files(listed(source))
    texts, seen = raw_texts(source), []
    for text in texts:
        seen.append(text)
        if not (_is_file(text) or _is_like_a_file(text)):
            return chain(seen, texts)
    if all(map(_is_file, seen)):
        return Files(seen)
    raise ValueError(
        f"the texts all look like names of files, such as {seen[0]!r:.80}: pass Path objects to "
        "read the files, or lists of tokens to train on these words"
    )


def _gap(line: str) -> int:
    """Where a long line may be cut: at its last space that is in no tag, or else at its end."""
    tag = line.rfind("<", -_LONGEST_TAG)
    gap = line.rfind(" ")
    gap = tag if tag > line.rfind(">", 0, gap) else gap
    return gap if gap > 0 else len(line)


def _lines(pieces: Iterable[str], whole: bool) -> Iterator[str]:
    begun: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0], begun = "".join([*begun, lines[0]]), []
            yield from lines
        begun.append(rest)
        if not whole and len(begun) > 2:
            gap = _gap(line := "".join(begun))
            yield line[:gap]
            begun = [line[gap:]]
    if last := "".join(begun):
        yield last


def _lines_of(location: Location, encoding: str | None, whole: bool) -> Iterator[Any]:
    name, ending = name_of(location), ending_of(location)
    if ending in TABLE_ENDINGS and not is_open(location):
        raise ValueError(f"{name} is a table: name the text's column with --column, or column=")
    with open_text(location, encoding) as text:
        start = text.read(PIECE)
        pieces = whole_text(name, chain([start], iter(lambda: text.read(PIECE), "")))
        if (note := note_of(location)) and (note.keys or note.tokenizer is str.split):
            yield from (
                [note.keys.get(w, w) for w in line.split()] for line in _lines(pieces, True)
            )
            return
        kind = markup_of(start, ending)
        lines = _lines(page_text(pieces, kind == "xml") if kind else pieces, whole)
        yield from map(Visible, lines) if kind == "html" else lines  # XML may quote HTML.


def packed_texts(source: Any, column: Name, layout: Layout) -> Iterator[Any]:
    """As `texts_of`, for the built-in tokenizer, which takes a whole batch of strings as one."""
    for (texts,), *_ in read_columns(source, [column], layout):
        if len(texts) and str(getattr(texts, "type", "")) in ("string", "large_string"):
            yield packed((texts.fill_null("") if texts.null_count else texts).cast("large_string"))
        else:
            yield from cells_of(texts)


def texts_of(
    source: Any, column: Name | None, layout: Layout = Layout(), *, whole_lines: bool = False
) -> Iterator[Any]:
    """Each line or row of what ``classified`` gave. A huge line is cut, unless ``whole_lines``."""
    if column is not None:
        batches = read_columns(source, [column], layout)
        return chain.from_iterable(cells_of(batch.columns[0]) for batch in batches)
    if isinstance(source, Files):
        files = expand(source)
        return chain.from_iterable(_lines_of(f, layout.encoding, whole_lines) for f in files)
    return source
