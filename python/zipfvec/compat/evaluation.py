"""The evaluations as methods of KeyedVectors, with gensim's arguments and return values."""

from __future__ import annotations

import codecs
from typing import Any

from zipfvec._extras import optional
from zipfvec._types import Location
from zipfvec.evaluation.analogies import analogy
from zipfvec.evaluation.word_similarity import similarity
from zipfvec.io.reading import Text

_METHODS = {"most_similar": "3cosadd", "most_similar_cosmul": "3cosmul"}


def evaluate_word_analogies(
    self: Any,
    analogies: Location,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
    similarity_function: str = "most_similar",
) -> tuple[float, list[dict[str, Any]]]:
    """The accuracy, and each section's correct and incorrect questions, then those of all."""
    method = _METHODS.get(similarity_function, similarity_function)
    result = analogy(
        self,
        analogies,
        method=method,
        restrict_vocab=restrict_vocab,
        case_insensitive=case_insensitive,
    )
    fold = str.upper if case_insensitive else str
    total: dict[str, Any] = {"section": "Total accuracy", "correct": [], "incorrect": []}
    sections = []
    for name, outcomes in result.outcomes.items():
        section: dict[str, Any] = {"section": name, "correct": [], "incorrect": []}
        for question, right in outcomes:
            if right is not None or dummy4unknown:
                words = tuple(map(fold, (*question[:3], question.answers[0])))
                for part in (section, total):
                    part["correct" if right else "incorrect"].append(words)
        sections.append(section)
    return result.correct / max(result.total if dummy4unknown else result.answered, 1), [
        *sections,
        total,
    ]


def evaluate_word_pairs(
    self: Any,
    pairs: Location,
    delimiter: str = "\t",
    encoding: str = "utf8",
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
) -> tuple[Any, Any, float]:
    """SciPy's Pearson and Spearman results, and the percentage of pairs with an unknown word."""
    if delimiter not in "\t,;| ":
        raise ValueError(
            f"delimiter={delimiter!r} is not supported: use a tab, space, comma, semicolon or bar"
        )
    text = Text.of(pairs, None if codecs.lookup(encoding).name == "utf-8" else encoding)
    options: dict[str, Any] = {
        "restrict_vocab": restrict_vocab,
        "case_insensitive": case_insensitive,
    }
    known = similarity(self, text, **options)
    used = similarity(self, text, unknown_as_zero=True, **options) if dummy4unknown else known
    if not used.answered:
        raise ValueError(f"no pair in {text} has two known words")
    stats = optional("scipy.stats")
    return (
        stats.pearsonr(used.ratings, used.cosines),
        stats.spearmanr(used.ratings, used.cosines),
        100 * (1 - known.coverage),
    )
