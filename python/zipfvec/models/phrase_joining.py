"""Applying a phrase detector to a sentence or a corpus."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from zipfvec._types import Sentences
from zipfvec.corpus import Corpus
from zipfvec.io.batches import is_missing
from zipfvec.vectors.lookup import key_list


class _Transformed:
    """A corpus with its phrases joined as it is read. It can be read as often as its source."""

    def __init__(self, detector: PhraseJoining, corpus: Any) -> None:
        self._detector, self.corpus = detector, corpus

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self._detector.join_row, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: int | slice) -> Any:
        part = self.corpus[index]
        is_many = isinstance(index, (slice, Iterable)) and not isinstance(index, str)
        return _Transformed(self._detector, part) if is_many else self._detector.join_row(part)


class PhraseJoining:
    """Joins, greedily from the left, whatever a subclass's ``score_candidate`` accepts."""

    def __init__(self, connector_words: Iterable[str]) -> None:
        self.connector_words = frozenset(key_list(connector_words))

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

    def join_row(self, row: Any) -> list[Any]:
        """A table's empty cell is a sentence without words."""
        return [] if is_missing(row) else self.join(row)

    def __getitem__(self, sentence: Any) -> Any:
        """A sentence with its phrases joined, or a whole corpus, lazily. A Corpus gives another."""
        if isinstance(sentence, Corpus):
            joined = Corpus.read(_Transformed(self, sentence), min_count=1)
            return replace(joined, tokenizer=sentence.tokenizer, groups=sentence.groups)
        items = sentence if isinstance(sentence, Iterator) else iter(sentence)
        start = list(islice(items, 1))
        if items is sentence:
            sentence = chain(start, items)
        if not start:
            return []
        first, is_lazy = start[0], isinstance(sentence, Iterator)
        if isinstance(first, str) or not (isinstance(first, Iterable) or is_missing(first)):
            return self.join(sentence)
        return map(self.join_row, sentence) if is_lazy else _Transformed(self, sentence)

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        """List the phrases that occur in some sentences, with their scores."""
        found = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in found if score is not None}
