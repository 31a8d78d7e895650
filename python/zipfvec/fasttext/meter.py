"""A classifier's precision and recall on a file of labelled lines, as fastText counts them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.fasttext.lines import lines_of
from zipfvec.fasttext.native import Native, opening


def _share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else math.nan


class Counts:
    """For each label: the lines that have it, those that were given it, and those with both."""

    def __init__(
        self,
        native: Native,
        path: Location,
        wanted: tuple[int, float, int],
        note: Callable[[Array, Array, Array], object] | None = None,
    ) -> None:
        """Lines without a known label are passed over. ``note`` is told of each answer."""
        labeller, labels = native.labeller(), native.model.labels
        self.lines, (self.having, self.given, self.hits) = 0, np.zeros((3, labels), np.int64)
        with opening(path, "testing"):
            for batch in lines_of(path):
                own, sizes = native.model.labels_in(batch)
                asked = tuple(batch[at] for at in np.flatnonzero(sizes).tolist())
                found, chances, counts = labeller.best(asked, *wanted)
                firsts = labels * np.arange(len(asked))
                truths, answers = (
                    firsts.repeat(sizes[sizes > 0]) + own,
                    firsts.repeat(counts) + found,
                )
                are_right, self.lines = np.isin(answers, truths), self.lines + len(asked)
                for total, seen in (
                    (self.having, own),
                    (self.given, found),
                    (self.hits, found[are_right]),
                ):
                    total += np.bincount(seen, minlength=labels)
                if note is not None:
                    missed = own[~np.isin(truths, answers)]
                    note(found, np.minimum(chances + np.float32(labeller.floor), 1), are_right)
                    note(missed, np.full(len(missed), -1, np.float32), np.ones(len(missed), bool))

    def scores(self, label: Any = slice(None)) -> dict[str, float]:
        having, given, hits = (each[label].sum() for each in (self.having, self.given, self.hits))
        return {
            "precision": _share(hits, given),
            "recall": _share(hits, having),
            "f1score": _share(2 * hits, given + having),
        }


class Meter:
    """What ``get_meter`` gives. Without a label, a call counts all of them together."""

    def __init__(self, native: Native, path: Location, k: int, threads: int) -> None:
        parts = [(np.zeros(0, int), np.zeros(0, np.float32), np.zeros(0, bool))]
        Counts(native, path, (k, 0.0, threads), lambda *part: parts.append(part))
        self._labels, self._scores, self._truths = map(np.concatenate, zip(*parts, strict=True))
        self._model = native.model

    def score_vs_true(self, label: str | None) -> tuple[Array, Array]:
        """Rising scores, and whether each was of a true label. One that was missed scores -1."""
        scores, truths = self._scores, self._truths
        if label:
            chosen = self._labels == self._model.entry_of(label) - self._model.words
            scores, truths = scores[chosen], truths[chosen]
        order = np.lexsort((truths, scores))
        return scores[order].astype(float), truths[order].astype(float)

    def precision_recall_curve(self, label: str | None = None) -> tuple[Array, Array]:
        """At each threshold, falling until all is found. Then comes the point (1, 0)."""
        scores, truths = (each[::-1] for each in self.score_vs_true(label))
        ends = np.flatnonzero(np.diff(scores[scores >= 0], append=-1))
        if not len(ends):
            return np.zeros(0), np.zeros(0)
        hits, having = truths.cumsum()[ends], truths.sum()
        kept = slice(np.searchsorted(hits, having) + 1)
        precision, recall = (hits / (ends + 1))[kept], hits[kept] / (having or math.nan)
        return np.append(precision, 1), np.append(recall, 0)

    def precision_at_recall(self, recall: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(precisions[recalls >= recall].max(initial=0))

    def recall_at_precision(self, precision: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(np.nan_to_num(recalls[precisions >= precision]).max(initial=0))
