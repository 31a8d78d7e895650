"""Analogies, answered by blocked matrix products in bounded memory."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zipfvec._types import Array, PathLike
from zipfvec.evaluation.analogy_files import Question, is_syntactic, read_analogies
from zipfvec.evaluation.lookup import Lookup
from zipfvec.evaluation.scores import Accuracy, pooled
from zipfvec.vector_table import unit

METHODS = ("3cosadd", "3cosmul")
_WORDS_AT_ONCE = 8192
_QUESTIONS_AT_ONCE = 256


@dataclass(frozen=True)
class AnalogyResult(Accuracy):
    """The total, with the same figures for each part."""

    sections: dict[str, Accuracy] = field(repr=False)
    outcomes: dict[str, list[tuple[Question, bool | None]]] = field(repr=False)
    """Each section's questions, and whether each was right. None marks a skipped one."""

    def _kind(self, syntactic: bool) -> Accuracy:
        return pooled(
            [part for name, part in self.sections.items() if is_syntactic(name) is syntactic]
        )

    @property
    def semantic(self) -> Accuracy:
        return self._kind(syntactic=False)

    @property
    def syntactic(self) -> Accuracy:
        return self._kind(syntactic=True)

    def as_dict(self) -> dict[str, Any]:
        kinds = {"semantic": self.semantic.as_dict(), "syntactic": self.syntactic.as_dict()}
        sections = {name: part.as_dict() for name, part in self.sections.items()}
        return super().as_dict() | kinds | {"sections": sections}


def _scores(given: Array, candidates: Array, lookup: Lookup, method: str) -> Array:
    words, places = np.unique(given, return_inverse=True)
    a, b, c = places.reshape(given.shape).T
    units = lookup.units(words)
    if method == "3cosadd":
        return (units[b] - units[a] + units[c]) @ candidates.T
    shifted = (1 + units @ candidates.T) / 2
    return shifted[b] * shifted[c] / (shifted[a] + np.float32(1e-6))


def _predict(given: Array, lookup: Lookup, method: str) -> Array:
    """The best word for each row (a, b, c), other than any spelling of those three."""
    best_scores, best_rows = np.full(len(given), -np.inf, np.float32), np.full(len(given), -1)
    for first in range(0, len(lookup.vectors), _WORDS_AT_ONCE):
        words = lookup.first_spelling[first : first + _WORDS_AT_ONCE]
        candidates = unit(np.asarray(lookup.vectors[first : first + _WORDS_AT_ONCE], np.float32))
        asked, line_ends = (
            np.flatnonzero(np.isin(words, given)),
            np.flatnonzero(words == lookup.line_end),
        )
        for start in range(0, len(given), _QUESTIONS_AT_ONCE):
            block = slice(start, start + _QUESTIONS_AT_ONCE)
            scores = _scores(given[block], candidates, lookup, method)
            for word in given[block].T:
                questions, columns = np.nonzero(word[:, None] == words[asked])
                scores[questions, asked[columns]] = -np.inf
            scores[:, line_ends] = -np.inf
            columns = scores.argmax(axis=1)
            top = scores[np.arange(len(columns)), columns]
            better = top > best_scores[block]
            best_scores[block][better], best_rows[block][better] = (
                top[better],
                words[columns[better]],
            )
    return best_rows


def analogy(
    wv: Any,
    path: PathLike,
    *,
    method: str = "3cosadd",
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
) -> AnalogyResult:
    """Score a file or folder of analogies. Those with an unknown word are skipped and counted."""
    if method.lower() not in METHODS:
        raise ValueError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    sections, lookup = read_analogies(path), Lookup(wv, restrict_vocab, case_insensitive)
    questions = [question for part in sections.values() for question in part]
    given = np.array([[lookup.row(word) for word in question[:3]] for question in questions])
    answers = [{lookup.row(word) for word in question.answers} - {-1} for question in questions]
    known = np.flatnonzero((given >= 0).all(axis=1) & np.array([bool(rows) for rows in answers]))
    right: list[bool | None] = [None] * len(questions)
    for index, row in zip(
        known, _predict(given[known], lookup, method.lower()).tolist(), strict=True
    ):
        right[index] = row in answers[index]

    verdicts = iter(right)
    outcomes = {
        name: [(question, next(verdicts)) for question in part] for name, part in sections.items()
    }
    parts = {
        name: Accuracy(
            sum(v is True for _, v in part), sum(v is not None for _, v in part), len(part)
        )
        for name, part in outcomes.items()
    }
    return AnalogyResult(right.count(True), len(known), len(questions), parts, outcomes)
