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
        """Estimate a mean from one value for each seed."""
        if len(values) < 2:
            return cls(values[0], math.nan)
        t = _students_t(len(values) - 1)
        return cls(float(np.mean(values)), float(t * np.std(values, ddof=1) / len(values) ** 0.5))

    def __format__(self, sign: str) -> str:
        margin = "" if math.isnan(self.margin) else f" ± {self.margin:.1f}"
        return f"{self.mean:{sign}.1f}{margin}"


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
    """Lay out what `compare` returned, as tables in Markdown."""
    axes, metrics = list(cells[0].settings), list(cells[0].scores)
    means = [[*c.settings.values(), *(f"{c.scores[m]}" for m in metrics)] for c in cells]
    text, paired = table([*axes, *metrics], means), [cell for cell in cells if cell.differences]
    rows = [[*c.settings.values(), *(f"{c.differences[m]:+}" for m in metrics)] for c in paired]
    title = f"Paired differences from {axes[-1]} {cells[0].settings[axes[-1]]}:"
    return f"{text}\n\n{title}\n\n{table([*axes, *metrics], rows)}" if rows else text
