"""A corpus that is read once, for many runs."""

from __future__ import annotations

import io
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Key, Location, Paths, Sentences
from zipfvec.corpus.events import respelt, sessions
from zipfvec.corpus.inputs import Input, Reading
from zipfvec.corpus.raw_text import Files, classified, texts_of
from zipfvec.corpus.tokenizer import (
    Tokenizer,
    name_of_tokenizer,
    tokenize,
    tokenizer_named,
    tokens_of,
)
from zipfvec.corpus.vocabulary import Builder, Selection
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import expand, is_open, local_path, name_of, stamp_of
from zipfvec.io.reading import HEAD_BYTES, is_corpus, is_text, on_disk, open_bytes
from zipfvec.io.saving import Live

_IDS_AT_ONCE = 1 << 16


def _stamps(files: list[Any]) -> list[_core.Source]:
    return [stamp for path in files if (stamp := stamp_of(path))]


def _is_saved(location: Any) -> bool:
    """Looks only into a file that can be read again. Any other is taken for text."""
    if is_open(location):
        if not getattr(location, "seekable", bool)() or is_text(location):
            return False
        start = location.tell()
    elif local_path(location) and stamp_of(location) is None:
        return False
    with open_bytes(location, may_grow=True) as file:
        head = file.peek(HEAD_BYTES)
    if is_open(location):
        location.seek(start)
    return is_corpus(head)


@dataclass
class Corpus:
    """A text that has been read once, and is held as ids. Pass it to a model as ``sentences``.

    Make one with `from_text`, `from_events`, `read` or `load`. Iterating gives its sentences.
    """

    vocabulary: _core.Vocabulary
    ids: _core.Corpus
    min_count: int
    sources: list[_core.Source]
    tokenizer: Tokenizer | None = None
    """What split the raw text. A model takes it over."""

    @classmethod
    def from_text(
        cls,
        source: Any,
        column: str | None = None,
        *,
        tokenizer: Tokenizer = tokenize,
        min_count: int = 1,
        encoding: str | None = None,
        **reading: Any,
    ) -> Corpus:
        """Read and tokenise raw text.

        Parameters
        ----------
        source
            A path, `pathlib.Path` objects, a data frame, or strings. Without ``column``, strings in
            a list are texts and are never opened.
        column
            The column of a table that holds the texts.
        tokenizer
            A function from a text to its tokens.
        min_count
            Drop words seen fewer times. With 1, the corpus serves a model of any ``min_count``.
        encoding
            The text's encoding, if it is not UTF-8.
        **reading
            ``workers``, ``encoding``, ``memory_mb`` and ``scratch``, as for `Word2Vec`.

        Returns
        -------
        Corpus
            The corpus. A model that is trained on it takes over its tokenizer.

        Raises
        ------
        ValueError
            If a table is broken, or lacks the column. Also if the texts all look like names of
            files.
        TypeError
            If a table is given without a column.
        """
        source = classified(source, column is not None)
        texts = (tokens_of(text, tokenizer) for text in texts_of(source, column, encoding))
        return cls._of_raw(source, texts, tokenizer, min_count, reading)

    @classmethod
    def from_events(
        cls,
        source: Any,
        column: str,
        group_by: str,
        order_by: str | None = None,
        *,
        time_format: str | None = None,
        min_count: int = 1,
        encoding: str | None = None,
        **reading: Any,
    ) -> Corpus:
        """Read an event log as one sentence for each person or session.

        Parameters
        ----------
        source
            Files, folders or a data frame.
        column
            The column of the items. Each cell is one key.
        group_by
            The column whose equal cells make one sentence.
        order_by
            The column of numbers or times that orders it. By default the rows keep their order.
        time_format
            The times' layout as for `datetime.strptime`, if it is not ISO.
        min_count
            Drop items seen fewer times.
        encoding
            The text's encoding, if it is not UTF-8.
        **reading
            ``workers``, ``encoding``, ``memory_mb`` and ``scratch``, as for `Word2Vec`.

        Returns
        -------
        Corpus
            The corpus.

        Raises
        ------
        ValueError
            If a column is missing, or a time cannot be read.
        """
        source = classified(source, True)
        groups = sessions(source, column, group_by, order_by, time_format, encoding)
        return cls._of_raw(source, (items for _, items in groups), str.split, min_count, reading)

    @classmethod
    def _of_raw(
        cls, source: Any, texts: Any, tokenizer: Tokenizer, min_count: int, reading: dict[str, Any]
    ) -> Corpus:
        stamps = _stamps(expand(source) if isinstance(source, Files) else [])
        corpus = cls.read(texts, min_count=min_count, **reading)
        return replace(corpus, sources=stamps, tokenizer=tokenizer)

    @property
    def is_whole(self) -> bool:
        """Whether it stands for its raw text, so that a model may choose its own words."""
        return self.tokenizer is not None and self.min_count <= 1

    def spelt_like(self, known: Container[Any]) -> Corpus:
        """An event log's ids as a model has them, which may come from a file of another type."""
        keys = self.keys if self.tokenizer is str.split else []
        spelt = [respelt(key, known) for key in keys]
        if spelt == keys or len(set(spelt)) < len(keys):
            return self
        return replace(self, vocabulary=_core.Vocabulary(spelt, self.counts))

    def __iter__(self) -> Iterator[list[Key]]:
        """The sentences that have any word."""
        keys, begun = np.fromiter(self.keys, object), list[Key]()
        for first in range(0, len(self.ids), _IDS_AT_ONCE):
            ids = self.ids.read(first, _IDS_AT_ONCE)
            tokens, start = keys.take(ids, mode="clip").tolist(), 0
            for end in np.flatnonzero(ids == _core.SENTENCE_END).tolist():
                yield begun + tokens[start:end]
                begun, start = [], end + 1
            begun += tokens[start:]

    @classmethod
    def read(
        cls,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        *,
        min_count: int = 5,
        **reading: Any,
    ) -> Corpus:
        """Read text that is already split into tokens. The arguments are `Word2Vec`'s.

        ``reading`` may have ``workers``, ``encoding``, ``memory_mb`` and ``scratch``.
        """
        _core.Settings(min_count=min_count, workers=reading.get("workers"))
        source = Input(sentences, corpus_file, Reading(**reading))
        corpus = cls.of(source)
        if corpus is not None and corpus.is_whole:
            words, ids, _ = corpus.select(Selection(min_count), source)
            return replace(corpus, vocabulary=words, ids=ids, min_count=min_count)
        if corpus is not None:
            _core.require_min_count(corpus.min_count, min_count, source.name)
            return corpus
        stamps = _stamps(source.files or [])
        words, ids, _ = Builder().build(source, Selection(min_count))
        return cls(words, ids, min_count, stamps)

    @classmethod
    def of(cls, source: Input) -> Corpus | None:
        """The input, if it is a Corpus already, in memory or saved."""
        if isinstance(source.sentences, Corpus):
            return source.sentences
        if source.files and len(source.files) == 1 and _is_saved(source.files[0]):
            return cls.load(source.files[0], source.reading.workers)
        return None

    def select(
        self, selection: Selection, source: Input
    ) -> tuple[_core.Vocabulary, _core.Corpus, int]:
        """What `Builder.build` would give. Unless whole, it serves only its own selection."""
        if self.is_whole and selection != Selection(self.min_count):
            return Builder().build(Input(self, None, source.reading), selection)
        if selection.known or selection.rule or selection.most_words:
            raise ValueError("an encoded corpus has its words: it cannot be updated or trimmed")
        _core.require_min_count(self.min_count, selection.min_count, source.name)
        _core.require_trainable(self.ids.totals, self.vocabulary, self.min_count, source.name)
        return self.vocabulary, self.ids, selection.min_count

    @classmethod
    def load(cls, path: Location, workers: int = -1) -> Corpus:
        """Open a saved corpus, whose ids stay on disk. ``workers`` threads check it.

        One that is damaged, or whose source has changed, raises `ValueError`.
        """
        with open_bytes(path) as source, on_disk(source) as file:
            file.seek(0)
            words, ids, min_count, sources, tokenizer = _core.load_corpus(
                file.fileno(), name_of(path), workers
            )
        return cls(words, ids, min_count, sources, tokenizer_named(tokenizer))

    def save(self, path: Location) -> None:
        """Write the corpus, so that later runs need not read the text."""
        with atomic_output(path) as file:
            parts = self.vocabulary, self.ids, self.min_count, self.sources
            _core.save_corpus(*parts, name_of_tokenizer(self.tokenizer), file.write)

    def __reduce__(self) -> tuple[Any, ...]:
        """As its file, which no source can then make stale."""
        replace(self, sources=[]).save(file := io.BytesIO())
        return _unpickled, (file.getvalue(), Live(tokenizer=self.tokenizer))

    @property
    def keys(self) -> list[Key]:
        """The words, the commonest first."""
        return self.vocabulary.keys()

    @property
    def counts(self) -> Array:
        """Each word's count."""
        return self.vocabulary.counts()

    @property
    def tokens(self) -> int:
        """The number of tokens that were read."""
        return self.ids.totals.tokens


def _unpickled(saved: bytes, live: dict[str, Any]) -> Corpus:
    corpus = Corpus.load(io.BytesIO(saved))
    return replace(corpus, tokenizer=live.get("tokenizer", corpus.tokenizer))
