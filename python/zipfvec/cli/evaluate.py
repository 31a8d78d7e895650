"""Score vectors on analogies, word similarity and synonym selection."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace

from zipfvec.cli import common
from zipfvec.evaluation import Accuracy, AnalogyResult, SimilarityResult
from zipfvec.evaluation.analogies import METHODS
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", help="Any vector or model file")
    parser.add_argument(
        "names", nargs="*", help="Test sets by name (default google, ws353, men, rw and simlex999)"
    )
    common.add_tasks(parser)
    parser.add_argument("--answers", help="The key for a synonym file that has none")
    parser.add_argument(
        "--method", type=str.lower, choices=METHODS, default=METHODS[0], help="For analogies"
    )
    parser.add_argument(
        "--restrict-vocab", type=int, metavar="N", help="Use only the first N words"
    )
    parser.add_argument("--case-sensitive", action="store_true", help="Match words exactly")
    parser.add_argument(
        "--sections", action="store_true", help="Show each section of an analogy set"
    )
    common.add_encoding(parser)
    common.add_json(parser)


def _rows(
    name: str, result: Accuracy | SimilarityResult, sections: bool
) -> Iterator[tuple[str, ...]]:
    yield from _known_rows(name, result, sections)
    if result.unseen is not None:
        yield from _known_rows("  with unseen words", result.unseen, sections)


def _known_rows(
    name: str, result: Accuracy | SimilarityResult, sections: bool
) -> Iterator[tuple[str, ...]]:
    answered = f"{result.answered} of {result.total}"
    if isinstance(result, SimilarityResult):
        yield (
            name,
            "Pearson",
            common.percent(result.pearson),
            common.span(result.interval),
            answered,
        )
        yield (
            name,
            "Spearman",
            common.percent(result.spearman),
            common.span(result.spearman_interval),
            answered,
        )
        return
    yield name, "accuracy", common.percent(result.accuracy), common.span(result.interval), answered
    if isinstance(result, AnalogyResult):
        parts = {"semantic": result.semantic, "syntactic": result.syntactic} | (
            result.sections if sections else {}
        )
        for label, part in parts.items():
            if part.total and label:
                yield from _rows(f"  {label}", part, sections)


def run(arguments: argparse.Namespace) -> None:
    tasks = common.named_tasks(arguments, arguments.names)
    wv = load_vectors(arguments.vectors)
    tasks = tasks or common.default_tasks(common.are_words(wv.index_to_key, wv.tokenizer))
    tasks = [replace(task, answers=arguments.answers) for task in tasks]
    options = {
        "restrict_vocab": arguments.restrict_vocab,
        "case_insensitive": not arguments.case_sensitive,
        "encoding": arguments.encoding,
    }
    results = {task.name: task.run(wv, arguments.method, **options) for task in tasks}
    rows = [
        row for name, result in results.items() for row in _rows(name, result, arguments.sections)
    ]
    text = table(("set", "measure", "percent", "95% interval", "answered"), rows)
    common.show(arguments, {name: result.as_dict() for name, result in results.items()}, text)
