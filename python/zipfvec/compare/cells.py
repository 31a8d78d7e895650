"""The scores of one combination of settings, over several seeds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec.io.figures import table


def _students_t(freedom: int) -> float:
    """Its 97.5th percentile. As sqrt(freedom) tan(angle), its density is a power of the cosine."""
    angles = np.linspace(0, math.pi / 2, 100_001)
    mass = np.append(0, (np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)).cumsum())
    return math.sqrt(freedom) * math.tan(np.interp(0.95, mass / mass[-1], angles))


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds, and half the width of its 95% interval by Student's t."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Estimate:
        """Estimate a mean.

        Parameters
        ----------
        values
            One for each seed.

        Returns
        -------
        Estimate
            The mean and its margin.
        """
        if len(values) < 2:
            return cls(values[0], math.nan)
        t = _students_t(len(values) - 1)
        return cls(
            float(np.mean(values)), float(t * np.std(values, ddof=1) / math.sqrt(len(values)))
        )

    def __format__(self, sign: str) -> str:
        return f"{self.mean:{sign}.1f}" + (
            "" if math.isnan(self.margin) else f" ± {self.margin:.1f}"
        )


@dataclass(frozen=True)
class Cell:
    """One combination of settings: its runs, their means, and differences paired by seed."""

    settings: dict[str, Any]
    runs: list[dict[str, float]]
    """Each seed's scores."""
    scores: dict[str, Estimate]
    differences: dict[str, Estimate]
    """Paired by seed, from the cell that has the first value of the grid's last axis instead."""

    @property
    def label(self) -> str:
        """The settings as text."""
        return ", ".join(f"{name} {value}" for name, value in self.settings.items())


def summary(cells: Sequence[Cell]) -> str:
    """Lay out a comparison.

    Parameters
    ----------
    cells
        What `compare` returned.

    Returns
    -------
    str
        Tables in Markdown.
    """
    axes, metrics = list(cells[0].settings), list(cells[0].scores)
    text = table(
        [*axes, *metrics],
        ([*c.settings.values(), *(f"{c.scores[m]}" for m in metrics)] for c in cells),
    )
    rows = [
        [*c.settings.values(), *(f"{c.differences[m]:+}" for m in metrics)]
        for c in cells
        if c.differences
    ]
    if rows:
        text += (
            f"\n\nPaired differences from {axes[-1]} {cells[0].settings[axes[-1]]}:\n\n"
            + table([*axes, *metrics], rows)
        )
    return text
