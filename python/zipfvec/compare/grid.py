"""Train a grid of settings over several seeds on one encoded corpus, and compare the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from zipfvec import plots
from zipfvec._types import PathLike
from zipfvec.compare.cells import Cell, Estimate, summary
from zipfvec.compare.journal import Journal
from zipfvec.corpus import Corpus
from zipfvec.evaluation import next_item
from zipfvec.evaluation.suite import Task
from zipfvec.io.figures import to_json
from zipfvec.io.outputs import write_text, write_together
from zipfvec.io.paths import inside
from zipfvec.models.fasttext import model_for
from zipfvec.models.recommender import Recommender
from zipfvec.models.word2vec import Word2Vec
from zipfvec.training.progress import logger

NEXT_ITEM = Task("next item", "next item", "")
"""Trains a Recommender without each session's last item, and asks it for that item."""


def _scores(corpus: Corpus, tasks: Sequence[Task], settings: dict[str, Any]) -> dict[str, float]:
    found = {}
    if others := [task for task in tasks if task != NEXT_ITEM]:
        wv = model_for(corpus, **settings).wv
        found = {name: value for task in others for name, value in task.headline(wv).items()}
    if NEXT_ITEM in tasks:
        result = next_item(Recommender((items[:-1] for items in corpus), **settings), corpus)
        found |= {"hit rate": 100 * result.hit_rate, "NDCG": 100 * result.ndcg}
    return found


def compare(
    corpus: Corpus,
    grid: Mapping[str, Sequence[Any]],
    tasks: Sequence[Task],
    folder: PathLike,
    seeds: Sequence[int] = (1, 2, 3),
    **settings: Any,
) -> list[Cell]:
    """Train every combination of some settings over several seeds, and compare their scores.

    Runs that the folder already holds are not repeated, so an interrupted call resumes. Any
    argument of sub-words makes the models `FastText`.

    Parameters
    ----------
    corpus
        The text.
    grid
        Lists of values, by the names of `Word2Vec`'s arguments.
    tasks
        Test sets, from ``Task.of``, or `NEXT_ITEM`.
    folder
        Gets results.md, results.json and, with matplotlib, a plot for each score.
    seeds
        One for each repeat.
    **settings
        Arguments for all runs.

    Returns
    -------
    list[Cell]
        A cell for each combination.

    Raises
    ------
    ValueError
        If a setting is out of range, or there is nothing to compare.
    """
    if not (grid and all(grid.values()) and tasks and seeds):
        raise ValueError("a comparison needs values to compare, a test set and a seed")
    if any("<lambda>" in repr(value) for values in grid.values() for value in values):
        raise ValueError(
            "runs are recorded by their settings' names, so define the policy with def"
        )
    settings = {"min_count": corpus.min_count} | settings
    combinations = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    for combination in combinations:  # Any mistake shows before the first run.
        model_for(**settings | combination)
    for task in set(tasks) - {NEXT_ITEM}:
        task.run(Word2Vec(vector_size=1).wv)
    journal = Journal(inside(folder, "runs.json"), corpus, tasks)

    def scores(arguments: dict[str, Any]) -> dict[str, float]:
        def run() -> dict[str, float]:
            logger.info("training %s", arguments)
            return _scores(corpus, tasks, arguments)

        return journal.scores(arguments, run)

    by_seed = [[scores(settings | each | {"seed": n}) for each in combinations] for n in seeds]
    cells: list[Cell] = []
    for index, combination in enumerate(combinations):
        base = index - index % len(list(grid.values())[-1])
        runs = [row[index] for row in by_seed]
        means = {name: Estimate.of([run[name] for run in runs]) for name in runs[0]}
        paired = {n: Estimate.of([row[index][n] - row[base][n] for row in by_seed]) for n in means}
        cells.append(Cell(combination, runs, means, paired if index != base else {}))

    write_together(lambda: _report(cells, folder))
    return cells


def _report(cells: list[Cell], folder: PathLike) -> None:
    write_text(inside(folder, "results.md"), summary(cells) + "\n")
    write_text(inside(folder, "results.json"), to_json([asdict(cell) for cell in cells]))
    for number, metric in enumerate(cells[0].scores if find_spec("matplotlib") else (), 1):
        name = "".join(c if c.isalnum() else "-" for c in Path(metric).name)
        plots.save(plots.comparison(cells, metric), inside(folder, f"{number}-{name}.png"))
