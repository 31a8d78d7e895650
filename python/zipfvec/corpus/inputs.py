"""A call's sentences or files."""

import os
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import Any

from zipfvec import _core
from zipfvec._types import Location, PathLike, Paths
from zipfvec._warnings import warn
from zipfvec.corpus.numbered import Numbered
from zipfvec.corpus.prepared import note_of
from zipfvec.corpus.raw_text import Files, each_text, texts_of
from zipfvec.corpus.sentences import LineSentence
from zipfvec.corpus.tokenizer import Tokenizer, add_texts
from zipfvec.io.columns import Layout
from zipfvec.io.frames import is_table
from zipfvec.io.paths import ending_of, expand, name_of, plain_path
from zipfvec.io.reading import open_utf8


@dataclass(frozen=True)
class Reading:
    """How input is read. See docs/scale.md for the memory budget."""

    workers: int = -1
    encoding: str | None = None
    memory_mb: int | None = None
    scratch: PathLike | None = None
    tokenizer: Tokenizer | None = None
    """For files, and for sentences that are strings."""

    @property
    def budget(self) -> int:
        """In bytes, or 0 for the default."""
        if self.memory_mb is not None and self.memory_mb <= 0:
            raise ValueError(f"memory_mb must be above 0, not {self.memory_mb}")
        return int((self.memory_mb or 0) * 1e6)

    def start(self) -> _core.RawCorpus:
        return _core.RawCorpus(self.workers, self.budget, self.scratch)


def warn_of_tables(files: list[Any]) -> None:
    """A file of tokens may have any name, as in word2vec.c, so it is not refused."""
    for path in files[:5]:
        if ending_of(path) in (".csv", ".tsv", ".json", ".jsonl"):
            warn(
                f"{name_of(path)} is named like a table, but is read as plain text: name the "
                "text's column with --column, or with Corpus.from_text(column=)"
            )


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
                f"sentences must hold lists of tokens: for a file pass corpus_file="
                f"{sentences!r:.80}, and for text pass [text.split()]"
            )
        if is_table(sentences):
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
        self.tokenizer = (
            getattr(sentences, "tokenizer", None) if isinstance(sentences, Numbered) else None
        )
        """What made the tokens of a corpus, or of prepared files."""
        self.timing = sentences.timing if isinstance(sentences, Numbered) else None
        notes: Any = list(takewhile(bool, map(note_of, self.files or ())))
        if notes and len(notes) == len(self.files or ()):
            self.tokenizer, self.timing = notes[0].tokenizer, None if notes[1:] else notes[0].timing
            self.reading = replace(
                reading, tokenizer=str.split if any(n.keys for n in notes) else None
            )

    @property
    def name(self) -> str:
        if not self.files:
            return "the sentences"
        return name_of(self.files[0]) if len(self.files) == 1 else f"{len(self.files)} files"

    def read(self, share: int = 0, shares: int = 1) -> _core.RawCorpus:
        """Of files that need a tokenizer, it takes one line in every ``shares``."""
        raw, tokenizer = self.reading.start(), self.reading.tokenizer
        if isinstance(self.sentences, Numbered):
            for ids in self.sentences.slabs():
                raw.add_ids(self.sentences.vocabulary, ids)
            return raw
        if tokenizer:
            lines = texts_of(Files(self.files or ()), None, Layout(self.encoding))
            is_given = self.files is None
            texts = each_text(self.sentences) if is_given else islice(lines, share, None, shares)
            add_texts(raw, texts, tokenizer)
            return raw
        if self.files is None:
            raw.add_sentences(self.sentences)
            return raw
        warn_of_tables(self.files)
        reader = _core.TextReader(raw)
        for path in self.files:
            add_file(reader, path, self.encoding)
        reader.flush()
        return raw
