"""Choosing the terms' weights on held-out items."""

import math
from dataclasses import dataclass

import numpy as np

from zipfvec._types import Array, Floats, Key
from zipfvec.evaluation.rates import Rate
from zipfvec.recommending.histories import Histories
from zipfvec.recommending.scoring import NEVER, RIVALS, TERMS, Blend, Scorer, has_fitted_repeats
from zipfvec.vectors.weights import Weights

_CANDIDATES = 100
_PRIOR = {name: term.prior for name, term in TERMS.items() if term.prior}
_PULL_OF_PRIOR = 3.0
_FEWEST_IN_REFIT, _WORTH_OF_BLEND = 100, 2000
"""In questions."""


def most_questions(items: int) -> int:
    """Each costs a score for every item."""
    return min(12_000, max(2_000_000_000 // items, 1000))


def prior(repeat_rate: float | None) -> Blend:
    """None stands for a shop that offers nobody an item again."""
    return _PRIOR | {"again": NEVER if repeat_rate is None else math.log(repeat_rate)}


def _likeliest(places: Array, features: Floats, start: Array) -> Array:
    """The weights under which a softmax best predicts the answers, by Newton's method."""
    answers = features[np.arange(len(places)), places].sum(axis=0, dtype=float)

    def judged(weights: Array) -> tuple[float, Array]:
        scores = features @ weights.astype(np.float32)
        odds = np.exp(scores - (top := scores.max(axis=1, keepdims=True)))
        totals = odds.sum(axis=1, keepdims=True)
        fit = answers @ weights - (top + np.log(totals)).sum(dtype=float)
        return fit - _PULL_OF_PRIOR / 2 * np.square(weights - start).sum(), odds / totals

    weights, (fit, shares) = start, judged(start)
    for _ in range(12):
        weighted = features * shares[..., None]
        means, flat = weighted.sum(axis=1), (-1, len(TERMS))
        curvature = weighted.reshape(flat).T @ features.reshape(flat) - means.T @ means
        slope = answers - means.sum(axis=0) - _PULL_OF_PRIOR * (weights - start)
        step = np.linalg.solve(curvature + _PULL_OF_PRIOR * np.eye(len(TERMS)), slope)
        while (trial := judged(weights + step))[0] < fit and abs(step).max() > 1e-4:
            step /= 2
        weights, gain, (fit, shares) = weights + step, trial[0] - fit, trial
        if gain < 0.1:
            break
    return weights


@dataclass
class Questions:
    """Histories, and the row of the item that followed each. That is -1 for an unknown item."""

    scorer: Scorer
    histories: Histories
    answers: Array

    @classmethod
    def of(cls, sessions: list[list[Key]], weights: Weights, workers: int) -> "Questions":
        histories = Histories.of((items[:-1] for items in sessions), weights.rows)
        answers = np.array([weights.rows.get(items[-1], -1) for items in sessions], int)
        return cls(Scorer.of(weights, workers), histories, answers)

    def fitted(self, start: Blend, prior: Blend, fits_repeats: bool) -> Blend:
        """The weights that best order the candidates which ``start`` finds."""
        fixed = (
            {} if fits_repeats else {n: prior.get(n, 0) for n, t in TERMS.items() if t.is_repeat}
        )
        places, features = self.scorer.explained(self.histories, start, self.answers, _CANDIDATES)
        features[..., [name in fixed for name in TERMS]] = 0
        centre = np.array([0 if name in fixed else prior.get(name, 0) for name in TERMS])
        weights = dict(zip(TERMS, _likeliest(places, features, centre).tolist(), strict=True))
        return {name: weight for name, weight in (weights | fixed).items() if weight}

    def _ranks(self, blend: Blend, topn: int) -> Array:
        """Of each answer, from 0, or infinity."""
        rows, _ = self.scorer.best(self.histories, blend, topn)
        is_answer = (rows == self.answers[:, None]) & (rows >= 0)
        return np.where(is_answer.any(axis=1), is_answer.argmax(axis=1), np.inf)

    def hit_rate(self, blend: Blend) -> Rate:
        return Rate(float(np.mean(self._ranks(blend, 10) < 10)), len(self.answers))

    def gains(self, blend: Blend) -> Array:
        """Of each answer among the candidates. They are steadier than hits."""
        return 1 / np.log2(self._ranks(blend, _CANDIDATES) + 2)

    def rivals(self, may_repeat: bool) -> dict[str, Blend]:
        """Each may offer items again, if that serves it better."""
        rules = [{"again": NEVER}, {"again at once": NEVER}, {}][: 3 if may_repeat else 1]
        choices = {name: [blend | rule for rule in rules] for name, blend in RIVALS.items()}
        return {
            name: max(own, key=lambda blend: self.gains(blend).sum()) if own[1:] else own[0]
            for name, own in choices.items()
        }


def is_clearly_better(gains: Array, earlier: Array) -> bool:
    """By more than a standard error, on the same questions."""
    return bool((gains - earlier).sum() > np.linalg.norm(gains - earlier))


def refitted(blend: Blend, sessions: list[list[Key]], weights: Weights, workers: int) -> Blend:
    """From sessions that the model has not had. Its vectors fall behind its pairs as it goes on."""
    asked = [items for items in sessions if len(items) > 1]
    asked = asked[:: 1 + len(asked) // most_questions(len(weights))]
    if len(asked) < _FEWEST_IN_REFIT:
        return blend
    fitted = Questions.of(asked, weights, workers).fitted(blend, blend, has_fitted_repeats(blend))
    share = len(asked) / (len(asked) + _WORTH_OF_BLEND)
    return {n: (own := blend.get(n, 0)) + share * (weight - own) for n, weight in fitted.items()}
