"""Train a grid of settings over several seeds on one encoded corpus, and compare the scores."""

from __future__ import annotations

import json
import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from zipfvec import plots
from zipfvec._extras import optional
from zipfvec._types import PathLike
from zipfvec.corpus import Corpus
from zipfvec.evaluation.suite import Task
from zipfvec.files import write_text
from zipfvec.progress import logger
from zipfvec.tabulate import table, to_json
from zipfvec.word2vec import Word2Vec


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds, and half the width of its 95% interval by Student's t."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Estimate:
        if len(values) < 2:
            return cls(values[0], math.nan)
        t = optional("scipy.stats").t.ppf(0.975, len(values) - 1)
        return cls(
            float(np.mean(values)), float(t * np.std(values, ddof=1) / math.sqrt(len(values)))
        )

    def __format__(self, sign: str) -> str:
        return f"{self.mean:{sign}.1f}" + (
            "" if math.isnan(self.margin) else f" ± {self.margin:.1f}"
        )


@dataclass(frozen=True)
class Cell:
    settings: dict[str, Any]
    runs: list[dict[str, float]]
    """Each seed's scores."""
    scores: dict[str, Estimate]
    differences: dict[str, Estimate]
    """Paired by seed, from the cell that has the first value of the grid's last axis instead."""

    @property
    def label(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.settings.items())


def summary(cells: Sequence[Cell]) -> str:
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


class _Journal:
    """Finished runs, on disk, filed under everything that decides their result."""

    def __init__(self, path: Path, corpus: Corpus, tasks: Sequence[Task]) -> None:
        self._path = path
        self._context = [
            corpus.tokens,
            zlib.crc32(corpus.counts.tobytes()),
            [[t.kind, t.name] for t in tasks],
        ]
        try:
            self._runs = dict(json.loads(path.read_text())) if path.exists() else {}
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{path} is not a record of runs: remove it, or use another folder"
            ) from error

    def scores(
        self, settings: Mapping[str, Any], run: Callable[[], dict[str, float]]
    ) -> dict[str, float]:
        decisive = {name: value for name, value in settings.items() if name != "progress"}
        key = json.dumps(
            [self._context, decisive],
            sort_keys=True,
            default=lambda policy: getattr(policy, "__qualname__", str(policy)),
        )
        if key not in self._runs:
            self._runs[key] = run()
            write_text(self._path, json.dumps(self._runs, indent=1))
        return self._runs[key]


def compare(
    corpus: Corpus,
    grid: Mapping[str, Sequence[Any]],
    tasks: Sequence[Task],
    folder: PathLike,
    seeds: Sequence[int] = (1, 2, 3),
    **settings: Any,
) -> list[Cell]:
    """Train every combination of ``grid``, which maps Word2Vec's arguments to lists of values.

    Writes results.md, results.json and a plot for each score into ``folder``. Runs that the folder
    already holds are not repeated, so an interrupted call resumes.
    """
    if not (grid and all(grid.values()) and tasks and seeds):
        raise ValueError("a comparison needs values to compare, a test set and a seed")
    if any("<lambda>" in repr(value) for values in grid.values() for value in values):
        raise ValueError(
            "runs are recorded by their settings' names, so define the policy with def"
        )
    optional("scipy"), optional("matplotlib")
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    journal = _Journal(folder / "runs.json", corpus, tasks)
    settings = {"min_count": corpus.min_count} | settings
    combinations = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    for combination in combinations:  # Any mistake shows before the first run.
        Word2Vec(**settings | combination)
    for task in tasks:
        task.run(Word2Vec(vector_size=1).wv)

    def scores(arguments: dict[str, Any]) -> dict[str, float]:
        def run() -> dict[str, float]:
            logger.info("training %s", arguments)
            wv = Word2Vec(corpus, **arguments).wv
            return {name: value for task in tasks for name, value in task.headline(wv).items()}

        return journal.scores(arguments, run)

    by_seed = [
        [scores(settings | combination | {"seed": seed}) for combination in combinations]
        for seed in seeds
    ]
    cells: list[Cell] = []
    for index, combination in enumerate(combinations):
        base = index - index % len(list(grid.values())[-1])
        runs = [row[index] for row in by_seed]
        means = {name: Estimate.of([run[name] for run in runs]) for name in runs[0]}
        paired = {
            name: Estimate.of([row[index][name] - row[base][name] for row in by_seed])
            for name in means
        }
        cells.append(Cell(combination, runs, means, paired if index != base else {}))

    write_text(folder / "results.md", summary(cells) + "\n")
    write_text(folder / "results.json", to_json([asdict(cell) for cell in cells]))
    for number, metric in enumerate(cells[0].scores, 1):
        name = "".join(c if c.isalnum() else "-" for c in Path(metric).name)
        plots.save(plots.comparison(cells, metric), folder / f"{number}-{name}.png")
    return cells
