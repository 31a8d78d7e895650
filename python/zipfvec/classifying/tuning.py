"""Trials on most of the texts, which choose how hard to train and measure the result."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zipfvec._types import Array
from zipfvec.classifying.answers import Answers
from zipfvec.classifying.calibration import USUAL, Scored, softmax_curve
from zipfvec.classifying.descent import STAGES, Descent, Run
from zipfvec.evaluation.rates import Rate

_PARTS = 10
"""A held-out part has one text in this many, or fewer."""
_MOST_TEXTS, _MOST_SCORES = 5000, 5_000_000
_ENOUGH_TEXTS, _MOST_WORDS_IN_FOLDS = 1000, 2_000_000
"""While a part has fewer texts than this, and trials are cheap, further parts take its place."""
_FEWEST_TEXTS = 10
"""With fewer in a part, nothing is tried."""
_FEWEST_STAGES, _LEAST_GAIN = 3, 0.01
"""After that many, a stage that lowers the loss by a smaller share is the last that is tried."""


class Outcome(NamedTuple):
    stages: int
    curve: Array
    chose_by: Scored | None
    held_out: Rate | None


class Trials:
    """Part 0 is only reported. Equal texts fall into one part, or they would flatter it."""

    def __init__(self, descent: Descent, answers: Answers, seed: int) -> None:
        self._descent, self._answers, ranks = descent, answers, descent.ranks
        digests = descent.texts.digests()
        # The digests are uniform, and stay so when they are multiplied by an odd number.
        places = digests * (np.random.default_rng(seed).integers(2**64, dtype="u8") | 1) / 2**64
        self._is_first = np.zeros(len(answers), bool)
        self._is_first[np.unique(digests, return_index=True)[1]] = True
        distinct = sum(ranks.gathered(int(self._is_first.sum())))
        self._size = min(distinct // _PARTS, _MOST_TEXTS, _MOST_SCORES // len(descent.offsets))
        self._parts = (places * distinct / max(self._size, 1)).clip(0, _PARTS).astype(np.uint8)
        affordable = _MOST_WORDS_IN_FOLDS // ranks.totals(descent.texts.corpus).words
        wanted = math.ceil(_ENOUGH_TEXTS / max(self._size, 1))
        self._folds = max(min(wanted, affordable, _PARTS - 1), 1)

    def _joined(self, parts: list[Scored]) -> Scored:
        return Scored(*map(np.concatenate, zip(*parts, strict=True)))

    def _scored(self, run: Run, texts: Array) -> Scored:
        truth = self._answers.table(texts, len(self._descent.offsets))
        own = Scored(run.scores(texts), truth, self._answers.weights[texts])
        return self._joined(self._descent.ranks.gathered(own))

    def _trial(self, part: int) -> Iterator[tuple[Scored, Scored]]:
        """After each stage: this part and the reported one, with each distinct text once."""
        own, reported = self._parts == part, self._parts == 0
        run = Run(self._descent, self._answers.without(own | reported), len(STAGES), "Trial epoch")
        own, reported = (np.flatnonzero(each & self._is_first) for each in (own, reported))
        for _ in run:
            yield self._scored(run, own), self._scored(run, reported)

    def outcome(self) -> Outcome:
        best, lowest = Outcome(len(STAGES), USUAL, None, None), math.inf
        if self._size < _FEWEST_TEXTS:
            return best
        # One trial at a time is in memory, so only the last can stop early.
        ended = [list(self._trial(part)) for part in range(2, self._folds + 1)]
        for stage, trials in enumerate(zip(self._trial(1), *ended, strict=True), 1):
            held, reported = self._joined([own for own, _ in trials]), trials[0][1]
            if not (held.truth.any() and reported.weights.any()):
                break
            curve, loss = softmax_curve(held)
            if loss < lowest:
                best = Outcome(stage, curve, held, Rate(reported.hit_rate, len(reported.truth)))
            if stage >= _FEWEST_STAGES and loss > (1 - _LEAST_GAIN) * lowest:
                break
            lowest = min(loss, lowest)
        return best
