"""A classifier that fastText trained, with `Classifier`'s calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NoReturn

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.io.fasttext_file import LABEL_PREFIX, as_bytes, of_bytes
from zipfvec.io.model_file import Stored
from zipfvec.io.saving import added_and_live
from zipfvec.models.classifier import Classifier
from zipfvec.vectors.weights import Weights

_LINE_END = "</s>"


class FastTextClassifier(Classifier):
    """What `Classifier.load` gives for fastText's ``.bin`` or ``.ftz``. It cannot be changed.

    Its labels are in the file's order, without ``__label__``. A line break counts as a space.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        raise TypeError("open a fastText model with Classifier.load")

    @property
    def has_lists(self) -> bool:
        """False, since the file does not say. For several labels, use `rank`."""
        return False

    def _predictor(self) -> _core.FastTextLabeller:
        return self._labeller

    def _best(self, texts: Iterable[Any], topn: int) -> Iterator[tuple[Array, Array]]:
        """Unlike the probabilities of all labels, this costs little in a large tree."""
        for batch in self._batches(texts, topn):
            *found, counts = self._labeller.best(batch, topn, -1, self.workers or -1)
            # A text without rows gets the commonest labels.
            columns = np.tile(np.arange(topn), (len(batch), 1))
            chances = (self.weights.counts[:topn] / max(self.weights.counts.sum(), 1))[columns]
            columns[counts > 0], chances[counts > 0] = (each.reshape(-1, topn) for each in found)
            yield columns, chances

    def predict(self, texts: Iterable[Any]) -> list[Any]:
        """Give each text its best label."""
        labels = self.weights.keys
        return [labels[n] for columns, _ in self._best(texts, 1) for n in columns[:, 0].tolist()]

    def _ranked(self, texts: Iterable[Any], topn: int | None) -> Iterator[list[tuple[int, float]]]:
        for columns, chances in self._best(texts, min(topn or 1, len(self.weights))):
            pairs = zip(columns.ravel().tolist(), chances.ravel().tolist(), strict=True)
            yield from (list(islice(pairs, columns.shape[1])) for _ in range(len(columns)))

    def _pushes(self, text: str, column: int) -> Iterator[tuple[Any, str, float]]:
        pushes = self._labeller.pushes(text, column)
        return ((word, word, push) for word, push in pushes if word != _LINE_END)

    def update(self, *arguments: Any, **options: Any) -> NoReturn:
        """Raise `ValueError`."""
        raise ValueError("a fastText model cannot learn more: train a Classifier on all the texts")

    def compressed(self, megabytes: float = 1) -> NoReturn:
        """Raise `ValueError`."""
        raise ValueError("a fastText model cannot be compressed: train a Classifier, which can")

    def __getstate__(self) -> Stored:
        own = "weights", "held_out", "_labeller"
        state = {"fasttext": None, **added_and_live(self, own, self._LOCAL)}
        return Stored(
            self.KIND, state, {"fasttext": np.frombuffer(as_bytes(self._labeller.model), "u1")}
        )

    def _restore(self, stored: Stored) -> None:
        model = stored.state["fasttext"] or of_bytes(stored.tensors["fasttext"])
        vars(self).update(dict.fromkeys(self._LOCAL) | stored.state.get("live", {}))
        self._labeller, self.held_out = _core.FastTextLabeller(model), None
        spellings = model.spellings(model.words, model.words + model.labels)
        labels = [label.decode(errors="surrogateescape") for label in spellings]
        if all(label.startswith(LABEL_PREFIX) for label in labels):
            labels = [label.removeprefix(LABEL_PREFIX) for label in labels]
        counts = model.counts(model.words, model.words + model.labels).astype(float)
        self.weights = Weights.of(labels, np.zeros((len(labels), 0), "f4"), {"count": counts})


Classifier.OF_FASTTEXT = FastTextClassifier
