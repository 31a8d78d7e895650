"""Fill a sentence's blank, or score a file of such questions (by default, MSR's)."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from typing import Any

from zipfvec import datasets
from zipfvec.cli import common
from zipfvec.compat import files
from zipfvec.evaluation import completion
from zipfvec.io.figures import table
from zipfvec.models.fasttext import FastText
from zipfvec.models.nnlm import NNLM
from zipfvec.models.word2vec import Word2Vec

_KINDS: dict[str, Any] = {"Word2Vec": Word2Vec, "FastText": FastText, "NNLM": NNLM}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="A model that `zipfvec train --save` wrote")
    parser.add_argument("sentence", nargs="?", help="A sentence whose blank is ___")
    parser.add_argument("candidates", nargs="*", help="The words that might fill it")
    parser.add_argument("--questions", help="A file of questions, in any of the MSR set's layouts")
    parser.add_argument("--answers", help="Its key")
    parser.add_argument(
        "--part",
        choices=("all", "development", "test"),
        default="all",
        help="All questions, the first half or the second",
    )
    parser.add_argument(
        "--scorer",
        choices=completion.SCORERS,
        help="Default pmi for CBOW or --left-only, swm for skip-gram and lm for an NNLM",
    )
    common.add_encoding(parser)
    common.add_json(parser)


def _complete(arguments: argparse.Namespace, model: Any) -> None:
    ranked = completion.complete(model, arguments.sentence, arguments.candidates, arguments.scorer)
    rows = [
        (
            c.word,
            f"{c.score:.3f}",
            ", ".join(f"{word} {part:.2f}" for word, part in c.contributions)
            or "unknown word, or no known context",
        )
        for c in ranked
    ]
    common.show(
        arguments, [asdict(c) for c in ranked], table(("candidate", "score", "contributions"), rows)
    )


def run(arguments: argparse.Namespace) -> None:
    if (arguments.sentence and arguments.questions) or (
        arguments.answers and not arguments.questions
    ):
        raise ValueError("give a sentence and its candidates, or --questions and --answers")
    with files.opened(arguments.model, list(_KINDS)) as stored:
        model = _KINDS[stored.kind].restored(stored)
    if arguments.sentence:
        _complete(arguments, model)
        return
    questions, answers = arguments.questions, arguments.answers
    if questions is None:
        questions, answers = (
            datasets.fetch("msr-completion"),
            datasets.fetch("msr-completion-answers"),
        )
    result = completion.evaluate(
        model, questions, answers, arguments.scorer, arguments.part, encoding=arguments.encoding
    )
    text = (
        f"{common.percent(result.accuracy)}% of {result.total} questions (95% interval "
        f"{common.span(result.interval)}); "
        f"{result.total - result.covered} had a candidate that could not be scored"
    )
    common.show(arguments, result.as_dict(), text)
