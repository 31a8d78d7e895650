"""An epoch on several ranks, as rounds of training and exchanges of rows."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.training.link import Link
from zipfvec.training.team import Report

_STEPS = 8
"""Parts of a round. A new model exchanges after one, then two, and so on."""
_ROWS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Round:
    part: _core.Pass
    rate: float
    effort: float
    """The words that a rank trains on, times the rate."""
    is_last: bool


def _as_array(tally: _core.Tally) -> Array:
    return np.array([tally.words, tally.kept_words, tally.examples, tally.loss], float)


@dataclass
class Rounds:
    link: Link
    trainer: _core.Trainer
    corpus: _core.Corpus
    epoch: _core.Pass
    report: Report
    count: int
    words: float
    """Of the average rank."""

    def __post_init__(self) -> None:
        self._replica, self._total = _core.Replica(self.trainer), np.zeros(4)

    def __iter__(self) -> Iterator[Round]:
        steps, begin, length = _STEPS * self.count, 0, 0 if self.epoch.number == 0 else _STEPS
        while begin < steps:
            length = min(length + 1, _STEPS)
            end = min(begin + length, steps)
            rate = self.epoch.rate_at(begin / steps)
            effort = rate * self.words * (end - begin) / steps
            yield Round(self.epoch.part(begin, end, steps), rate, effort, end == steps)
            begin = end

    def _count(self, everyone: Array) -> _core.Tally:
        self._total += everyone
        words, kept, examples, loss = self._total
        self.report(tally := _core.Tally(int(words), int(kept), int(examples), loss))
        return tally

    def train(self) -> _core.Tally:
        """Each round's changes travel while the next round trains, on another thread."""
        exchange = _core.Exchange(self._replica, self.link.rank, self.link.size, self.count)
        stop = threading.Event()

        def poll(_: _core.Tally) -> None:
            if stop.is_set():
                raise CancelledError

        def deliver(message: Array, sizes: Array, own: _core.Tally) -> tuple[Array, _core.Tally]:
            result = exchange.combine(self.link.scatter(message, sizes))
            results, everyone = self.link.gather(result, _as_array(own))
            return results, self._count(everyone)

        with ThreadPoolExecutor(1) as thread:
            try:
                waiting = None
                for turn in self:
                    training = thread.submit(self.trainer.train, self.corpus, turn.part, poll)
                    results = deliver(*waiting)[0] if waiting else None
                    own = training.result()
                    if results is not None:
                        exchange.apply(results, turn.effort)
                    waiting = (*exchange.pack(turn.effort, turn.rate, turn.is_last), own)
            finally:
                stop.set()
        assert waiting is not None
        results, tally = deliver(*waiting)
        exchange.apply(results, 0)
        return tally

    def train_with(
        self, combine: Callable[[Floats, Array, float], tuple[Floats, float]]
    ) -> _core.Tally:
        """The slow way, for a rule of the caller's: all changed rows, whole, after each round."""
        replica = self._replica
        for turn in self:
            own = self.trainer.train(self.corpus, turn.part, lambda _: None)
            for table, rows in enumerate(self.trainer.table_rows):
                for first in range(0, rows, _ROWS_AT_ONCE):
                    workers = self.link.sum(replica.changed(table, first, first + _ROWS_AT_ONCE))
                    changed = np.flatnonzero(workers)
                    ids, workers = changed + first, workers[changed]
                    sums, effort = combine(replica.pack(table, ids), workers, turn.effort)
                    replica.apply(table, ids, sums, workers, effort)
            tally = self._count(self.link.sum(_as_array(own)))
        return tally
