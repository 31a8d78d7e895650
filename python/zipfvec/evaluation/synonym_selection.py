"""Synonym selection: which option has the highest cosine with the stem."""

from __future__ import annotations

from typing import Any

from zipfvec._types import PathLike
from zipfvec.evaluation.choices import read_lettered, read_table, with_answers
from zipfvec.evaluation.lookup import Lookup
from zipfvec.evaluation.scores import Accuracy, credit


def synonyms(
    wv: Any,
    path: PathLike,
    answers: PathLike | None = None,
    *,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
) -> Accuracy:
    """Score a file of questions. Those with any unknown word are skipped and counted.

    ``answers`` is the key for a file that has none, such as TOEFL's.
    """
    questions = read_lettered(path) or read_table(path)
    if answers is not None:
        questions = with_answers(questions, answers)
    lookup = Lookup(wv, restrict_vocab, case_insensitive)
    credits = []
    for question in questions:
        if question.answer is None:
            raise ValueError(
                f"{path} does not say which options are right: give the file of answers too"
            )
        words = (question.prompt, *question.options)
        if min(map(lookup.row, words)) >= 0:
            stem, *options = lookup.units(words)
            credits.append(credit([option @ stem for option in options], question.answer))
    return Accuracy(sum(credits), len(credits), len(questions))
