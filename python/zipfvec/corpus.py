"""Any input, read once and encoded as ids."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import IO, Any

from zipfvec import _core
from zipfvec._types import Array, Key, PathLike, Paths, Sentences
from zipfvec.files import expand, is_plain, open_bytes, text_reader
from zipfvec.sentences import LineSentence


@dataclass(frozen=True)
class Reading:
    """How input is read. See docs/scale.md for the memory budget."""

    workers: int = -1
    encoding: str | None = None
    memory_mb: int | None = None
    scratch: PathLike | None = None

    def start(self) -> _core.RawCorpus:
        if self.memory_mb is not None and self.memory_mb <= 0:
            raise ValueError(f"memory_mb must be above 0, not {self.memory_mb}")
        return _core.RawCorpus(self.workers, int((self.memory_mb or 0) * 1e6), self.scratch)


class _Utf8Stream:
    """Text as UTF-8, in pieces no larger than asked for."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text = text
        self._name = name

    def read(self, size: int) -> bytes:
        try:
            return self._text.read(size // 4).encode()
        except UnicodeError as error:
            raise ValueError(f"{self._name} is not in the encoding given: {error}") from error


def add_file(reader: _core.TextReader, path: str, encoding: str | None) -> None:
    if encoding is None and is_plain(path):
        reader.add_file(path)
        return
    with open_bytes(path) as file:
        stream = _Utf8Stream(text_reader(file, path, encoding), path) if encoding else file
        reader.add_stream(stream.read, path)


class Input:
    """The ``sentences`` or ``corpus_file`` of a call, checked but not yet read."""

    def __init__(
        self, sentences: Sentences | Corpus | None, corpus_file: Paths | None, reading: Reading
    ) -> None:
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
        return self.files[0] if len(self.files) == 1 else f"{len(self.files)} files"

    def encoded(self) -> Corpus | None:
        """The input, if it is a Corpus already, in memory or saved."""
        if isinstance(self.sentences, Corpus):
            return self.sentences
        if self.files and len(self.files) == 1 and _core.is_saved_corpus(self.files[0]):
            return Corpus.load(self.files[0], self.reading.workers)
        return None

    def read(self) -> _core.RawCorpus:
        raw = self.reading.start()
        if self.files is None:
            raw.add_sentences(self.sentences)
            return raw
        reader = _core.TextReader(raw)
        for path in self.files:
            add_file(reader, path, self.encoding)
        reader.flush()
        return raw


@dataclass
class Corpus:
    """A corpus encoded as ids, with its vocabulary. Pass it as ``sentences`` to skip the text."""

    vocabulary: _core.Vocabulary
    ids: _core.Corpus
    min_count: int
    sources: list[_core.Source]

    @classmethod
    def read(
        cls,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        *,
        min_count: int = 5,
        **reading: Any,
    ) -> Corpus:
        """Read and encode. Also takes ``workers``, ``encoding``, ``memory_mb`` and ``scratch``."""
        _core.Options(min_count=min_count, workers=reading.get("workers"))
        source = Input(sentences, corpus_file, Reading(**reading))
        corpus = source.encoded()
        if corpus is not None:
            _core.require_min_count(corpus.min_count, min_count, source.name)
            return corpus
        stamps = [stamp for path in source.files or [] if (stamp := _core.Source.of(path))]
        raw = source.read()
        vocabulary = raw.count(min_count)
        corpus = cls(vocabulary, raw.encode(vocabulary), min_count, stamps)
        _core.require_trainable(corpus.ids.totals, vocabulary, min_count, source.name)
        return corpus

    @classmethod
    def load(cls, path: PathLike, workers: int = -1) -> Corpus:
        """Open a saved corpus. Its ids stay on disk. A cut, damaged or stale file is refused."""
        return cls(*_core.load_corpus(path, workers))

    def save(self, path: PathLike) -> None:
        _core.save_corpus(self.vocabulary, self.ids, self.min_count, self.sources, path)

    @property
    def keys(self) -> list[Key]:
        return self.vocabulary.keys()

    @property
    def counts(self) -> Array:
        return self.vocabulary.counts()

    @property
    def tokens(self) -> int:
        return self.ids.totals.tokens
