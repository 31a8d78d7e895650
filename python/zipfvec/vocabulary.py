"""Choosing the words of a model from their counts."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Protocol, TypeAlias

import numpy as np

from zipfvec import _core
from zipfvec._types import Key

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2

TrimRule: TypeAlias = Callable[[Key, int, int], "int | None"]
"""``rule(word, count, min_count)`` returns one of the RULE constants."""


class Countable(Protocol):
    def count(self, min_count: int, /) -> _core.Vocabulary: ...


def choose_words(
    source: Countable,
    min_count: int,
    max_final_vocab: int | None = None,
    trim_rule: TrimRule | None = None,
    known: Container[Key] = (),
) -> tuple[_core.Vocabulary, int]:
    """The words to keep, by falling count, and the ``min_count`` in effect.

    A ``known`` word is kept however rare it is.
    """
    by_count_alone = trim_rule is None and not known
    counted = source.count(min_count if by_count_alone else 1)
    counts = counted.counts()
    if max_final_vocab is not None and max_final_vocab < len(counts):
        # As in gensim, words of equal count stay or go together.
        min_count = max(min_count, int(counts[max_final_vocab]) + 1)
    elif by_count_alone:
        return counted, min_count

    def stays(key: Key, count: int) -> bool:
        verdict = trim_rule(key, count, min_count) if trim_rule else RULE_DEFAULT
        if verdict in (RULE_KEEP, RULE_DISCARD):
            return verdict == RULE_KEEP
        return count >= min_count or key in known

    keys = counted.keys()
    rows = np.flatnonzero(list(map(stays, keys, counts.tolist())))
    chosen = _core.Vocabulary([keys[row] for row in rows], counts[rows])
    chosen.top_count, chosen.line_ends = counted.top_count, counted.line_ends
    return chosen, min_count
