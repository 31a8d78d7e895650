"""Sentences that are held as the numbers of their keys."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Key

_IDS_AT_ONCE = 1 << 18


class Timing(NamedTuple):
    """What is kept of an event log's times."""

    last_visits: list[int]
    """The items of each session's last visit. Empty if the times only give the items' places."""
    start: float
    end: float
    """The first and last times, in microseconds from 1970 if they have a unit."""


@dataclass
class Numbered:
    vocabulary: _core.Vocabulary
    ids: Any
    """The core's corpus or an array, with SENTENCE_END after each sentence."""
    groups: list[Key] | None = field(default=None, kw_only=True, repr=False)
    """For an event log, each session's id, in the order in which iterating gives the sessions."""
    timing: Timing | None = field(default=None, kw_only=True, repr=False)

    def slabs(self) -> Iterator[Array]:
        ids, size = self.ids, _IDS_AT_ONCE
        for first in range(0, len(ids), size):
            yield (
                ids[first : first + size] if isinstance(ids, np.ndarray) else ids.read(first, size)
            )

    def __iter__(self) -> Iterator[list[Key]]:
        """The sentences. Those of a `Corpus` all have a word."""
        keys, begun = np.fromiter(self.vocabulary.keys(), object), list[Key]()
        for ids in self.slabs():
            tokens, start = keys.take(ids, mode="clip").tolist(), 0
            for end in np.flatnonzero(ids == _core.SENTENCE_END).tolist():
                yield begun + tokens[start:end]
                begun, start = [], end + 1
            begun += tokens[start:]

    def have_any(self, words: Container[Key]) -> Array:
        """For each sentence, whether it has one of the words."""
        flags = np.array([*(key in words for key in self.vocabulary.keys()), False])  # noqa: SIM118
        seen, totals = 0, [np.zeros(1, int)]
        for ids in self.slabs():
            sums = seen + flags.take(ids, mode="clip").cumsum()
            totals.append(sums[ids == _core.SENTENCE_END])
            seen = sums[-1]
        return np.diff(np.concatenate(totals)) > 0
