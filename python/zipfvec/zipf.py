"""Zipf's law, and the sub-sampling rate that follows from it.

Equation numbers are those of Jiao, King and Lyu, "Improving Word Representations: A Sub-sampled
Unigram Distribution for Negative Sampling". Logarithms are natural.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core
from zipfvec._types import Doubles

METHODS = ("wlse1", "wlse2", "mandelbrot", "search")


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
        """Give the count at each rank. Ranks start from 1."""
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


def _lowest(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a function with one valley is lowest, by golden sections."""
    while high - low > 1e-9:
        step = 0.382 * (high - low)
        is_left = function(low + step) < function(high - step)
        low, high = (low, high - step) if is_left else (low + step, high)
    return low


def _mandelbrot_shift(ranked: Doubles) -> float:
    def error(log_first: float) -> float:
        return 1 - _core.fit_zipf(ranked, False, np.expm1(log_first))[3]

    # The first shifted rank runs from 0.05 to the number of words.
    return float(np.expm1(_lowest(error, -3, np.log(len(ranked)))))


def fit(counts: ArrayLike, method: str = "wlse2") -> ZipfFit:
    """Fit Zipf's law to the counts of a vocabulary.

    Parameters
    ----------
    counts
        In any order. Zeros are left out.
    method
        ``"wlse1"`` and ``"wlse2"`` are the paper's closed forms. ``"mandelbrot"`` fits a shift as
        well. ``"search"`` takes the critical word straight from the counts, and the law from
        ``"wlse1"``.

    Returns
    -------
    ZipfFit
        The law, and the sub-sampling rate that follows from it.

    Raises
    ------
    ValueError
        If fewer than two counts are above zero.
    """
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    values = _checked(counts)
    ranked = np.sort(values[values > 0])[::-1]
    if len(ranked) < 2:
        raise ValueError("fitting Zipf's law needs two words or more")
    shift = _mandelbrot_shift(ranked) if method == "mandelbrot" else 0.0
    beta, gamma, critical, r_squared = _core.fit_zipf(ranked, method == "wlse2", shift)
    if method == "search":
        critical = ranked[np.abs(np.log(ranked / np.arange(1, len(ranked) + 1))).argmin()]
    elif method == "mandelbrot":  # Eq. 11: the rank at which the law's count equals the rank.

        def gap(t: float) -> float:
            return abs(np.log(gamma) - beta * np.log(max(np.exp(t) + shift, 1e-300)) - t)

        log_rank = _lowest(gap, -700, 700)
        critical = np.exp(log_rank)
    rank = int(np.abs(ranked - critical).argmin()) + 1
    rate = _core.critical_rate(critical / ranked.sum())
    return ZipfFit(method, beta, gamma, shift, float(critical), rank, rate, r_squared, len(ranked))


def keep_probability(counts: ArrayLike, rate: float) -> Doubles:
    """Compute each word's chance to survive sub-sampling (Eq. 5). A rate of 0 keeps all."""
    values = _checked(counts)
    return _core.keep_probability(values / (values.sum() or 1), rate)


def rate_of_sample(sample: float, counts: ArrayLike) -> float:
    """Turn gensim's ``sample`` into a rate. From 1 on, it is a count."""
    return sample if sample < 1 else int(sample * (3 + 5**0.5) / 2) / int(np.sum(counts))


def semantic_information(counts: ArrayLike) -> Doubles:
    """Compute the log of each rank (Eq. 10). Equal counts rank in the order given."""
    values = _checked(counts)
    information = np.empty_like(values)
    information[np.argsort(-values, kind="stable")] = np.log(np.arange(1, len(values) + 1))
    return information


def syntactic_information(counts: ArrayLike) -> Doubles:
    """Compute the log of each count (Eq. 10)."""
    return np.log(_checked(counts))
