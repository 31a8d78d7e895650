"""An epoch on several ranks, as rounds of training and exchanges of rows."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.training.link import Link
from zipfvec.training.ranks import Report

_STEPS = 8
"""Parts of a round. A new model exchanges after one, then two, and so on."""


@dataclass(frozen=True)
class Round:
    part: _core.Pass
    rate: float
    effort: float
    """The words that a rank trains on, times the rate."""
    is_last: bool
    fits_unit: bool
    """Whether the type of number and its range are first fitted to the rows."""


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
    overlaps: bool
    """Whether a round's changes travel while the next round trains, and so come a round late."""

    def __post_init__(self) -> None:
        self._replica, self._total = _core.Replica(self.trainer, self.overlaps), np.zeros(4)
        self._workers, self._is_int16 = 0, False

    def __iter__(self) -> Iterator[Round]:
        steps, begin, length = _STEPS * self.count, 0, 0 if self.epoch.number == 0 else _STEPS
        checked = 0
        while begin < steps:
            length = min(length + 1, _STEPS)
            end = min(begin + length, steps)
            rate = self.epoch.rate_at(begin / steps)
            effort = rate * self.words * (end - begin) / steps
            # A new model's numbers grow fastest.
            is_due = begin - checked > min(steps / 8, steps if self.epoch.number else checked / 2)
            checked = begin if is_due else checked
            yield Round(self.epoch.part(begin, end, steps), rate, effort, end == steps, is_due)
            begin = end

    def _count(self, everyone: Array) -> _core.Tally:
        self._total += everyone
        words, kept, examples, loss = self._total
        facts = self._workers, self._is_int16
        self.report(tally := _core.Tally(int(words), int(kept), int(examples), loss, *facts))
        return tally

    def train(self) -> _core.Tally:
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
                for each in self:
                    if waiting and not self.overlaps:
                        exchange.apply(deliver(*waiting)[0], 0)
                        waiting = None
                    if each.fits_unit:
                        # From the agreed rows, so that all ranks round alike.
                        self.trainer.fit_unit(self.epoch, self._replica)
                    training = thread.submit(self.trainer.train, self.corpus, each.part, poll)
                    results = deliver(*waiting)[0] if waiting else None
                    own = training.result()
                    self._workers = max(self._workers, own.workers)
                    self._is_int16 = own.is_int16
                    if results is not None:
                        exchange.apply(results, each.effort)
                    waiting = (*exchange.pack(each.effort, each.rate, each.is_last), own)
            finally:
                stop.set()
        assert waiting is not None
        results, tally = deliver(*waiting)
        exchange.apply(results, 0)
        return tally
