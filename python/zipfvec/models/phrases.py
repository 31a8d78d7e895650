"""Phrase detection, with gensim's interface. Apply a second model to the output for longer ones."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np

from zipfvec import _core
from zipfvec._turns import Turn, reads_whole
from zipfvec._types import Array, Location, Paths, Sentences
from zipfvec.compat import conversion
from zipfvec.compat.arguments import refuse_hooks, whole
from zipfvec.compat.phrases import (
    JOINT,
    SCORERS,
    WatchedCounts,
    WatchedScores,
    counts_by_reading,
    phrases_by_reading,
    scorer_of,
    utf8,
)
from zipfvec.compat.saving import SaveLoad
from zipfvec.corpus import Input, Reading
from zipfvec.io.model_file import Stored, key_tensors
from zipfvec.models.phrase_joining import PhraseJoining, _Transformed  # noqa: F401  In pickles.

ENGLISH_CONNECTOR_WORDS = frozenset({
    "a", "an", "the", "and", "or", "at", "by", "for", "from", "in", "of", "on", "to", "with",
    "without",
})  # fmt: skip
original_scorer, npmi_scorer = SCORERS["original_scorer"], SCORERS["npmi_scorer"]
_PhrasesTransformation = PhraseJoining
Detector = TypeVar("Detector", bound="_Detector")


class _Table:
    """Accepted phrases, ready to be found in sentences."""

    def __init__(self, phrases: _core.PhraseSet, delimiter: str) -> None:
        self.phrases = phrases
        self.scored = [(text.replace(JOINT, delimiter), score) for text, score in phrases.items()]
        self.names = [name for name, _ in self.scored]

    @cached_property
    def scores(self) -> dict[str, float]:
        return dict(self.scored)


class _Detector(PhraseJoining, SaveLoad):
    """What Phrases and FrozenPhrases share. The core joins, unless a subclass has its own way."""

    _KIND: ClassVar[str]
    _LOADS = ("Phrases", "FrozenPhrases")
    _SETTINGS = ("min_count", "threshold", "delimiter", "scoring", "connector_words")
    min_count: int
    threshold: float
    delimiter: str
    scoring: Any
    _turn: Turn
    _selected: tuple[object, _Table] | None = None

    def __new__(cls: type[Detector], *arguments: Any, **options: Any) -> Detector:
        detector = super().__new__(cls)
        detector._turn = Turn()
        return detector

    @abstractmethod
    def _table(self) -> _Table: ...

    @abstractmethod
    def _tensors(self) -> dict[str, Array]: ...

    @abstractmethod
    def _take_tensors(self, stored: Stored) -> None: ...

    def _connectors(self) -> list[bytes]:
        return sorted(map(utf8, self.connector_words))

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(_Detector, method)

    def score_candidate(
        self, word_a: str, word_b: str, in_between: list[str]
    ) -> tuple[Any, float | None]:
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self._table().scores.get(phrase)
        return None if score is None else phrase, score

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        if self._overrides("score_candidate"):
            return super().analyze_sentence(sentence)
        table = self._table()
        return iter(table.phrases.join(sentence, table.scored, lambda token: (token, None)))

    def _join(self, sentence: Iterable[Any]) -> list[Any]:
        if self._overrides("score_candidate") or self._overrides("analyze_sentence"):
            return super()._join(sentence)
        table = self._table()
        return table.phrases.join(sentence, table.names, None)

    def export_phrases(self) -> dict[str, float]:
        return dict(self._table().scored)

    @reads_whole
    def __getstate__(self) -> Stored:
        state = {name: getattr(self, name) for name in self._SETTINGS} | self._extras()
        state["connector_words"] = sorted(self.connector_words)
        return Stored(self._KIND, state, self._tensors())

    def __setstate__(self, state: Stored | dict[str, Any]) -> None:
        stored = state if isinstance(state, Stored) else conversion.phrases(conversion.held(state))
        vars(self).update({name: stored.state[name] for name in self._SETTINGS})
        self._take_extras(stored)
        self.connector_words = frozenset(self.connector_words)
        self.scoring = scorer_of(self.scoring)
        self._take_tensors(stored)

    def _write(self, location: Location) -> None:
        if not isinstance(self.scoring, str):
            raise ValueError("a scoring function cannot be stored: save freeze(), or use pickle")
        self.__getstate__().save(location, self._restore)

    @classmethod
    def _restore(cls, stored: Stored) -> Any:
        """The file decides between the two classes, as in gensim."""
        kind: Any = FrozenPhrases if "scores" in stored.tensors else Phrases
        kind = cls if issubclass(cls, kind) else kind
        detector = kind.__new__(kind)
        _Detector.__setstate__(detector, stored)
        return detector


class Phrases(_Detector):
    """Counts adjacent words exactly, and joins the pairs that score above ``threshold``.

    ``scoring`` is ``"default"`` (gensim's), ``"word2phrase"``, ``"npmi"``, or a function with
    gensim's six arguments. A pair seen fewer than ``min_count`` times is a phrase only by a
    function.
    """

    _KIND = "Phrases"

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
        self.delimiter, self.connector_words = delimiter, frozenset(connector_words)
        self.max_vocab_size, self.progress_per = max_vocab_size, progress_per
        self._reset()
        self._table()
        if sentences is not None or corpus_file is not None:
            self.add_vocab(sentences, corpus_file)
        self._note("created")

    def __repr__(self) -> str:
        return f"Phrases<min_count={self.min_count}, threshold={self.threshold}>"

    def _reset(self) -> None:
        self._counts = _core.PhraseCounts(self._connectors(), utf8(self.delimiter))
        self._selected = None
        self._vocab: WatchedCounts | None = None

    def _current_counts(self) -> _core.PhraseCounts:
        """With whatever a program has done to ``vocab``."""
        vocab, tokens = self._vocab, self.corpus_word_count
        if vocab is not None and vocab.is_edited:
            tensors = counts_by_reading(vocab, tokens, self.delimiter, self.connector_words)
            self._take_tensors(Stored(self._KIND, {}, tensors))
            self._vocab, vocab.is_edited = vocab, False
        return self._counts

    def add_vocab(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> None:
        text = Input(sentences, corpus_file, Reading()).read()
        with self._turn.steady:
            counts = self._current_counts()
            self._vocab = None
            counts.add(text)

    @property
    def corpus_word_count(self) -> int:
        return self._counts.tokens

    @property
    @reads_whole
    def vocab(self) -> Counter[Any]:
        """The counts of every word and candidate phrase. Edits hold."""
        if self._vocab is None:
            words = [str(key).replace(JOINT, self.delimiter) for key in self._counts.words.keys()]  # noqa: SIM118
            counts = zip(words, self._counts.words.counts().tolist(), strict=True)
            vocab = Counter({word: count for word, count in counts if count})
            for left, right, count in self._counts.pairs().tolist():
                vocab[words[left] + self.delimiter + words[right]] += count
            self._vocab = WatchedCounts(vocab)
            self._vocab.is_edited = False
        return self._vocab

    @vocab.setter
    def vocab(self, counts: Mapping[str, int]) -> None:
        self._vocab = WatchedCounts(counts)

    @reads_whole
    def _table(self) -> _Table:
        counts, settings = self._current_counts(), (self.scoring, self.threshold, self.min_count)
        sources = (settings, self.delimiter, self.corpus_word_count)
        if self._selected is None or self._selected[0] != sources:
            self._selected = sources, _Table(counts.select(*settings), self.delimiter)
        return self._selected[1]

    def freeze(self) -> FrozenPhrases:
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
        self._counts, self._selected, self._vocab = counts, None, None


class FrozenPhrases(_Detector):
    """Only the accepted phrases of a Phrases: small, and closed to more text."""

    _KIND = "FrozenPhrases"
    _phrasegrams: WatchedScores | None = None

    def __init__(self, phrases_model: Phrases) -> None:
        for name in self._SETTINGS:
            setattr(self, name, getattr(phrases_model, name))
        if not isinstance(self.scoring, str):
            self.scoring = getattr(self.scoring, "__name__", "custom")
        table = phrases_model._table()
        self._scores = dict(table.phrases.items())
        """By a phrase's tokens, with JOINT between them."""
        if phrases_model._overrides("score_candidate"):
            candidates = (text.split(JOINT) for text in self._scores)
            judged = (phrases_model.score_candidate(a, b, rest) for a, *rest, b in candidates)
            self.phrasegrams = {phrase: score for phrase, score in judged if score is not None}
        self._note("created")

    def __repr__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"

    @property
    @reads_whole
    def phrasegrams(self) -> dict[str, float]:
        """Each phrase's score. Edits hold."""
        if self._phrasegrams is None:
            self._phrasegrams = WatchedScores(
                (text.replace(JOINT, self.delimiter), score) for text, score in self._scores.items()
            )
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._phrasegrams = WatchedScores(scores)
        self._phrasegrams.is_edited = True

    def _current_scores(self) -> dict[str, float]:
        grams = self._phrasegrams
        if grams is not None and grams.is_edited:
            tensors = phrases_by_reading(grams, self.delimiter, self.connector_words)
            self._take_tensors(Stored(self._KIND, {}, tensors))
            grams.is_edited = False
        return self._scores

    @reads_whole
    def _table(self) -> _Table:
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
        self._scores = dict(zip(map(str, stored.keys()), scores, strict=True))
        self._selected = None


Phraser = FrozenPhrases
