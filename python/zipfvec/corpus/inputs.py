"""A call's sentences or files."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from zipfvec import _core
from zipfvec._types import Location, PathLike, Paths
from zipfvec.corpus.raw_text import Files, tokenized
from zipfvec.corpus.sentences import LineSentence
from zipfvec.corpus.tokenizer import Tokenizer, tokens_of
from zipfvec.io.columns import warn_if_table
from zipfvec.io.paths import expand, name_of, plain_path, stamp_of
from zipfvec.io.reading import open_bytes, open_utf8


@dataclass(frozen=True)
class Reading:
    """How input is read. See docs/scale.md for the memory budget."""

    workers: int = -1
    encoding: str | None = None
    memory_mb: int | None = None
    scratch: PathLike | None = None
    tokenizer: Tokenizer | None = None
    """For files, and for sentences that are strings."""

    def start(self) -> _core.RawCorpus:
        if self.memory_mb is not None and self.memory_mb <= 0:
            raise ValueError(f"memory_mb must be above 0, not {self.memory_mb}")
        return _core.RawCorpus(self.workers, int((self.memory_mb or 0) * 1e6), self.scratch)


def warn_of_tables(files: list[Any]) -> None:
    """Looks into the first few that can be read twice."""
    for path in filter(stamp_of, files[:5]):
        with open_bytes(path, may_grow=True) as file:
            warn_if_table(path, file.read(10_000).decode(errors="replace"))


def add_file(reader: _core.TextReader, location: Location, encoding: str | None) -> None:
    path = None if encoding else plain_path(location)
    if path is not None:
        reader.add_file(path)
        return
    with open_utf8(location, encoding, may_grow=True) as file:
        reader.add_stream(file.read, name_of(location))


class Input:
    """The ``sentences`` or ``corpus_file`` of a call, checked but not yet read."""

    def __init__(self, sentences: Any, corpus_file: Paths | None, reading: Reading) -> None:
        if (sentences is None) == (corpus_file is None):
            raise TypeError("give either sentences or corpus_file, and not both")
        if isinstance(sentences, (str, bytes, os.PathLike)):
            raise TypeError(
                "sentences must hold lists of tokens: for a file pass "
                f"corpus_file={sentences!r:.80}"
                ", and for text pass [text.split()]"
            )
        if hasattr(sentences, "columns"):
            raise TypeError(
                "sentences is a table: pass one column, or table.to_numpy() for its rows"
            )
        self.sentences: Any = sentences
        self.reading = reading
        self.encoding = reading.encoding
        self.files = None if corpus_file is None else expand(corpus_file)
        if isinstance(sentences, LineSentence):
            self.files = sentences.whole_files()
            self.encoding = sentences.encoding or self.encoding

    @property
    def name(self) -> str:
        if not self.files:
            return "the sentences"
        return name_of(self.files[0]) if len(self.files) == 1 else f"{len(self.files)} files"

    def read(self) -> _core.RawCorpus:
        raw = self.reading.start()
        tokenizer = self.reading.tokenizer
        if self.files is None:
            split = (tokens_of(text, tokenizer) for text in self.sentences) if tokenizer else None
            raw.add_sentences(split or self.sentences)
            return raw
        if tokenizer:
            raw.add_sentences(tokenized(Files(self.files), None, tokenizer, self.encoding))
            return raw
        warn_of_tables(self.files)
        reader = _core.TextReader(raw)
        for path in self.files:
            add_file(reader, path, self.encoding)
        reader.flush()
        return raw
