"""Trials on most of the texts, which choose how hard to train and measure the result."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zipfvec._types import Array
from zipfvec.classifying.answers import Answers
from zipfvec.classifying.calibration import USUAL, Scored, softmax_curve
from zipfvec.classifying.descent import STAGES, Descent, Run
from zipfvec.classifying.features import census
from zipfvec.evaluation.rates import Rate

_PARTS = 10
"""A held-out part has about one text in this many, or fewer."""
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
        self._digests, random = descent.texts.digests(), np.random.default_rng(seed)
        distinct = sum(ranks.gathered(int(np.count_nonzero(np.diff(np.sort(self._digests))) + 1)))
        self._size = min(distinct // _PARTS, _MOST_TEXTS, _MOST_SCORES // len(descent.offsets))
        # The digests are uniform, and stay so when they are multiplied by an odd number.
        places = self._digests * (random.integers(2**64, dtype="u8") | np.uint64(1)) / 2.0**64
        self._parts = (places * distinct / max(self._size, 1)).clip(0, _PARTS).astype(np.uint8)
        self._random = np.random.default_rng([seed, ranks.rank])
        affordable = _MOST_WORDS_IN_FOLDS // ranks.totals(descent.texts.corpus).words
        wanted = math.ceil(_ENOUGH_TEXTS / max(self._size, 1))
        self._folds = max(min(wanted, affordable, _PARTS - 1), 1)

    def _joined(self, parts: list[Scored]) -> Scored:
        return Scored(*map(np.concatenate, zip(*parts, strict=True)))

    def _one_of_each(self, part: int) -> Array:
        """Of copies, whose labels may differ, one is taken at random."""
        ranks, texts = (
            self._descent.ranks,
            self._random.permutation(np.flatnonzero(self._parts == part)),
        )
        digests, firsts = np.unique(self._digests[texts], return_index=True)
        of_others = np.concatenate([digests[:0], *ranks.gathered(digests)[: ranks.rank]])
        return np.sort(texts[firsts[~np.isin(digests, of_others)]])

    def _scored(self, run: Run, texts: Array) -> Scored:
        truth = self._answers.table(texts, len(self._descent.offsets))
        own = Scored(run.scores(texts), truth, self._answers.weights[texts])
        return self._joined(self._descent.ranks.gathered(own))

    def _trial(self, part: int) -> Iterator[tuple[Scored, Scored]]:
        """After each stage: this part, and the reported one. Neither has a say in the features."""
        descent, answers = self._descent, self._answers.without(np.isin(self._parts, (0, part)))
        chosen = census(descent.texts, answers, len(descent.offsets), descent.ranks)
        run = Run(descent, chosen, answers, len(STAGES), "Trial epoch")
        own, reported = self._one_of_each(part), self._one_of_each(0)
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
