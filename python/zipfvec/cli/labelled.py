"""What the commands share about a classifier and its labelled texts."""

import argparse
from typing import Any

from zipfvec import evaluation, plots
from zipfvec._extras import optional
from zipfvec.cli import common
from zipfvec.cli.outputs import check_outputs
from zipfvec.cli.parser import adder
from zipfvec.corpus.raw_text import Files
from zipfvec.models.classifier import Classifier

OPTIONS = ("label", "label_separator", "weight")
SETTINGS = ("seed", "workers", "deterministic", "shards", "memory_mb", "scratch")
"""The options of training that a classifier takes."""


def add_arguments(parser: argparse.ArgumentParser, trains: bool = True) -> Any:
    add = adder(parser.add_argument_group("for a classifier"))
    add("--label NAME", "The column of the labels. Without columns, lines have __label__ words")
    add("--label-separator TEXT", "Between several labels in one cell, such as '|'")
    if trains:
        add("--weight NAME", "The column that says how much each text counts, or each edge")
    return add


def examples(arguments: argparse.Namespace, paths: list[str]) -> dict[str, Any]:
    """The arguments that name the labelled texts."""
    for name in common.given(arguments, ("group_by",)):
        raise ValueError(f"{common.flag(name)} does not go with a classifier")
    if (arguments.column is None) != (arguments.label is None):
        raise ValueError(
            "name both the texts' column, with --column, and the labels', with --label"
        )
    if arguments.column is None:
        for name in common.given(arguments, (*OPTIONS, "separator")):
            raise ValueError(f"{common.flag(name)} needs --column and --label")
    if not paths:
        raise ValueError("name the labelled texts")
    found = {"texts": Files(paths), "labels": arguments.label}
    if getattr(arguments, "weight", None) is not None:
        found["sample_weight"] = arguments.weight
    return found | common.given(arguments, ("column", "label_separator", "separator", "encoding"))


def trained(arguments: argparse.Namespace, comm: Any) -> Classifier:
    settings: dict[str, Any] = common.given(arguments, SETTINGS) | (
        {"progress": False} if arguments.quiet else {}
    )
    given = examples(arguments, arguments.corpus)
    return Classifier(**given, vectors=arguments.word_vectors, comm=comm, **settings)


def summary(model: Classifier) -> tuple[dict[str, Any], str]:
    rate, text = model.held_out, f"{len(model.labels):,} labels."
    figures = {"labels": len(model.labels), "held_out": rate, "interval": rate and rate.interval}
    if rate is not None:
        text += (
            f" In a trial, the best label was right for {rate:.1%} of {rate.questions:,} held-out "
            f"texts ({common.span(rate.interval)}). The commonest label has "
            f"{model.predict_proba(['']).max():.1%} of the texts."
        )
    return figures, text


def evaluate(arguments: argparse.Namespace, model: Classifier) -> None:
    if arguments.plot:
        check_outputs([arguments.plot], [arguments.vectors, *arguments.names])
        optional("matplotlib")
    result = evaluation.classification(model, **examples(arguments, arguments.names))
    if arguments.plot:
        plots.save(plots.confusion(result), arguments.plot)
    common.show(arguments, result.as_dict(), str(result))
