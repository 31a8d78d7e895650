"""Phrase detection, with gensim's interface. Apply a second model to the output for longer ones."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np

from zipfvec import _core
from zipfvec._turns import Turn, reads_whole
from zipfvec._types import Array, Location, Paths, Sentences
from zipfvec.compat.arguments import refuse_unsupported
from zipfvec.corpus import Input, Reading
from zipfvec.io import model_file

ENGLISH_CONNECTOR_WORDS = frozenset(
    {
        "a",
        "an",
        "the",
        "and",
        "or",
        "at",
        "by",
        "for",
        "from",
        "in",
        "of",
        "on",
        "to",
        "with",
        "without",
    }
)
_JOINT = "\n"  # Stands between a phrase's tokens in the core.
Detector = TypeVar("Detector", bound="_Detector")


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class _Transformed:
    """A corpus with its phrases joined as it is read. It can be read as often as its source."""

    def __init__(self, detector: _Detector, corpus: Any) -> None:
        self._detector, self.corpus = detector, corpus

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self._detector._join, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: int) -> list[Any]:
        return self._detector._join(self.corpus[index])


class _Table:
    """Accepted phrases, ready to be found in sentences."""

    def __init__(self, phrases: _core.PhraseSet, delimiter: str) -> None:
        self.phrases = phrases
        self.scored = [(text.replace(_JOINT, delimiter), score) for text, score in phrases.items()]
        self.names = [name for name, _ in self.scored]


class _Detector(ABC):
    """What Phrases and FrozenPhrases share."""

    _SETTINGS = ("min_count", "threshold", "delimiter", "scoring", "connector_words")
    min_count: int
    threshold: float
    delimiter: str
    scoring: Any
    connector_words: frozenset[str]
    _turn: Turn

    def __new__(cls: type[Detector], *arguments: Any, **options: Any) -> Detector:
        detector = super().__new__(cls)
        detector._turn = Turn()
        return detector

    @abstractmethod
    def _table(self) -> _Table: ...

    @abstractmethod
    def _tensors(self) -> dict[str, Array]: ...

    @abstractmethod
    def _take_tensors(self, stored: model_file.Stored) -> None: ...

    def _connectors(self) -> list[bytes]:
        return sorted(map(_encoded, self.connector_words))

    def _join(self, sentence: Iterable[Any]) -> list[Any]:
        table = self._table()
        return table.phrases.join(sentence, table.names, None)

    def __getitem__(self, sentence: Any) -> Any:
        """A sentence with its phrases joined, or a whole corpus, lazily."""
        items = sentence if isinstance(sentence, Iterator) else iter(sentence)
        first = next(items, None)
        if first is None:
            return []
        if items is sentence:
            sentence = chain([first], items)
        if isinstance(first, str) or not isinstance(first, Iterable):
            return self._join(sentence)
        return (
            map(self._join, sentence)
            if isinstance(sentence, Iterator)
            else _Transformed(self, sentence)
        )

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token or phrase, with the score if it is a phrase."""
        table = self._table()
        return iter(table.phrases.join(sentence, table.scored, lambda token: (token, None)))

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        found = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in found if score is not None}

    def export_phrases(self) -> dict[str, float]:
        return dict(self._table().scored)

    @reads_whole
    def _stored(self) -> model_file.Stored:
        state = {name: getattr(self, name) for name in self._SETTINGS}
        state["connector_words"] = sorted(self.connector_words)
        return model_file.Stored(type(self).__name__, state, self._tensors())

    def _restore(self, stored: model_file.Stored) -> None:
        for name in self._SETTINGS:
            setattr(self, name, stored.state[name])
        self.connector_words = frozenset(self.connector_words)
        self._take_tensors(stored)

    __getstate__ = _stored
    __setstate__ = _restore

    def save(self, fname: Location) -> None:
        stored = self._stored()
        if callable(self.scoring):
            raise ValueError("a scoring function cannot be stored: save freeze(), or use pickle")
        stored.save(fname, type(self).__new__(type(self))._restore)

    @classmethod
    def load(cls: type[Detector], fname: Location) -> Detector:
        with model_file.opened(fname, [cls.__name__]) as stored:
            detector = cls.__new__(cls)
            detector._restore(stored)
            return detector


class Phrases(_Detector):
    """Counts adjacent words exactly, and joins the pairs that score above ``threshold``.

    ``scoring`` is ``"default"`` (gensim's), ``"word2phrase"``, ``"npmi"``, or a function with
    gensim's six arguments. A pair seen fewer than ``min_count`` times is a phrase only by a
    function.
    """

    def __init__(
        self,
        sentences: Sentences | None = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Callable[..., float] = "default",
        connector_words: Iterable[str] = frozenset(),
        *,
        corpus_file: Paths | None = None,
    ) -> None:
        refuse_unsupported({"progress_per": progress_per})
        if max_vocab_size != 40_000_000:
            raise ValueError(
                f"max_vocab_size={max_vocab_size} is not supported: counts are never pruned"
            )
        if min_count < 1:
            raise ValueError("min_count should be at least 1")
        if scoring == "npmi" and not -1 <= threshold <= 1:
            raise ValueError("threshold should be between -1 and 1 for npmi scoring")
        if scoring in ("default", "word2phrase") and not threshold > 0:
            raise ValueError(f"threshold should be positive for {scoring} scoring")
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, not {delimiter!r}")
        self.min_count, self.threshold, self.scoring = min_count, threshold, scoring
        self.delimiter, self.connector_words = delimiter, frozenset(connector_words)
        self._reset()
        self._table()
        if sentences is not None or corpus_file is not None:
            self.add_vocab(sentences, corpus_file)

    def _reset(self) -> None:
        self._counts = _core.PhraseCounts(self._connectors(), _encoded(self.delimiter))
        self._selected: tuple[object, _Table] | None = None
        self._vocab: tuple[int, Counter[Any]] | None = None

    def add_vocab(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> None:
        text = Input(sentences, corpus_file, Reading()).read()
        with self._turn.steady:
            self._counts.add(text)

    @property
    def corpus_word_count(self) -> int:
        return self._counts.tokens

    @property
    @reads_whole
    def vocab(self) -> Counter[Any]:
        """A copy of the counts of every word and candidate phrase."""
        if self._vocab is None or self._vocab[0] != self.corpus_word_count:
            words = [str(key).replace(_JOINT, self.delimiter) for key in self._counts.words.keys()]  # noqa: SIM118
            counts = zip(words, self._counts.words.counts().tolist(), strict=True)
            vocab = Counter({word: count for word, count in counts if count})
            for left, right, count in self._counts.pairs().tolist():
                vocab[words[left] + self.delimiter + words[right]] += count
            self._vocab = self.corpus_word_count, vocab
        return self._vocab[1]

    @reads_whole
    def _table(self) -> _Table:
        settings = (self.scoring, self.threshold, self.min_count)
        sources = (settings, self.delimiter, self.corpus_word_count)
        if self._selected is None or self._selected[0] != sources:
            self._selected = sources, _Table(self._counts.select(*settings), self.delimiter)
        return self._selected[1]

    def freeze(self) -> FrozenPhrases:
        return FrozenPhrases(self)

    def _tensors(self) -> dict[str, Array]:
        words = self._counts.words
        totals = np.array([self.corpus_word_count], np.uint64)
        return model_file.key_tensors(words.keys()) | {
            "counts": words.counts(),
            "pairs": self._counts.pairs(),
            "tokens": totals,
        }

    def _take_tensors(self, stored: model_file.Stored) -> None:
        self._reset()
        words = _core.Vocabulary(stored.keys(), stored.tensors["counts"])
        self._counts.restore(words, stored.tensors["pairs"], int(stored.tensors["tokens"][0]))


class FrozenPhrases(_Detector):
    """Only the accepted phrases of a Phrases: small, and closed to more text."""

    def __init__(self, phrases_model: Phrases) -> None:
        for name in self._SETTINGS:
            setattr(self, name, getattr(phrases_model, name))
        self.scoring = (
            getattr(self.scoring, "__name__", "custom") if callable(self.scoring) else self.scoring
        )
        self._frozen = phrases_model._table()

    @property
    def phrasegrams(self) -> Mapping[str, float]:
        return MappingProxyType(self.export_phrases())

    def _table(self) -> _Table:
        return self._frozen

    def _tensors(self) -> dict[str, Array]:
        items = self._frozen.phrases.items()
        return model_file.key_tensors([text for text, _ in items]) | {
            "scores": np.array([score for _, score in items], float)
        }

    def _take_tensors(self, stored: model_file.Stored) -> None:
        phrases = _core.PhraseSet(self._connectors())
        for text, score in zip(stored.keys(), stored.tensors["scores"].tolist(), strict=True):
            phrases.add(_encoded(str(text)), score)
        self._frozen = _Table(phrases, self.delimiter)


Phraser = FrozenPhrases
