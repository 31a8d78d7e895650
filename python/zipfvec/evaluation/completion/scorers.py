"""Scores for the candidates of a blank. Equation numbers are those of Jiao, King and Lyu."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from zipfvec import zipf
from zipfvec._types import Array, Location
from zipfvec.corpus.prepare import clean
from zipfvec.evaluation.completion.questions import Question, read_questions
from zipfvec.evaluation.scores import Accuracy, credit
from zipfvec.io.paths import is_open
from zipfvec.training.likelihood import offset_shares
from zipfvec.vectors.access import query

SCORERS = ("cm", "cms", "swm", "pmi", "lm")
_SCORES_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class Candidate:
    """A word for the blank, with its score."""

    word: str
    score: float
    """Higher is better. A candidate that the model does not know has minus infinity."""
    contributions: list[tuple[str, float]]
    """What each word of the sentence gave: its share of the sum in ``cm``, ``cms`` and ``swm``,
    and its term of the sum in ``pmi`` and ``lm``."""


def tokens_of(text: str, wv: Any) -> list[str]:
    """Words as `zipfvec prepare` leaves them; or as written, if only that form is known."""
    if wv.tokenizer is not None:
        return list(wv.tokenizer(text))
    tokens = []
    for written in text.split():
        forms = [clean(written, unicode=True), clean(written), written]
        tokens.append(next((form for form in forms if wv.has_index_for(form)), forms[0]))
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
        self.kept = zipf.keep_probability(counts, model.sample_rate)
        self.weights = np.ones(len(counts)) if name == "cm" else self.kept
        if name in ("swm", "pmi"):
            self.weights = self.weights * zipf.semantic_information(counts)
        keys = {self._key(word) for question in questions for word in question.candidates}
        known = sorted(key for key in keys if key and key in self.wv)
        self.inputs = dict(zip(known, model.input_vectors_of(known), strict=True))
        # Where all distances are alike, one stands for them.
        self.reach = model.window if model.position_weights or model.recency != 1 else 1
        # A softmax sees the candidate from no one place, so it takes the offsets' mean weights.
        offsets = range(-self.reach, 0 if model.left_only else self.reach + 1)
        self.overall = model.offset_weights(offsets).mean(axis=0)
        self.log_partition = {} if name == "pmi" else self._log_partitions(known)

    def _key(self, candidate: str) -> str:
        return " ".join(tokens_of(candidate, self.wv))

    def _log_partitions(self, keys: list[str]) -> dict[str, float]:
        size = max(1, _SCORES_AT_ONCE // len(self.wv))
        found: dict[str, float] = {}
        for block in (keys[first : first + size] for first in range(0, len(keys), size)):
            inputs = np.array([self.inputs[key] for key in block]) * self.overall
            found.update(zip(block, _log_sum_exp(inputs @ self.model.syn1neg.T), strict=True))
        return found

    def _distances(self, rows: list[int]) -> Array:
        """For words in order away from the blank: each one's odds of each distance from it."""
        odds, most = np.zeros((len(rows), self.reach)), self.reach - 1
        odds[:1, 0] = 1
        for place, kept in enumerate(self.kept[rows[:-1]]):
            odds[place + 1] = odds[place] * (1 - kept)
            np.add.at(odds[place + 1], np.arange(1, most + 2).clip(max=most), odds[place] * kept)
        return odds

    def _expected(
        self, of_offsets: Callable[[Array], Array], before: list[int], after: list[int], sign: int
    ) -> Array:
        """For each word as the blank's context; with a sign of -1, for the blank as the word's."""
        steps = sign * np.arange(1, self.reach + 1)
        left = self._distances(before[::-1])[::-1] @ of_offsets(-steps)
        return np.concatenate([left, self._distances(after) @ of_offsets(steps)])

    def _offset_weights(self, offsets: Array) -> Array:
        return self.model.offset_weights(offsets) * offset_shares(self.model, offsets)[:, None]

    def score(self, question: Question) -> list[Candidate]:
        before, after = (
            [self.wv.get_index(w) for w in tokens_of(side, self.wv) if self.wv.has_index_for(w)]
            for side in (question.before, question.after)
        )
        context = before + after
        words = [self.wv.index_to_key[row] for row in context]
        weights = self.weights[context]
        score_of: Callable[[str, list[int], Array], tuple[Any, Array]] = self._softmax
        if self.name != "pmi":
            shares = partial(offset_shares, self.model)
            weights = weights * self._expected(shares, before, after, -1)
        elif context:
            given, taken = (self._expected(self._offset_weights, before, after, n) for n in (-1, 1))
            outputs, inputs = self.model.syn1neg[context], self.model.input_vectors(context)
            score_of = partial(self._pmi, inputs=inputs * taken, outputs=outputs * given)
        candidates = []
        for candidate in question.candidates:
            key = self._key(candidate)
            if key not in self.inputs or not weights.any():
                candidates.append(Candidate(candidate, -np.inf, []))
                continue
            score, parts = score_of(key, context, weights)
            contributions = list(zip(words, parts.tolist(), strict=True))
            candidates.append(Candidate(candidate, float(score), contributions))
        return candidates

    def _softmax(self, key: str, context: list[int], weights: Array) -> tuple[Any, Array]:
        """The logarithm of Eq. 22 or 23."""
        with np.errstate(divide="ignore"):
            terms = np.log(weights)
        terms += self.model.syn1neg[context] @ (self.inputs[key] * self.overall)
        total = _log_sum_exp(terms)
        return total - self.log_partition[key], np.exp(terms - total)

    def _pmi(
        self, key: str, context: list[int], weights: Array, inputs: Array, outputs: Array
    ) -> tuple[Any, Array]:
        """A dot product estimates the pair's shifted PMI; both directions are counted."""
        given = outputs @ self.inputs[key]
        taken = given  # An unseen word has no output vector.
        if self.wv.has_index_for(key):
            taken = inputs @ self.model.syn1neg[self.wv.get_index(key)]
        terms = weights * (given + taken)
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


def default_scorer(model: Any) -> str:
    if hasattr(model, "word_log_probabilities"):
        return "lm"
    # A softmax predicts from the blank, so after left-only training it sees no earlier word.
    return "swm" if getattr(model, "sg", 0) and not model.left_only else "pmi"


@query
def score_all(
    model: Any, questions: Sequence[Question], scorer: str | None = None
) -> list[list[Candidate]]:
    """Score each question's candidates, in their order.

    ``scorer`` is ``"cm"``, ``"cms"``, ``"swm"``, ``"pmi"`` or ``"lm"``. The default is the best for
    the model.
    """
    scorer = scorer or default_scorer(model)
    if scorer not in SCORERS:
        raise ValueError(f"unknown scorer {scorer!r}: choose from {', '.join(SCORERS)}")
    if scorer == "lm":
        return [_score_sentences(model, question) for question in questions]
    return list(map(_VectorScorer(model, scorer, questions).score, questions))


def complete(
    model: Any, sentence: str, candidates: Iterable[str], scorer: str | None = None
) -> list[Candidate]:
    """Rank the candidates for a sentence's blank, which is a run of underscores.

    The best comes first. ``scorer`` is as for `score_all`.
    """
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
    separator: str | None = None,
) -> CompletionResult:
    """Score a model on a file of questions, or on a list. Every question is answered.

    Parameters
    ----------
    answers
        A file with the right answers, if the questions lack them.
    scorer
        As for `score_all`.
    part
        ``"all"``, the first half (``"development"``) or the second (``"test"``).
    """
    asked: Any = questions
    if isinstance(asked, (str, os.PathLike)) or is_open(asked):
        asked = read_questions(asked, answers, encoding, separator)
    half = len(asked) // 2
    parts = {"all": asked, "development": asked[:half], "test": asked[half:]}
    if not parts.get(part):
        raise ValueError(f"there are no questions in part {part!r}: choose from {', '.join(parts)}")
    if any(question.answer is None for question in asked):
        raise ValueError(
            "the questions do not say which candidates are right: give the answers too"
        )
    scores = [[each.score for each in row] for row in score_all(model, parts[part], scorer)]
    correct = sum(credit(row, each.answer) for row, each in zip(scores, parts[part], strict=True))
    covered = sum(min(row) > -np.inf for row in scores)
    return CompletionResult(correct, len(scores), len(scores), covered)
