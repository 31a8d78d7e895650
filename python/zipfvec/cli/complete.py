"""Fill a sentence's blank, or score a file of such questions (by default, MSR's)."""

import argparse
from dataclasses import asdict
from typing import Any

from zipfvec import completion, datasets
from zipfvec.cli import common
from zipfvec.cli.parser import adder
from zipfvec.compat import files
from zipfvec.io.figures import table
from zipfvec.models.fasttext import FastText
from zipfvec.models.nnlm import NNLM
from zipfvec.models.word2vec import Word2Vec

_KINDS: dict[str, Any] = {"Word2Vec": Word2Vec, "FastText": FastText, "NNLM": NNLM}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, parts = adder(parser), ("all", "development", "test")
    add("model", "A model that `zipfvec train --save` wrote")
    add("sentence", "A sentence whose blank is ___", nargs="?")
    add("candidates", "The words that might fill it", nargs="*")
    add("--questions FILE", "A file of questions, in any of the MSR set's layouts")
    add("--answers FILE", "Its key")
    add("--part", "All questions, the first half or the second", choices=parts, default="all")
    defaults = "Default pmi for CBOW or --left-only, swm for skip-gram and lm for an NNLM"
    add("--scorer", defaults, choices=completion.SCORERS)
    common.add_encoding(parser)
    common.add_separator(parser)
    common.add_json(parser)


def _complete(arguments: argparse.Namespace, model: Any) -> None:
    ranked = completion.complete(model, arguments.sentence, arguments.candidates, arguments.scorer)
    rows = []
    for each in ranked:
        parts = ", ".join(f"{word} {part:.2f}" for word, part in each.contributions)
        rows.append((each.word, f"{each.score:.3f}", parts or "unknown word, or no known context"))
    text = table(("candidate", "score", "contributions"), rows)
    common.show(arguments, [asdict(each) for each in ranked], text)


def run(arguments: argparse.Namespace) -> None:
    questions, answers = arguments.questions, arguments.answers
    if (arguments.sentence and questions) or (answers and not questions):
        raise ValueError("give a sentence and its candidates, or --questions and --answers")
    with files.opened(arguments.model, list(_KINDS)) as stored:
        model = _KINDS[stored.kind].restored(stored)
    if arguments.sentence:
        return _complete(arguments, model)
    if questions is None:
        questions, answers = map(datasets.fetch, ("msr-completion", "msr-completion-answers"))
    result = completion.evaluate(
        model,
        questions,
        answers,
        arguments.scorer,
        arguments.part,
        **common.layout(arguments)._asdict(),
    )
    text = (
        f"{common.percent(result.accuracy)}% of {result.total} questions (95% interval "
        f"{common.span(result.interval)}); "
        f"{result.total - result.covered} had a candidate that could not be scored"
    )
    return common.show(arguments, result.as_dict(), text)
