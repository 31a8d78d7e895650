"""Accuracies and their intervals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z_95 = 1.959964


@dataclass(frozen=True)
class Accuracy:
    """How many questions were answered, and how many of those rightly."""

    correct: float
    """A tie between options gives each an equal share, so this may be fractional."""
    answered: int
    total: int
    """All questions, those that were skipped for an unknown word included."""
    unseen: Accuracy | None = field(default=None, kw_only=True)
    """Of the skipped questions, if sub-words can answer any."""

    @property
    def accuracy(self) -> float:
        """Over the answered questions. NaN if there are none."""
        return self.correct / self.answered if self.answered else math.nan

    @property
    def coverage(self) -> float:
        """The share of the questions that were answered."""
        return self.answered / self.total if self.total else math.nan

    @property
    def skipped(self) -> int:
        """The questions that had an unknown word."""
        return self.total - self.answered

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which takes the questions as independent."""
        if not self.answered:
            return math.nan, math.nan
        n, z2 = self.answered, Z_95**2
        centre = (self.correct + z2 / 2) / (n + z2)
        half = Z_95 * math.sqrt(self.correct * (n - self.correct) / n + z2 / 4) / (n + z2)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        names = ("accuracy", "interval", "coverage", "correct", "answered", "total")
        return figures_of(self, names)


def figures_of(result: Any, names: Sequence[str]) -> dict[str, Any]:
    unseen = {} if result.unseen is None else {"unseen": result.unseen.as_dict()}
    return {name: getattr(result, name) for name in names} | unseen


def of_unseen(credits: Sequence[float], skipped: int) -> Accuracy | None:
    return Accuracy(sum(credits), len(credits), skipped) if credits else None


def pooled(parts: Sequence[Accuracy]) -> Accuracy:
    return Accuracy(
        sum(p.correct for p in parts), sum(p.answered for p in parts), sum(p.total for p in parts)
    )


def credit(scores: ArrayLike, answer: int) -> float:
    """1 if the answer alone scores best, and its share if it ties."""
    values = np.asarray(scores, float)
    best = np.isclose(values, values.max(), rtol=1e-7, atol=0)
    return float(best[answer] / best.sum())
