"""Synonym selection: which option has the highest cosine with the stem."""

from typing import Any

from zipfvec._types import Location
from zipfvec.evaluation.choices import read_lettered, read_table, with_answers
from zipfvec.evaluation.layouts import Text
from zipfvec.evaluation.lookup import Lookup
from zipfvec.evaluation.scores import Accuracy, credit, of_unseen
from zipfvec.vectors.access import query


@query
def synonyms(
    wv: Any,
    path: Location,
    answers: Location | None = None,
    *,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
    encoding: str | None = None,
    separator: str | None = None,
) -> Accuracy:
    """Score questions that ask for a word's synonym among some options.

    ``answers`` is their key, if the questions lack it. The rest is as for `analogy`.
    """
    text = Text.of(path, encoding, separator)
    questions = read_lettered(text) or read_table(text)
    if answers is not None:
        questions = with_answers(questions, Text.of(answers, encoding))
    lookup = Lookup(wv, restrict_vocab, case_insensitive)
    credits, inferred = list[float](), list[float]()
    for question in questions:
        if question.answer is None:
            raise ValueError(
                f"{text} does not say which options are right: give the file of answers too"
            )
        words = (question.prompt, *question.options)
        is_known = min(map(lookup.row, words)) >= 0
        if is_known or lookup.infers:
            stem, *options = lookup.units(words)
            cosines = [option @ stem for option in options]
            (credits if is_known else inferred).append(credit(cosines, question.answer))
    unseen = of_unseen(inferred, len(questions) - len(credits))
    return Accuracy(sum(credits), len(credits), len(questions), unseen=unseen)
