"""From held-out scores to probabilities, and to the number of labels that a text gets.

No sum here goes through BLAS, whose result may depend on its threads.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.classifying.tables import OFFSET

USUAL = np.array([5.0, 4.0, 3.0, 0.0])
"""A curve from scores to logits: its slopes below the knee, from there to 0 and above, and its
shift. A hinge's scores crowd near -1, where a small difference tells more than one near 1."""
_LEAST = np.array([0.05, 0.05, 0.05, -np.inf])
_DIFFERENCES = np.diff(np.eye(4)[:3], axis=0)
_PRIOR = 0.03 * np.eye(4) + 0.3 * _DIFFERENCES.T @ _DIFFERENCES
"""Beside the texts' summed loss, it keeps a curve near the usual one, and above all its shape."""
_MOST_STEPS = 40

Terms = tuple[float, Array, Array]
"""A convex loss, with its first and second derivatives."""


class Scored(NamedTuple):
    """Held-out texts."""

    scores: Floats
    truth: Array
    """Whether each text has each label."""
    weights: Array

    @property
    def hit_rate(self) -> float:
        hits = self.truth[np.arange(len(self.truth)), self.scores.argmax(axis=1)]
        return float(np.average(hits, weights=self.weights))


def _minimised(terms: Callable[[Array], Terms]) -> tuple[Array, float]:
    """By Newton's method. Returns the curve and its loss."""
    best, lowest, step = USUAL, np.inf, np.zeros(len(USUAL))
    for _ in range(_MOST_STEPS):
        loss, slopes, curvature = terms(tried := np.maximum(best + step, _LEAST))
        pull = _PRIOR @ (tried - USUAL)
        if (loss := loss + pull @ (tried - USUAL) / 2) < lowest:
            best, lowest, slopes = tried, loss, slopes + pull
            free, step = (best > _LEAST) | (slopes < 0), np.zeros(len(USUAL))
            step[free] = -np.linalg.solve((curvature + _PRIOR)[free][:, free], slopes[free])
        else:
            step /= 2
        if np.abs(step).max() < 0.02:
            break
    return best, float(lowest)


def _pieces(scores: Floats) -> Floats:
    """What each number of a curve is multiplied by."""
    low, high = np.minimum(scores - _core.KNEE, 0), np.maximum(scores, 0)
    return np.stack([low, scores - low - high, high, np.ones_like(scores)])


def _logits(curve: Array, pieces: Floats) -> Floats:
    return np.einsum("k,ktl->tl", curve.astype(np.float32), pieces)


def softmax_curve(held: Scored) -> tuple[Array, float]:
    """The curve that best predicts one of each text's labels, and its loss."""
    pieces, sizes = _pieces(held.scores), held.truth.sum(axis=1)
    own = np.einsum("ktl,tl->kt", pieces, held.truth) / sizes.clip(1)
    weights = held.weights * (sizes > 0)

    def terms(curve: Array) -> Terms:
        top = (logits := _logits(curve, pieces)).max(axis=1)
        total = (odds := np.exp((logits - top[:, None]).clip(-50))).sum(axis=1, dtype=float)
        means = (weighted := pieces * odds).sum(axis=2) / total
        spread = np.einsum("jtl,ktl->jkt", weighted, pieces) / total - means * means[:, None]
        losses = top + np.log(total) - np.einsum("k,kt->t", curve, own)
        loss, slopes, curvature = (
            (each * weights).sum(-1) for each in (losses, means - own, spread)
        )
        return loss, slopes, curvature

    return _minimised(terms)


def for_more_labels(curve: Array, growth: float) -> Array:
    """Labels for which nothing speaks lie below the knee. Together they keep their probability."""
    return curve + np.array([np.log(growth) / (OFFSET + _core.KNEE), 0, 0, 0])


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-50)))


def sigmoids(curve: Array, scores: Floats) -> Floats:
    return _sigmoid(_logits(curve, _pieces(scores)))


def sigmoid_curve(held: Scored) -> Array:
    """The curve that best predicts whether a text has a label."""
    pieces, weights = _pieces(held.scores), held.weights.astype(float)

    def terms(curve: Array) -> Terms:
        chances = _sigmoid(logits := _logits(curve, pieces))
        losses = np.logaddexp(0, np.where(held.truth, -logits, logits)).sum(axis=1)
        errors = np.einsum("ktl,tl->kt", pieces, chances - held.truth)
        spread = np.einsum("jtl,ktl->jkt", pieces * (chances * (1 - chances)), pieces)
        loss, slopes, curvature = ((each * weights).sum(-1) for each in (losses, errors, spread))
        return loss, slopes, curvature

    return _minimised(terms)[0]


def best_cut(held: Scored, fewest: int) -> float:
    """The score from which labels are given, for the highest micro-F1."""
    scores, weights = held.scores.copy(), np.broadcast_to(held.weights[:, None], held.truth.shape)
    if fewest:
        scores[np.arange(len(scores)), scores.argmax(axis=1)] = np.inf
    most = min(4 * int(held.truth.sum()) + len(scores), scores.size)
    order = np.argpartition(-scores.ravel(), most - 1)[:most]
    cells = np.unravel_index(order[np.argsort(-scores.ravel()[order])], scores.shape)
    hits, given = np.cumsum(weights[cells] * held.truth[cells]), np.cumsum(weights[cells])
    first = max(fewest * len(scores) - 1, 0)
    last = first + np.argmax((hits / (given + weights[held.truth].sum()))[first:])
    taken, left = np.append(scores[cells], -1)[last : last + 2]
    return float((min(taken, max(left, 1)) + left) / 2)
