"""A corpus that is read once, for many runs."""

from __future__ import annotations

import io
import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal

from zipfvec import _core
from zipfvec._types import Array, Key, Location, Paths, Sentences
from zipfvec.corpus.edge_columns import Wanted
from zipfvec.corpus.edge_inputs import read_edges
from zipfvec.corpus.edges import new_graph
from zipfvec.corpus.events import sessions
from zipfvec.corpus.ids import spelt_like
from zipfvec.corpus.inputs import Input, Reading
from zipfvec.corpus.numbered import Numbered, Timing
from zipfvec.corpus.raw_text import Files, classified, packed_texts, texts_of
from zipfvec.corpus.tokenizer import (
    Tokenizer,
    name_of_tokenizer,
    tokenize,
    tokenizer_named,
)
from zipfvec.corpus.vocabulary import Builder, Selection
from zipfvec.corpus.walks import Walking, WalkSettings, by_falling_count
from zipfvec.io.columns import Layout
from zipfvec.io.headers import Name
from zipfvec.io.model_file import blamed
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import expand, is_open, local_path, name_of, stamp_of
from zipfvec.io.reading import HEAD_BYTES, is_corpus, is_text, on_disk, open_bytes
from zipfvec.io.saving import Live


def _stamps(source: Any) -> list[_core.Source]:
    files = expand(source) if isinstance(source, Files) else []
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
class Corpus(Numbered):
    """A text that has been read once, and is held as ids. Pass it to a model as ``sentences``.

    Make one with `from_text`, `from_events`, `from_graph`, `read` or `load`. Iterating gives its
    sentences. For an event log, ``groups`` has each session's id, in the same order.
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
        column: Name | None = None,
        *,
        tokenizer: Tokenizer = tokenize,
        min_count: int = 1,
        encoding: str | None = None,
        separator: str | None = None,
        **reading: Any,
    ) -> Corpus:
        """Read and tokenise raw text.

        Parameters
        ----------
        source
            A path, `pathlib.Path` objects, a data frame, or strings. Without ``column``, strings in
            a list are texts and are never opened.
        column
            The column of a table that holds the texts: its name, or its place from 0.
        tokenizer
            A function from a text to its tokens.
        min_count
            Drop words seen fewer times. With 1, the corpus serves a model of any ``min_count``.
        encoding
            The text's encoding, if it is not UTF-8.
        separator
            What separates a table's cells. By default it is found from the file.
        **reading
            ``workers``, ``memory_mb`` and ``scratch``, as for `Word2Vec`.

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
        read: Any = packed_texts if column is not None and tokenizer is tokenize else texts_of
        stamps, texts = _stamps(source), read(source, column, Layout(encoding, separator))
        corpus = cls.read(texts, min_count=min_count, tokenizer=tokenizer, **reading)
        return replace(corpus, sources=stamps, tokenizer=tokenizer)

    @classmethod
    def from_events(
        cls,
        source: Any,
        column: Name,
        group_by: Name,
        order_by: Name | None = None,
        *,
        time_format: str | None = None,
        after: Any = None,
        until: Any = None,
        min_count: int = 1,
        encoding: str | None = None,
        separator: str | None = None,
        **reading: Any,
    ) -> Corpus:
        """Read an event log as one sentence for each person or session.

        Parameters
        ----------
        source
            Files, folders or a data frame.
        column
            The column of the items: its name, or its place from 0. A cell is one key, or an array.
        group_by
            The column whose equal cells make one sentence.
        order_by
            The column of numbers or times that orders it. By default the rows keep their order.
        time_format
            The times' layout as for `datetime.strptime`, if it is not ISO.
        after, until
            Take only the rows later than one time or number, and no later than another.
        min_count
            Drop items seen fewer times.
        encoding
            The text's encoding, if it is not UTF-8.
        separator
            What separates a table's cells. By default it is found from the file.
        **reading
            ``workers``, ``memory_mb`` and ``scratch``, as for `Word2Vec`.

        Returns
        -------
        Corpus
            The corpus.

        Raises
        ------
        ValueError
            If a column is missing, or a time cannot be read.
        """
        _core.Settings(min_count=min_count, workers=reading.get("workers"))
        source, layout = classified(source, True), Layout(encoding, separator)
        stamps = _stamps(source)
        (log,) = sessions(source, column, group_by, order_by, time_format, layout, [(after, until)])
        given = Input(log, None, Reading(**reading))
        corpus = cls._chosen(given, min_count, log.groups)
        return replace(corpus, sources=stamps, tokenizer=str.split)

    @classmethod
    def from_graph(
        cls,
        edges: Any,
        walks: int = 10,
        length: int = 40,
        p: float = 1,
        q: float = 1,
        seed: int = 1,
        *,
        directed: bool | None = None,
        source: Name | None = None,
        target: Name | None = None,
        weight: Name | Literal[False] | None = None,
        bipartite: bool | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        **reading: Any,
    ) -> Corpus:
        """Take random walks on a graph, as sentences of its nodes. The arguments are `Node2Vec`'s.

        A seed gives the same walks on any number of threads. A walk stops at a dead end, so a
        lone node's has only itself. ``reading`` may have ``workers``, ``memory_mb``, ``scratch``.
        Nodes must be strings or integers.
        """
        settings = WalkSettings(walks, length, p, q, seed)
        threads = _core.Settings(workers=reading.pop("workers", None)).thread_count
        found = read_edges(
            edges, Wanted(source, target, weight), Layout(encoding, separator), bipartite
        )
        graph = new_graph(found, found.is_directed if directed is None else directed, threads)
        walking = Walking(graph, settings, Reading(threads, **reading))
        order, places = by_falling_count(
            counts := (taken := walking.take(0, walking.count)).counts()
        )
        words = _core.Vocabulary([found.keys[node] for node in order.tolist()], counts[order])
        words.line_ends = walking.count
        return cls(words, taken.encode(places, threads), 1, [], str.split)

    @classmethod
    def _chosen(cls, source: Input, min_count: int, groups: list[Key] | None = None) -> Corpus:
        """A group whose session has lost all its items is left out with it."""
        stamps = _stamps(Files(source.files or ()))
        words, ids, _ = Builder().build(source, Selection(min_count))
        if groups is not None and len(groups) != ids.totals.sentences:
            groups = list(compress(groups, source.sentences.have_any(set(words.keys()))))
        timing = source.timing if ids.totals.words == ids.totals.tokens else None
        return cls(words, ids, min_count, stamps, source.tokenizer, groups=groups, timing=timing)

    @property
    def is_whole(self) -> bool:
        """Whether it stands for its raw text, so that a model may choose its own words."""
        return self.tokenizer is not None and self.min_count <= 1

    def spelt_like(self, known: Collection[Any]) -> Corpus:
        """An event log's ids as a model has them, which may come from a file of another type."""
        keys = self.keys if self.tokenizer is str.split else []
        spelt = spelt_like(keys, known)
        if spelt == keys or len(set(spelt)) < len(keys):
            return self
        return replace(self, vocabulary=_core.Vocabulary(spelt, self.counts))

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
        if corpus is None:
            return cls._chosen(source, min_count)
        if corpus.is_whole and min_count > 1:
            chosen = cls._chosen(Input(corpus, None, source.reading), min_count, corpus.groups)
            return replace(chosen, sources=corpus.sources)
        _core.require_min_count(corpus.min_count, min_count, source.name)
        return corpus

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
            words, ids, min_count, sources, tokenizer, groups = _core.load_corpus(
                file.fileno(), name_of(path), workers
            )
        with blamed(f"{name_of(path)} is damaged"):
            log = json.loads(groups or "{}")
            details = {
                "groups": log.get("groups"),
                "timing": log.get("timing") and Timing(*log["timing"]),
            }
        return cls(words, ids, min_count, sources, tokenizer_named(tokenizer), **details)

    def save(self, path: Location) -> None:
        """Write the corpus, so that later runs need not read the text."""
        with atomic_output(path) as file:
            parts = self.vocabulary, self.ids, self.min_count, self.sources
            log = {"groups": self.groups, "timing": self.timing}
            groups = json.dumps(log) if any(log.values()) else ""
            _core.save_corpus(*parts, name_of_tokenizer(self.tokenizer), groups, file.write)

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
