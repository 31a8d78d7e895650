"""A shop's sessions, and the last items that are held out of them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from zipfvec._types import Array, Key
from zipfvec.corpus import Corpus

_MOST_QUESTIONS = 12_000
_SCORES_IN_TEST = 2_000_000_000


def ids_of(corpus: Corpus) -> Array:
    """With -1 after each session."""
    return corpus.ids.read(0, len(corpus.ids)).view(np.int32)


class Log:
    def __init__(self, sessions: Any, ordered: bool, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._read(sessions)
        sample = [self._session(n) for n in self._random.permutation(len(self._ends))[:5000]]
        self.ordered = ordered
        self.has_repeats = 1000 * sum(len(set(each)) < len(each) for each in sample) > len(sample)
        if not self.ordered:
            self._read(self._random.permutation(np.array(items, object)) for items in self.corpus)

    def _read(self, sessions: Any) -> None:
        corpus = sessions if isinstance(sessions, Corpus) else Corpus.read(sessions, min_count=1)
        self.corpus = replace(corpus, min_count=1, tokenizer=str.split)
        self._ids, self._keys = ids_of(corpus), np.fromiter(corpus.keys, object)
        self._ends = np.flatnonzero(self._ids < 0)
        self._starts = np.append(0, self._ends[:-1] + 1)

    def _session(self, number: int) -> list[Key]:
        return self._keys[self._ids[self._starts[number] : self._ends[number]]].tolist()

    def split(self) -> tuple[Iterable[list[Key]], list[list[Key]]]:
        """The sessions without some last items, and the whole sessions that lost one."""
        lengths, numbers = self._ends - self._starts, np.arange(len(self._ends))
        # Half of the sessions of two items stay whole, or a log of those would teach nothing.
        eligible = np.flatnonzero((lengths > 2) | ((lengths == 2) & (numbers % 2 == 1)))
        most = min(_MOST_QUESTIONS, max(_SCORES_IN_TEST // len(self._keys), 1000))
        chosen = set(self._random.permutation(eligible)[:most].tolist())

        def rest() -> Iterator[list[Key]]:
            for number, items in enumerate(self.corpus):
                yield items[:-1] if number in chosen else items

        return rest(), [self._session(number) for number in sorted(chosen)]
