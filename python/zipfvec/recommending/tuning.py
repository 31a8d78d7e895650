"""Choosing the terms' weights on held-out items."""

from dataclasses import dataclass

import numpy as np

from zipfvec._types import Array, Floats
from zipfvec.recommending.histories import Histories
from zipfvec.recommending.scoring import NEVER, TERMS, Blend, Scorer

_CANDIDATES = 100
_PRIOR = {name: term.prior for name, term in TERMS.items() if term.prior}
_PULL_OF_PRIOR = 3.0


def prior(has_repeats: bool) -> Blend:
    return _PRIOR if has_repeats else _PRIOR | {"again": NEVER}


def _likeliest(places: Array, features: Floats) -> Array:
    """The weights under which a softmax best predicts the answers, by Newton's method."""
    start = np.array([_PRIOR.get(term, 0) for term in TERMS])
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

    histories: Histories
    answers: Array
    has_repeats: bool

    def fitted(self, scorer: Scorer, start: Blend) -> Blend:
        """The weights that best order the candidates which ``start`` finds."""
        places, features = scorer.explained(self.histories, start, self.answers, _CANDIDATES)
        weights = dict(zip(TERMS, _likeliest(places, features).tolist(), strict=True))
        kept = {name: weight for name, weight in weights.items() if not TERMS[name].is_repeat}
        return weights if self.has_repeats else kept | {"again": NEVER}

    def ranks(self, scorer: Scorer, blend: Blend, topn: int = _CANDIDATES) -> Array:
        """Of each answer, from 0, or infinity."""
        rows, _ = scorer.best(self.histories, blend, topn)
        is_answer = (rows == self.answers[:, None]) & (rows >= 0)
        return np.where(is_answer.any(axis=1), is_answer.argmax(axis=1), np.inf)

    def baselines(self, scorer: Scorer) -> dict[str, float]:
        """Their hit rates at 10."""
        barred = {"again at once" if self.has_repeats else "again": NEVER}
        blends: dict[str, dict[str, float]] = {
            "counting pairs": {"pairs plain": 1, "count": 1e-6},
            "commonest items": {"count": 1},
        }
        return {
            name: hit_rate(self.ranks(scorer, blend | barred, 10)) for name, blend in blends.items()
        }


def hit_rate(ranks: Array) -> float:
    return float(np.mean(ranks < 10))


def merit(ranks: Array) -> float:
    """NDCG over the candidates, which is steadier than a hit rate."""
    return float(np.mean(1 / np.log2(ranks + 2)))
