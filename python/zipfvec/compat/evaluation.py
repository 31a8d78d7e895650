"""The evaluations with gensim's arguments and return values."""

import codecs
from typing import Any

from zipfvec._extras import optional
from zipfvec._types import Location
from zipfvec.evaluation.analogies import analogy
from zipfvec.evaluation.layouts import Text
from zipfvec.evaluation.word_similarity import similarity
from zipfvec.vectors.access import query

_METHODS = {"most_similar": "3cosadd", "most_similar_cosmul": "3cosmul"}


def word_analogies(
    wv: object, analogies: Location, similarity_function: str, dummy4unknown: bool, **options: Any
) -> tuple[float, list[dict[str, Any]]]:
    method = _METHODS.get(similarity_function, similarity_function)
    result = analogy(wv, analogies, method=method, **options)
    fold = str.upper if options["case_insensitive"] else str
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
    asked = result.total if dummy4unknown else result.answered
    return result.correct / max(asked, 1), [*sections, total]


@query
def word_pairs(
    wv: object, pairs: Location, delimiter: str, encoding: str, dummy4unknown: bool, **options: Any
) -> tuple[Any, Any, float]:
    if delimiter not in "\t,;| ":
        raise ValueError(
            f"delimiter={delimiter!r} is not supported: use a tab, space, comma, semicolon or bar"
        )
    text = Text.of(pairs, None if codecs.lookup(encoding).name == "utf-8" else encoding)
    known = similarity(wv, text, **options)
    used = similarity(wv, text, unknown_as_zero=True, **options) if dummy4unknown else known
    if not used.answered:
        raise ValueError(f"no pair in {text} has two known words")
    stats, both = optional("scipy.stats"), (used.ratings, used.cosines)
    return stats.pearsonr(*both), stats.spearmanr(*both), 100 * (1 - known.coverage)
