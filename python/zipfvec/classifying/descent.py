"""A classifier's rows on their way through the core's trainer."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.classifying.answers import Answers
from zipfvec.classifying.features import Chosen, shares_of
from zipfvec.training.progress import Progress
from zipfvec.training.ranks import Ranks

STAGES = ((0.15, 1), (0.3, 2), (0.5, 3), (0.6, 4))
"""Each has a rate, which falls to zero, and epochs. Noisy labels are best served by few stages."""
_FEATURES_FOR_ALL_EPOCHS = 10_000_000
"""Summed over the texts. With more, an epoch teaches more, and stages have fewer."""


@dataclass
class Descent:
    """What all runs on one set of texts share."""

    settings: _core.Settings
    ranks: Ranks
    progress: bool | None
    texts: _core.TrainingTexts
    meaning_keys: Array
    meanings: Floats
    volume: float
    """The features of all texts, on all ranks."""
    offsets: Floats
    vectors: Floats
    """The labels', to start from."""
    paces: Array
    """For the first rows, the share of the rate at which each learns."""
    rows: Floats | None = None
    """To start from, and to train in place."""


class Run:
    """One run from the start. Iterating trains it, a stage at a time."""

    def __init__(
        self, descent: Descent, chosen: Chosen, answers: Answers, stages: int, name: str
    ) -> None:
        self._descent, self._name = descent, name
        features = _core.Features(*chosen, descent.meaning_keys, descent.meanings)
        given = descent.texts, features, (answers.numbers, answers.ends, answers.weights)
        design = descent.offsets.tolist(), descent.vectors.shape[1], descent.paces
        self._method = _core.Classifier(
            descent.settings, *given, *design, shares_of(chosen.rarities)
        )
        self._trainer = _core.Trainer(self._method, [], False)
        share = math.sqrt(_FEATURES_FOR_ALL_EPOCHS / max(descent.volume, _FEATURES_FOR_ALL_EPOCHS))
        self._stages = [(rate, max(round(share * n), 1)) for rate, n in STAGES[:stages]]

    def __iter__(self) -> Iterator[int]:
        descent, done = self._descent, 0
        corpus, ranks, tables = descent.texts.corpus, descent.ranks, list[Any](self._method.shapes)
        if descent.rows is not None:
            tables[0] = descent.rows
        if descent.vectors.size:
            tables[1] = descent.vectors.copy()
        words, total = ranks.totals(corpus).words, sum(epochs for _, epochs in self._stages)
        shown = descent.progress if ranks.leads else False
        with closing(Progress(words, 0, total, shown, self._name)) as progress:
            for stage, (rate, epochs) in enumerate(self._stages, 1):
                for epoch in map(_core.Run(epochs, rate, 0, done).epoch, range(epochs)):
                    if not done:
                        self._trainer.load(tables, corpus, epoch)
                    progress.end_epoch(ranks.train(self._trainer, corpus, epoch, progress.update))
                    done += 1
                yield stage

    def scores(self, texts: Array) -> Floats:
        """Of the texts with these numbers, which must rise."""
        return self._method.scores(self._trainer, texts)

    def trained(self) -> dict[str, Floats]:
        """The tables, after all stages."""
        list(self)
        self._trainer.store(True)
        has_vectors = self._descent.vectors.size
        vectors = self._trainer.array(1) if has_vectors else self._descent.vectors
        return {"feature_rows": self._trainer.array(0), "vectors": vectors}
