"""Scores for the candidates of a blank. Equation numbers are those of Jiao, King and Lyu."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.corpus.prepare import clean
from zipfvec.evaluation.completion.questions import Question, read_questions
from zipfvec.evaluation.scores import Accuracy, credit
from zipfvec.io.paths import is_open
from zipfvec.noise import zipf

SCORERS = ("cm", "cms", "swm", "pmi", "lm")
_SCORES_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class Candidate:
    word: str
    score: float
    """Higher is better. A candidate that the model does not know has minus infinity."""
    contributions: list[tuple[str, float]]
    """What each word of the sentence gave: its share of the sum in ``cm``, ``cms`` and ``swm``,
    and its term of the sum in ``pmi`` and ``lm``."""


def tokens_of(text: str, wv: Any) -> list[str]:
    """Words as `zipfvec prepare` leaves them; or as written, if only that form is known."""
    tokens = []
    for written in text.split():
        forms = [clean(written, unicode=True), clean(written), written]
        tokens.append(next((form for form in forms if form in wv), forms[0]))
    return [token for token in tokens if token]


def _log_sum_exp(values: Array) -> Array:
    top = values.max(axis=-1, keepdims=True)
    return (top + np.log(np.exp(values - top).sum(axis=-1, keepdims=True, dtype=float)))[..., 0]


class _VectorScorer:
    """Scores a candidate's input vector against the output vectors of the words around it.

    Sub-sampling is taken in expectation: each word is weighted by its keep probability.
    """

    def __init__(self, model: Any, name: str, questions: Sequence[Question]) -> None:
        if getattr(model, "syn1neg", None) is None:
            raise ValueError(
                f"{name} needs output vectors: a Word2Vec model with negative sampling or NCE"
            )
        self.model, self.wv, self.name = model, model.wv, name
        counts = self.wv.expandos["count"]
        self.weights = np.ones(len(counts))
        if name != "cm":
            self.weights = zipf.keep_probability(counts, model.sample_rate)
        if name in ("swm", "pmi"):
            self.weights *= zipf.semantic_information(counts)
        rows = sorted(
            {self._row(word) for question in questions for word in question.candidates} - {-1}
        )
        self.log_partition = {} if name == "pmi" else self._log_partitions(rows)

    def _row(self, candidate: str) -> int:
        return int(self.wv.get_index(" ".join(tokens_of(candidate, self.wv)), -1))

    def _log_partitions(self, rows: list[int]) -> dict[int, float]:
        size = max(1, _SCORES_AT_ONCE // len(self.wv))
        found: dict[int, float] = {}
        for block in (rows[first : first + size] for first in range(0, len(rows), size)):
            found.update(
                zip(
                    block,
                    _log_sum_exp(self.model.input_vectors(block) @ self.model.syn1neg.T),
                    strict=True,
                )
            )
        return found

    def score(self, question: Question) -> list[Candidate]:
        sides = tokens_of(question.before, self.wv) + tokens_of(question.after, self.wv)
        words = [word for word in sides if word in self.wv]
        context = [self.wv.get_index(word) for word in words]
        candidates = []
        for candidate in question.candidates:
            row = self._row(candidate)
            if row < 0 or not self.weights[context].any():
                candidates.append(Candidate(candidate, -np.inf, []))
                continue
            score, parts = (self._pmi if self.name == "pmi" else self._softmax)(row, context)
            candidates.append(
                Candidate(candidate, float(score), list(zip(words, parts.tolist(), strict=True)))
            )
        return candidates

    def _softmax(self, row: int, context: list[int]) -> tuple[Any, Array]:
        """The logarithm of Eq. 22 or 23."""
        with np.errstate(divide="ignore"):
            terms = (
                np.log(self.weights[context])
                + self.model.syn1neg[context] @ self.model.input_vectors([row])[0]
            )
        total = _log_sum_exp(terms)
        return total - self.log_partition[row], np.exp(terms - total)

    def _pmi(self, row: int, context: list[int]) -> tuple[Any, Array]:
        """A dot product estimates the pair's shifted PMI; both directions are counted."""
        inputs, outputs = (
            self.model.input_vectors([row, *context]),
            self.model.syn1neg[[row, *context]],
        )
        terms = self.weights[context] * (outputs[1:] @ inputs[0] + inputs[1:] @ outputs[0])
        return terms.sum(), terms


def _score_sentences(model: Any, question: Question) -> list[Candidate]:
    if not hasattr(model, "word_log_probabilities"):
        raise ValueError("the scorer lm needs an NNLM")
    candidates = []
    for word in question.candidates:
        before, middle, after = (
            tokens_of(text, model.wv) for text in (question.before, word, question.after)
        )
        tokens = before + middle + after
        terms = model.word_log_probabilities(tokens).tolist()
        # The unknown word stands for all rare words together, so its probability would flatter one.
        score = sum(terms) if middle and all(token in model.wv for token in middle) else -np.inf
        candidates.append(Candidate(word, score, list(zip([*tokens, "</s>"], terms, strict=True))))
    return candidates


def score_all(
    model: Any, questions: Sequence[Question], scorer: str | None = None
) -> list[list[Candidate]]:
    """Each question's candidates, in their order. The default is ``swm``; for an NNLM, ``lm``."""
    scorer = scorer or ("lm" if hasattr(model, "word_log_probabilities") else "swm")
    if scorer not in SCORERS:
        raise ValueError(f"unknown scorer {scorer!r}: choose from {', '.join(SCORERS)}")
    if scorer == "lm":
        return [_score_sentences(model, question) for question in questions]
    return list(map(_VectorScorer(model, scorer, questions).score, questions))


def complete(
    model: Any, sentence: str, candidates: Iterable[str], scorer: str | None = None
) -> list[Candidate]:
    """The candidates for the sentence's blank, best first."""
    (scored,) = score_all(model, [Question.parse(sentence, candidates)], scorer)
    return sorted(scored, key=lambda candidate: -candidate.score)


@dataclass(frozen=True)
class CompletionResult(Accuracy):
    """Every question is answered, as in the challenge. An unknown candidate is never preferred."""

    covered: int
    """The questions whose candidates could all be scored."""

    @property
    def coverage(self) -> float:
        return self.covered / self.total


def evaluate(
    model: Any,
    questions: Location | Sequence[Question],
    answers: Location | None = None,
    scorer: str | None = None,
    part: str = "all",
    *,
    encoding: str | None = None,
) -> CompletionResult:
    """Accuracy on ``all`` questions, the first half (``development``) or the second (``test``)."""
    asked: Any = questions
    if isinstance(asked, (str, os.PathLike)) or is_open(asked):
        asked = read_questions(asked, answers, encoding)
    parts = {
        "all": asked,
        "development": asked[: len(asked) // 2],
        "test": asked[len(asked) // 2 :],
    }
    if not parts.get(part):
        raise ValueError(f"there are no questions in part {part!r}: choose from {', '.join(parts)}")
    if any(question.answer is None for question in asked):
        raise ValueError(
            "the questions do not say which candidates are right: give the answers too"
        )
    scores = [
        [candidate.score for candidate in row] for row in score_all(model, parts[part], scorer)
    ]
    correct = sum(
        credit(row, question.answer) for row, question in zip(scores, parts[part], strict=True)
    )
    return CompletionResult(
        correct, len(scores), len(scores), sum(min(row) > -np.inf for row in scores)
    )
