"""Analogies: which word is to the third as the second is to the first."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.evaluation.analogy_files import Question, is_syntactic, read_analogies
from zipfvec.evaluation.lookup import Lookup
from zipfvec.evaluation.scores import Accuracy, of_unseen, pooled
from zipfvec.vectors.access import query
from zipfvec.vectors.search import nearest, unit

METHODS = ("3cosadd", "3cosmul")
_QUESTIONS_AT_ONCE = 8192


@dataclass(frozen=True)
class AnalogyResult(Accuracy):
    """The total, with the same figures for each part."""

    sections: dict[str, Accuracy] = field(repr=False)
    outcomes: dict[str, list[tuple[Question, bool | None]]] = field(repr=False)
    """Each section's questions, and whether each was right. None marks a skipped one."""

    def _kind(self, syntactic: bool) -> Accuracy:
        return pooled([p for name, p in self.sections.items() if is_syntactic(name) is syntactic])

    @property
    def semantic(self) -> Accuracy:
        """The accuracy over the semantic sections."""
        return self._kind(syntactic=False)

    @property
    def syntactic(self) -> Accuracy:
        """The accuracy over the syntactic sections."""
        return self._kind(syntactic=True)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        kinds = {"semantic": self.semantic.as_dict(), "syntactic": self.syntactic.as_dict()}
        sections = {name: part.as_dict() for name, part in self.sections.items()}
        return super().as_dict() | kinds | {"sections": sections}


def _predict(questions: Sequence[Question], lookup: Lookup, method: str) -> Array:
    """The best word for each question, other than any spelling of the three that it gives."""
    a, b, c = map(lookup.units, zip(*((q.a, q.b, q.c) for q in questions), strict=True))
    queries, positives = (unit(b - a + c), 0) if method == "3cosadd" else (np.stack([b, c, a]), 2)
    given = [[*map(lookup.row, question[:3]), lookup.line_end] for question in questions]
    labels = lookup.first_spelling
    rows, _ = nearest(
        lookup.vectors, queries, 1, excluded=given, labels=labels, positives=positives
    )
    return np.where(rows < 0, -1, labels[rows])[:, 0]


@query
def analogy(
    wv: Any,
    path: Location,
    *,
    method: str = "3cosadd",
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
    encoding: str | None = None,
    separator: str | None = None,
) -> AnalogyResult:
    """Score analogies, for vectors or a model. Those with an unknown word are skipped and counted.

    Parameters
    ----------
    path
        A file with four words a line, or a folder of BATS's.
    method
        ``"3cosadd"`` or ``"3cosmul"``.
    restrict_vocab
        Use only this many of the first keys.
    """
    if method.lower() not in METHODS:
        raise ValueError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    sections = read_analogies(path, encoding, separator)
    lookup = Lookup(wv, restrict_vocab, case_insensitive)
    questions = [question for part in sections.values() for question in part]
    given = np.array([[lookup.row(word) for word in question[:3]] for question in questions])
    answers = [{lookup.row(word) for word in question.answers} - {-1} for question in questions]
    is_known, has_answer = (given >= 0).all(axis=1), np.array([bool(rows) for rows in answers])

    def judged(asked: Array) -> dict[int, bool]:
        verdicts, indices = {}, np.flatnonzero(asked)
        for first in range(0, len(indices), _QUESTIONS_AT_ONCE):
            block = indices[first : first + _QUESTIONS_AT_ONCE].tolist()
            predicted = _predict([questions[index] for index in block], lookup, method.lower())
            for index, row in zip(block, predicted.tolist(), strict=True):
                verdicts[index] = row in answers[index]
        return verdicts

    known, inferred = judged(has_answer & is_known), judged(has_answer & ~is_known & lookup.infers)
    right = list(map(known.get, range(len(questions))))
    unseen = of_unseen(list(inferred.values()), len(questions) - len(known))

    verdicts = iter(right)
    outcomes = {name: [(each, next(verdicts)) for each in part] for name, part in sections.items()}
    parts = {}
    for name, part in outcomes.items():
        judgements = [verdict for _, verdict in part if verdict is not None]
        parts[name] = Accuracy(sum(judgements), len(judgements), len(part))
    return AnalogyResult(right.count(True), len(known), len(right), parts, outcomes, unseen=unseen)
