"""Phrase detection, with gensim's interface. Apply a second model to the output for longer ones."""

from __future__ import annotations

import logging
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, wraps
from threading import Event, RLock
from typing import Any, TypeVar, cast

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Paths, Sentences
from zipfvec._watched import WatchedCounter, WatchedDict, watch
from zipfvec.compat.arguments import refuse_hooks, whole
from zipfvec.compat.phrases import (
    SCORERS,
    core_text,
    counts_by_reading,
    phrases_by_reading,
    scorer_of,
    spelt_phrase,
    tokens_in,
    utf8,
)
from zipfvec.corpus import Corpus, Input, Reading
from zipfvec.io.model_file import Stored, key_tensors
from zipfvec.io.saving import added_to
from zipfvec.models.base import Saveable
from zipfvec.models.phrase_joining import PhraseJoining
from zipfvec.vectors.lookup import key_list

ENGLISH_CONNECTOR_WORDS = frozenset({
    "a", "an", "the", "and", "or", "at", "by", "for", "from", "in", "of", "on", "to", "with",
    "without",
})  # fmt: skip
original_scorer, npmi_scorer = SCORERS["original_scorer"], SCORERS["npmi_scorer"]
_PhrasesTransformation = PhraseJoining
Method = TypeVar("Method", bound=Callable[..., Any])
Detector = TypeVar("Detector", bound="_Detector")


def _overrides(detector: _Detector, method: str) -> bool:
    return getattr(type(detector), method) is not getattr(_Detector, method)


def _locked(method: Method) -> Method:
    @wraps(method)
    def alone(self: _Detector, /) -> Any:
        with self._lock:
            return method(self)

    return cast(Method, alone)


class _Table:
    """Accepted phrases, ready to be found in sentences."""

    def __init__(self, phrases: _core.PhraseSet, delimiter: str) -> None:
        self.phrases = phrases
        self.scored = [(spelt_phrase(text, delimiter), score) for text, score in phrases.items()]
        self.names = [name for name, _ in self.scored]

    @cached_property
    def scores(self) -> dict[str, float]:
        return dict(self.scored)


class _Detector(PhraseJoining, Saveable):
    """What Phrases and FrozenPhrases share. The core joins, unless a subclass has its own way."""

    LOADS = ("Phrases", "FrozenPhrases")
    _SETTINGS = ("min_count", "threshold", "delimiter", "scoring", "connector_words")
    _PRIVATE = ("_lock", "_edited", "_selected", "_counts", "_scores", "_view")
    min_count: int
    threshold: float
    delimiter: str
    scoring: Any
    _lock: RLock
    _edited: Event
    """Whether a program has changed ``_view``, which is ``vocab`` or ``phrasegrams``."""
    _selected: tuple[object, _Table] | None = None

    def __new__(cls: type[Detector], *arguments: Any, **options: Any) -> Detector:
        self = super().__new__(cls)
        self._lock, self._edited = RLock(), Event()
        return self

    def _steady(self) -> RLock:
        return self._lock

    @abstractmethod
    def table(self) -> _Table:
        """The phrases that the present counts and settings accept."""

    @abstractmethod
    def _tensors(self) -> dict[str, Array]: ...

    @abstractmethod
    def _take_tensors(self, stored: Stored) -> None: ...

    def _connectors(self) -> list[bytes]:
        return sorted(map(utf8, self.connector_words))

    def score_candidate(
        self, word_a: str, word_b: str, in_between: list[str]
    ) -> tuple[Any, float | None]:
        """Judge two words and the connectors between: the phrase and its score, or two Nones."""
        phrase = self.delimiter.join(map(str, [word_a, *in_between, word_b]))
        score = self.table().scores.get(phrase)
        return None if score is None else phrase, score

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Give each token or phrase of a sentence, with its score if it is a phrase."""
        if _overrides(self, "score_candidate"):
            return super().analyze_sentence(sentence)
        table = self.table()
        return iter(table.phrases.join(sentence, table.scored, lambda token: (token, None)))

    def join(self, sentence: Iterable[Any]) -> list[Any]:
        """Join a sentence's phrases."""
        if _overrides(self, "score_candidate") or _overrides(self, "analyze_sentence"):
            return super().join(sentence)
        table = self.table()
        return table.phrases.join(sentence, table.names, None)

    def export_phrases(self) -> dict[str, float]:
        """List the accepted phrases, with their scores."""
        return dict(self.table().scored)

    @_locked
    def __getstate__(self) -> Stored:
        state = {name: getattr(self, name) for name in self._SETTINGS}
        state["added"] = added_to(self, (*self._SETTINGS, *self._PRIVATE))
        state["connector_words"] = sorted(self.connector_words, key=utf8)
        return Stored(self.KIND, state, self._tensors())

    def _restore(self, stored: Stored) -> None:
        vars(self).update({name: stored.state[name] for name in self._SETTINGS})
        self.connector_words = frozenset(self.connector_words)
        self.scoring = scorer_of(self.scoring)
        self._take_tensors(stored)

    def _require_storable(self) -> None:
        if not isinstance(self.scoring, str):
            raise ValueError("a scoring function cannot be stored: save freeze(), or use pickle")

    @classmethod
    def _class_for(cls, stored: Stored) -> Any:
        """The file decides between the two classes, as in gensim."""
        kind = FrozenPhrases if "scores" in stored.tensors else Phrases
        return cls if issubclass(cls, kind) else kind


class Phrases(_Detector):
    """Finds words that often come together, and joins them.

    ``phrases[sentence]`` joins one sentence's phrases, and ``phrases[corpus]`` those of many.

    Parameters
    ----------
    sentences
        Lists of tokens, or a `Corpus`. A token is a string or an integer.
    min_count
        A pair seen fewer times is no phrase, except by a function of yours.
    threshold
        The score that a phrase must exceed.
    delimiter
        What stands between a phrase's words.
    scoring
        ``"default"`` (gensim's), ``"word2phrase"``, ``"npmi"``, or a function with gensim's six
        arguments.
    connector_words
        Words such as "of", which may stand inside a phrase.
    corpus_file
        Files or folders of tokenised text, with a sentence on each line. Give this or the
        sentences.
    max_vocab_size, progress_per
        Accepted for gensim's programs, and without effect.

    Raises
    ------
    ValueError
        If the threshold does not fit the scoring.
    """

    KIND = "Phrases"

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
        refuse_hooks(self)
        min_count, scoring = whole(min_count), scorer_of(scoring)
        if min_count < 1:
            raise ValueError("min_count should be at least 1")
        if scoring == "npmi" and not -1 <= threshold <= 1:
            raise ValueError("threshold should be between -1 and 1 for npmi scoring")
        if scoring in ("default", "word2phrase") and not threshold > 0:
            raise ValueError(f"threshold should be positive for {scoring} scoring")
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, not {delimiter!r}")
        self.min_count, self.threshold, self.scoring = min_count, threshold, scoring
        self.delimiter, self.connector_words = delimiter, frozenset(key_list(connector_words))
        self.max_vocab_size, self.progress_per = max_vocab_size, progress_per
        self._reset()
        self.table()
        if sentences is not None or corpus_file is not None:
            self.add_vocab(sentences, corpus_file)
        self.add_lifecycle_event("created", logging.DEBUG)

    def __repr__(self) -> str:
        return f"Phrases<min_count={self.min_count}, threshold={self.threshold}>"

    def _reset(self) -> None:
        self._counts = _core.PhraseCounts(self._connectors(), utf8(self.delimiter))
        self._selected = None
        self._view: Counter[Any] | None = None

    def _current_counts(self) -> _core.PhraseCounts:
        """With whatever a program has done to ``vocab``."""
        vocab, tokens = self._view, self.corpus_word_count
        if vocab is not None and self._edited.is_set():
            tensors = counts_by_reading(vocab, tokens, self.delimiter, self.connector_words)
            self._take_tensors(Stored(self.KIND, {}, tensors))
            self._view = vocab
            self._edited.clear()
        return self._counts

    def add_vocab(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> None:
        """Count more text, given as for the constructor."""
        source = Input(sentences, corpus_file, Reading())
        encoded = Corpus.of(source)
        text = (Input(encoded, None, Reading()) if encoded else source).read()
        with self._lock:
            counts = self._current_counts()
            self._view = None
            counts.add(text)

    @property
    def corpus_word_count(self) -> int:
        """The number of tokens that were counted."""
        return self._counts.tokens

    @property
    @_locked
    def vocab(self) -> Counter[Any]:
        """The counts of every word and candidate phrase. Edits hold."""
        if self._view is None:
            words = [spelt_phrase(key, self.delimiter) for key in self._counts.words.keys()]  # noqa: SIM118
            counts = zip(words, self._counts.words.counts().tolist(), strict=True)
            vocab = Counter({word: count for word, count in counts if count})
            for left, right, count in self._counts.pairs().tolist():
                vocab[words[left] + self.delimiter + words[right]] += count
            self._view = watch(WatchedCounter(vocab), self._edited.set)
        return self._view

    @vocab.setter
    def vocab(self, counts: Mapping[str, int]) -> None:
        self._view = watch(WatchedCounter(counts), self._edited.set)
        self._edited.set()

    @_locked
    def table(self) -> _Table:
        counts, settings = self._current_counts(), (self.scoring, self.threshold, self.min_count)
        sources = (settings, self.delimiter, self.corpus_word_count)
        if self._selected is None or self._selected[0] != sources:
            self._selected = sources, _Table(counts.select(*settings), self.delimiter)
        return self._selected[1]

    def freeze(self) -> FrozenPhrases:
        """Keep only the accepted phrases, in a detector that is smaller and takes no more text."""
        return FrozenPhrases(self)

    def _tensors(self) -> dict[str, Array]:
        counts = self._current_counts()
        return key_tensors(counts.words.keys()) | {
            "counts": counts.words.counts(),
            "pairs": counts.pairs(),
            "tokens": np.array([counts.tokens], np.uint64),
        }

    def _take_tensors(self, stored: Stored) -> None:
        counts = _core.PhraseCounts(self._connectors(), utf8(self.delimiter))
        words = _core.Vocabulary(stored.keys(), stored.tensors["counts"])
        counts.restore(words, stored.tensors["pairs"], int(stored.tensors["tokens"][0]))
        self._counts, self._selected, self._view = counts, None, None


class FrozenPhrases(_Detector):
    """The accepted phrases of a `Phrases`. It is small, and takes no more text."""

    KIND = "FrozenPhrases"
    _view: dict[str, float] | None = None

    def __init__(self, phrases_model: Phrases) -> None:
        for name in self._SETTINGS:
            setattr(self, name, getattr(phrases_model, name))
        if not isinstance(self.scoring, str):
            self.scoring = getattr(self.scoring, "__name__", "custom")
        table = phrases_model.table()
        self._scores = dict(table.phrases.items())
        """By a phrase's tokens, with JOINT between them."""
        if _overrides(phrases_model, "score_candidate"):
            candidates = map(tokens_in, self._scores)
            judged = (phrases_model.score_candidate(a, b, rest) for a, *rest, b in candidates)
            self.phrasegrams = {phrase: score for phrase, score in judged if score is not None}
        self.add_lifecycle_event("created", logging.DEBUG)

    def __repr__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"

    @property
    @_locked
    def phrasegrams(self) -> dict[str, float]:
        """Each phrase's score. Edits hold."""
        if self._view is None:
            named = ((spelt_phrase(text, self.delimiter), s) for text, s in self._scores.items())
            self._view = watch(WatchedDict(named), self._edited.set)
        return self._view

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._view = watch(WatchedDict(scores), self._edited.set)
        self._edited.set()

    def _current_scores(self) -> dict[str, float]:
        grams = self._view
        if grams is not None and self._edited.is_set():
            tensors = phrases_by_reading(grams, self.delimiter, self.connector_words)
            self._take_tensors(Stored(self.KIND, {}, tensors))
            self._edited.clear()
        return self._scores

    @_locked
    def table(self) -> _Table:
        scores, sources = self._current_scores(), (self.threshold, self.delimiter)
        if self._selected is None or self._selected[0] != sources:
            phrases = _core.PhraseSet(self._connectors())
            for text, score in scores.items():
                if score > self.threshold:
                    phrases.add(utf8(text), score)
            self._selected = sources, _Table(phrases, self.delimiter)
        return self._selected[1]

    def _tensors(self) -> dict[str, Array]:
        scores = self._current_scores()
        return key_tensors(list(scores)) | {"scores": np.array(list(scores.values()), float)}

    def _take_tensors(self, stored: Stored) -> None:
        scores = stored.tensors["scores"].tolist()
        self._scores = dict(zip(map(core_text, stored.keys()), scores, strict=True))
        self._selected = None


Phraser = FrozenPhrases
