"""Score vectors on analogies, word similarity and synonyms; or any other kind of model."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from zipfvec.cli import common, graph, labelled, raw_input, shop
from zipfvec.cli.parser import adder
from zipfvec.datasets import CATALOGUE
from zipfvec.evaluation import Accuracy, AnalogyResult, SimilarityResult
from zipfvec.evaluation.analogies import METHODS
from zipfvec.io.figures import table
from zipfvec.models.classifier import Classifier
from zipfvec.models.keyedvectors import load_model
from zipfvec.models.node2vec import Node2Vec
from zipfvec.models.recommender import Recommender


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("vectors", "Any vector or model file")
    add(
        "names",
        "Logs, labelled texts, hidden edges, or test sets by name (default for words: google, "
        "ws353, men, rw and simlex999; a graph hides a tenth of its own edges)",
        nargs="*",
    )
    common.add_tasks(parser)
    add("--answers FILE", "The key for a synonym file that has none")
    add("--method", "For analogies", type=str.lower, choices=METHODS, default=METHODS[0])
    add("--restrict-vocab N", "Use only the first N words", int)
    add("--case-sensitive", "Match words exactly")
    add("--sections", "Show each section of an analogy set")
    common.add_encoding(parser)
    raw_input.add_arguments(parser)
    labelled.add_arguments(parser, trains=False)("--plot IMAGE", "Plot the confusion of labels")
    graph.add_arguments(parser)
    common.add_json(parser)


def _rows(name: str, result: Accuracy | SimilarityResult, sections: bool) -> Iterator[list[str]]:
    def row(measure: str, figure: float, interval: tuple[float, float]) -> list[str]:
        answered = f"{result.answered} of {result.total}"
        return [name, measure, common.percent(figure), common.span(interval), answered]

    if isinstance(result, SimilarityResult):
        yield row("Pearson", result.pearson, result.interval)
        yield row("Spearman", result.spearman, result.spearman_interval)
    else:
        yield row("accuracy", result.accuracy, result.interval)
    if isinstance(result, AnalogyResult):
        parts = {"semantic": result.semantic, "syntactic": result.syntactic}
        for label, part in (parts | (result.sections if sections else {})).items():
            yield from _rows(f"  {label}", part, sections) if part.total and label else ()
    if result.unseen is not None:
        yield from _rows("  with unseen words", result.unseen, sections)


def run(arguments: argparse.Namespace) -> None:
    model = load_model(arguments.vectors, (Recommender, Classifier, Node2Vec))
    for name in () if isinstance(model, Node2Vec) else common.given(arguments, graph.COLUMNS):
        raise ValueError(f"{common.flag(name)} needs a graph's model")
    if isinstance(model, Classifier):
        return labelled.evaluate(arguments, model)
    for name in common.given(arguments, (*labelled.OPTIONS, "plot")):
        raise ValueError(f"{common.flag(name)} needs a classifier")
    if isinstance(model, Node2Vec) and not common.named_tasks(arguments):
        return graph.evaluate(arguments, model)
    logs = [name for name in arguments.names if name.lower() not in CATALOGUE]
    if isinstance(model, Recommender) and logs:
        return shop.evaluate(arguments, model, logs)
    if raw_input.is_asked(arguments):
        raise ValueError("the options for logs need a recommender, and a log")
    tasks, wv = common.named_tasks(arguments, arguments.names), getattr(model, "wv", model)
    tasks = tasks or common.default_tasks(common.are_words(wv.index_to_key, wv.tokenizer))
    tasks = [replace(task, answers=arguments.answers) for task in tasks]
    options = {
        "restrict_vocab": arguments.restrict_vocab,
        "case_insensitive": not arguments.case_sensitive,
        **common.layout(arguments)._asdict(),
    }
    results = {task.name: task.run(wv, arguments.method, **options) for task in tasks}
    rows = [row for n, result in results.items() for row in _rows(n, result, arguments.sections)]
    text = table(("set", "measure", "percent", "95% interval", "answered"), rows)
    return common.show(
        arguments, {name: result.as_dict() for name, result in results.items()}, text
    )
