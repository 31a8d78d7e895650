"""Raw texts, from files, a table's column or memory, as lists of tokens."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import IO, Any

from zipfvec._types import Location
from zipfvec.corpus.tokenizer import Tokenizer, split_words, tokenize, tokens_of, without_markup
from zipfvec.io.columns import read_columns, warn_if_table, warning_of_stray_bytes
from zipfvec.io.paths import expand, is_open, name_of
from zipfvec.io.reading import open_text

PIECE = 1 << 20
_FILE_NAME = re.compile(r"\S+\.(txt|text|csv|tsv|jsonl?|parquet|html?|md|gz|bz2|xz|zst)", re.I)


class Files(list[Any]):
    """Paths, whatever their names."""


def _is_location(item: Any) -> bool:
    if isinstance(item, str):
        return bool(_FILE_NAME.fullmatch(item)) or os.path.exists(item)  # noqa: PTH110  Path's raises.
    return isinstance(item, os.PathLike) or is_open(item)


def names_files(source: Any) -> bool:
    """A list holds paths if each of its strings exists or is named like a file, and else texts."""
    if isinstance(source, (list, tuple)):
        return isinstance(source, Files) or all(map(_is_location, source))
    return isinstance(source, (str, os.PathLike)) or is_open(source)


def _pieces(text: IO[str]) -> Iterator[str]:
    """Whole lines, where those are short, and else whole words."""
    held = ""
    while fresh := text.read(PIECE) + text.readline(PIECE):
        piece, held = held + fresh, ""
        if not piece.endswith("\n") and len(fresh) > PIECE and (gap := piece.rfind(" ")) > 0:
            piece, held = piece[:gap], piece[gap:]
        yield piece
    if held:
        yield held


def _lines_of(
    location: Location, encoding: str | None, tokenizer: Tokenizer, whole: bool
) -> Iterator[Any]:
    strip, split = (without_markup, split_words) if tokenizer is tokenize else (str, tokenizer)
    with open_text(location, encoding) as text:
        begun: list[Any] | None = None
        for number, piece in enumerate(warning_of_stray_bytes(name_of(location), _pieces(text))):
            if number == 0:
                warn_if_table(location, piece[:10_000])
            *lines, unfinished = strip(piece).split("\n")
            for line in lines:
                tokens = tokens_of(line, split)
                yield [*begun, *tokens] if begun else tokens
                begun = None
            if unfinished and whole:
                begun = begun or []
                begun += tokens_of(unfinished, split)
            elif unfinished:
                yield tokens_of(unfinished, split)
        if begun is not None:
            yield begun


def tokenized(
    source: Any,
    column: str | None,
    tokenizer: Tokenizer,
    encoding: str | None = None,
    *,
    whole_lines: bool = False,
) -> Iterator[Any]:
    """The tokens of each line or row. A huge line comes in parts, unless ``whole_lines``."""
    if column is not None:
        if not (hasattr(source, "columns") or names_files(source)):
            raise TypeError("column needs a table: files, or a DataFrame")
        return (tokens_of(cell, tokenizer) for (cell,) in read_columns(source, [column], encoding))
    if hasattr(source, "columns"):
        raise TypeError(
            f"name one of the table's columns with column=: {list(source.columns)!r:.300}"
        )
    if not names_files(source):
        return (tokens_of(text, tokenizer) for text in source)
    files = expand(source)
    return (line for path in files for line in _lines_of(path, encoding, tokenizer, whole_lines))
