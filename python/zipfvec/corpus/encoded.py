"""A corpus that is read once, for many runs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from zipfvec import _core
from zipfvec._types import Array, Key, Location, Paths, Sentences
from zipfvec.corpus.inputs import Input, Reading
from zipfvec.corpus.vocabulary import Builder, Selection
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import is_open, local_path, name_of, stamp_of
from zipfvec.io.reading import HEAD_BYTES, is_corpus, is_text, on_disk, open_bytes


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
        _core.Settings(min_count=min_count, workers=reading.get("workers"))
        source = Input(sentences, corpus_file, Reading(**reading))
        corpus = cls.of(source)
        if corpus is not None:
            _core.require_min_count(corpus.min_count, min_count, source.name)
            return corpus
        stamps = [stamp for path in source.files or [] if (stamp := stamp_of(path))]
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

    def select(self, selection: Selection, name: str) -> tuple[_core.Vocabulary, _core.Corpus, int]:
        """What `Builder.build` would give, if the selection is the one that made this corpus."""
        if selection.known or selection.rule or selection.most_words:
            raise ValueError("an encoded corpus has its words: it cannot be updated or trimmed")
        _core.require_min_count(self.min_count, selection.min_count, name)
        _core.require_trainable(self.ids.totals, self.vocabulary, self.min_count, name)
        return self.vocabulary, self.ids, selection.min_count

    @classmethod
    def load(cls, path: Location, workers: int = -1) -> Corpus:
        """Open a saved corpus. Its ids stay on disk. A cut, damaged or stale file is refused."""
        with open_bytes(path) as source, on_disk(source) as file:
            file.seek(0)
            return cls(*_core.load_corpus(file.fileno(), name_of(path), workers))

    def save(self, path: Location) -> None:
        with atomic_output(path) as file:
            _core.save_corpus(self.vocabulary, self.ids, self.min_count, self.sources, file.write)

    @property
    def keys(self) -> list[Key]:
        return self.vocabulary.keys()

    @property
    def counts(self) -> Array:
        return self.vocabulary.counts()

    @property
    def tokens(self) -> int:
        return self.ids.totals.tokens
