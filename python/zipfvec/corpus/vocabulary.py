"""Choosing the words of a model, and encoding text by them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from zipfvec import _core
from zipfvec._types import Key
from zipfvec.corpus.inputs import Input

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2

TrimRule: TypeAlias = Callable[[Key, int, int], "int | None"]
"""``rule(word, count, min_count)`` returns one of the RULE constants."""
Counter: TypeAlias = Callable[[int], _core.Vocabulary]
"""Gives the words that reach a count, by falling count."""

_OWN_NUMBERS = np.zeros(0, np.uint32)


def index_of(keys: Sequence[Key]) -> _core.Vocabulary:
    return _core.Vocabulary(keys, np.zeros(len(keys), np.uint64))


@dataclass(frozen=True)
class Selection:
    min_count: int
    most_words: int | None = None
    rule: TrimRule | None = None
    known: Sequence[Key] = ()
    """The words that the model has already. They come first, however rare they are."""

    def apply(self, count: Counter) -> tuple[_core.Vocabulary, int]:
        """The words to keep, and the ``min_count`` in effect."""
        rule, known = self.rule, index_of(self.known) if self.known else None
        verdicts: dict[int | None, bool] = {RULE_KEEP: True, RULE_DISCARD: False}
        keeps = None if rule is None else lambda *seen: verdicts.get(rule(*seen))
        return _core.choose_words(count, self.min_count, self.most_words, keeps, known)

    def of_counts(self, word_freq: Mapping[Key, int]) -> tuple[_core.Vocabulary, int]:
        counts = np.array(list(word_freq.values()))
        if not (counts >= 0).all() or (counts % 1).any():
            raise ValueError("word_freq must hold whole counts, none of them negative")
        return self.apply(_core.Vocabulary(word_freq, counts).ranked)


def recording(rule: TrimRule | None, counts: dict[Key, int]) -> TrimRule:
    """``rule``, which also notes the count of every word, kept or not."""

    def record(word: Key, count: int, min_count: int) -> int | None:
        counts[word] = count
        return rule(word, count, min_count) if rule else None

    return record


class Builder:
    """Turns input into words and ids. MPI's ranks override the reading and the sums."""

    def read(self, source: Input) -> _core.RawCorpus:
        return source.read()

    def counter(self, raw: _core.RawCorpus) -> Counter:
        return raw.count

    def totals(self, corpus: _core.Corpus) -> _core.CorpusTotals:
        return corpus.totals

    def any(self, flag: bool) -> bool:
        return flag

    def build(
        self, source: Input, selection: Selection, *, keeps_unknown: bool = False
    ) -> tuple[_core.Vocabulary, _core.Corpus, int]:
        """The words, the text as their ids, and the ``min_count`` in effect.

        With ``keeps_unknown``, all other words take the id after the last word's.
        """
        raw = self.read(source)
        words, min_count = selection.apply(self.counter(raw))
        ids = raw.encode(words, len(words) if keeps_unknown else None, _OWN_NUMBERS)
        if not selection.known:
            _core.require_trainable(self.totals(ids), words, min_count, source.name)
        return words, ids, min_count

    def encode(
        self, source: Input, rows: Mapping[Key, int], *, keeps_unknown: bool = False
    ) -> _core.Corpus:
        """The text as ``rows``, at a cost that does not grow with how many of those there are."""
        raw = self.read(source)
        if raw.tokens < len(rows):
            words = raw.count(1)
            ids = [rows.get(key, _core.NO_WORD) for key in words.keys()]  # noqa: SIM118
        else:
            words, ids = index_of(list(rows)), list(rows.values())
        return raw.encode(words, len(rows) if keeps_unknown else None, np.array(ids, np.uint32))
