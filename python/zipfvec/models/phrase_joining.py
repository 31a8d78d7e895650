"""Applying a phrase detector to a sentence or a corpus."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from zipfvec._types import Sentences


class _Transformed:
    """A corpus with its phrases joined as it is read. It can be read as often as its source."""

    def __init__(self, detector: PhraseJoining, corpus: Any) -> None:
        self._detector, self.corpus = detector, corpus

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self._detector.join, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: int) -> list[Any]:
        return self._detector.join(self.corpus[index])


class PhraseJoining:
    """Joins, greedily from the left, whatever a subclass's ``score_candidate`` accepts."""

    def __init__(self, connector_words: Iterable[str]) -> None:
        self.connector_words = frozenset(connector_words)

    def score_candidate(
        self, word_a: str, word_b: str, in_between: list[str]
    ) -> tuple[Any, float | None]:
        """The phrase and its score, or two Nones."""
        raise NotImplementedError("a subclass must define score_candidate")

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token or phrase, with the score if it is a phrase."""
        held: list[str] = []
        for token in sentence:
            if token in self.connector_words:
                if held:
                    held.append(token)
                else:
                    yield token, None
                continue
            phrase, score = self.score_candidate(held[0], token, held[1:]) if held else ("", None)
            yield from [(word, None) for word in held] if score is None else [(phrase, score)]
            held = [token] if score is None else []
        yield from ((word, None) for word in held)

    def join(self, sentence: Iterable[Any]) -> list[Any]:
        return [token for token, _ in self.analyze_sentence(sentence)]

    def __getitem__(self, sentence: Any) -> Any:
        """A sentence with its phrases joined, or a whole corpus, lazily."""
        items = sentence if isinstance(sentence, Iterator) else iter(sentence)
        first = next(items, None)
        if first is None:
            return []
        if items is sentence:
            sentence = chain([first], items)
        if isinstance(first, str) or not isinstance(first, Iterable):
            return self.join(sentence)
        return (
            map(self.join, sentence)
            if isinstance(sentence, Iterator)
            else _Transformed(self, sentence)
        )

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        found = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in found if score is not None}
