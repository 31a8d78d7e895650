"""Zipf's law, and the sub-sampling rate that follows from it.

Equation numbers are those of Jiao, King and Lyu, "Improving Word Representations: A Sub-sampled
Unigram Distribution for Negative Sampling". Logarithms are natural.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._extras import optional
from zipfvec._types import Doubles

METHODS = ("wlse1", "wlse2", "mandelbrot", "search")
_GOLDEN_SQUARED = (1 + 5**0.5) ** 2 / 4


@dataclass(frozen=True)
class ZipfFit:
    """The law ``count = gamma / (rank + shift) ** beta``, and the critical word that it gives."""

    method: str
    beta: float
    gamma: float
    shift: float
    """Zero, except in the Zipf-Mandelbrot law."""
    critical_count: float
    """The count at which semantic and syntactic information are equal (Eq. 12)."""
    critical_rank: int
    """The rank, from 1, of the word whose count is nearest to that: the critical word."""
    rate: float
    """The sub-sampling rate t_c (Eq. 13)."""
    r_squared: float
    """The share of the variance of log count that the law explains, weighted by 1 / rank."""
    words: int

    def predict(self, ranks: ArrayLike) -> Doubles:
        return self.gamma / (np.asarray(ranks, dtype=float) + self.shift) ** self.beta

    @property
    def warning(self) -> str | None:
        """Why the corpus fits the law badly, if it does."""
        if self.words < 100:
            return f"{self.words} words are too few to show a Zipf curve"
        if self.r_squared < 0.9:
            return (
                f"the law explains only {max(self.r_squared, 0):.0%} of the variance of log count"
            )
        if not 0.5 <= self.beta <= 2:
            return f"the slope is {self.beta:.2f}, where Zipf's law has about 1"
        return None


def _checked(counts: ArrayLike) -> Doubles:
    values = np.asarray(counts, dtype=float)
    if values.ndim != 1 or not np.isfinite(values).all() or (values < 0).any():
        raise ValueError("counts must be a list of finite numbers, none of them negative")
    return values


def _line(x: Doubles, y: Doubles, weights: Doubles, *, through_first: bool) -> tuple[float, float]:
    """Beta and log gamma by weighted least squares: Eq. 14 and 15, or Eq. 16."""
    x0, y0 = (x[0], y[0]) if through_first else (weights @ x, weights @ y)
    beta = abs(float(weights @ ((x - x0) * (y - y0)) / (weights @ (x - x0) ** 2)))
    return beta, float(y0 + beta * x0)


def _mandelbrot_shift(ranks: Doubles, y: Doubles, weights: Doubles) -> float:
    def error(log_first: float) -> float:
        x = np.log(ranks + np.expm1(log_first))
        beta, log_gamma = _line(x, y, weights, through_first=False)
        return float(weights @ (y - log_gamma + beta * x) ** 2)

    # The first shifted rank runs from 0.05 to the number of words.
    bounds = (-3, np.log(len(ranks)))
    found = optional("scipy.optimize").minimize_scalar(error, bounds=bounds, method="bounded")
    return float(np.expm1(found.x))


def fit(counts: ArrayLike, method: str = "wlse2") -> ZipfFit:
    """Fit the counts of a vocabulary, in any order. Counts of zero are left out.

    ``wlse1`` and ``wlse2`` are the paper's two closed forms. From its section 4.5, ``mandelbrot``
    fits a shift as well, and ``search`` takes the critical word straight from the counts, where
    rank meets count; its beta and gamma are those of ``wlse1``.
    """
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    values = _checked(counts)
    ranked = np.sort(values[values > 0])[::-1]
    if len(ranked) < 2:
        raise ValueError("fitting Zipf's law needs two words or more")
    ranks = np.arange(1.0, len(ranked) + 1)
    weights = 1 / ranks / (1 / ranks).sum()
    y = np.log(ranked)
    shift = _mandelbrot_shift(ranks, y, weights) if method == "mandelbrot" else 0.0
    x = np.log(ranks + shift)
    beta, log_gamma = _line(x, y, weights, through_first=method == "wlse2")

    if method == "search":
        critical = ranked[np.abs(y - x).argmin()]
    elif method == "mandelbrot":  # Eq. 11: the rank at which the law's count equals the rank.
        log_rank = optional("scipy.optimize").brentq(
            lambda t: log_gamma - beta * np.log(max(np.exp(t) + shift, 1e-300)) - t, -700, 700
        )
        critical = np.exp(log_rank)
    else:
        critical = np.exp(log_gamma / (1 + beta))  # Eq. 12
    variance = weights @ (y - weights @ y) ** 2
    residual = weights @ (y - log_gamma + beta * x) ** 2
    return ZipfFit(
        method=method,
        beta=beta,
        gamma=float(np.exp(log_gamma)),
        shift=shift,
        critical_count=float(critical),
        critical_rank=int(np.abs(ranked - critical).argmin()) + 1,
        rate=float(critical / ranked.sum() / _GOLDEN_SQUARED),  # Eq. 13
        r_squared=float(1 - residual / variance) if ranked[0] > ranked[-1] else 0.0,
        words=len(ranked),
    )


def keep_probability(counts: ArrayLike, rate: float) -> Doubles:
    """Each word's chance to survive sub-sampling: Eq. 5, capped at 1. A rate of 0 keeps all."""
    values = _checked(counts)
    ratio = np.divide(
        rate * values.sum(), values, out=np.ones_like(values), where=values * rate > 0
    )
    return np.minimum(1, np.sqrt(ratio) + ratio)


def semantic_information(counts: ArrayLike) -> Doubles:
    """The log of each word's rank (Eq. 10). Equal counts rank in the order given."""
    values = _checked(counts)
    information = np.empty_like(values)
    information[np.argsort(-values, kind="stable")] = np.log(np.arange(1, len(values) + 1))
    return information


def syntactic_information(counts: ArrayLike) -> Doubles:
    """The log of each word's count (Eq. 10)."""
    return np.log(_checked(counts))
