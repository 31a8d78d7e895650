"""Write a ranked list of items for each group of an event log."""

import argparse
from collections.abc import Iterator
from itertools import islice
from typing import Any

from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import TABLE_ENDINGS, check_outputs, require_format, write_rows
from zipfvec.cli.parser import adder
from zipfvec.corpus.tokenizer import tokens_of
from zipfvec.models.recommender import Recommender


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("model", "What `zipfvec train --model recommender` wrote")
    add("log", "Event logs, or a history on each line", nargs="+")
    common.add_output(parser, "By its ending: .csv, .jsonl, or else TSV")
    add("-n --topn N", "For each group (default 10)", int, default=10)
    add("--candidates FILE", "The items in stock: one a line, or a table with their column")
    raw_input.add_item_column(parser, "--candidates")
    common.add_encoding(parser)
    raw_input.add_arguments(parser)


def _groups(arguments: argparse.Namespace, known: set[str]) -> Iterator[tuple[Any, list[Any]]]:
    if raw_input.is_asked(arguments) and arguments.group_by:
        return raw_input.groups(arguments, arguments.log)
    if arguments.raw:
        raise ValueError("name the log's columns with --column and --group-by")
    listed = raw_input.listed_sessions(arguments, arguments.log, known)
    if listed is None:
        lines = raw_input.texts(arguments, arguments.log, whole_lines=True)
        listed = (tokens_of(line, str.split) for line in lines)
    return enumerate(listed, 1)


def run(arguments: argparse.Namespace) -> None:
    require_format(arguments.output, TABLE_ENDINGS)
    check_outputs([arguments.output], [arguments.model, *arguments.log, arguments.candidates])
    shop, item_column = Recommender.load(arguments.model), raw_input.named(arguments.column, "item")
    known, stock = set(map(str, shop.wv.index_to_key)), None
    if arguments.candidates:
        stock = raw_input.listed_items(arguments, arguments.candidates, known)
    groups = _groups(arguments, known)

    def batches() -> Iterator[list[Any]]:
        while batch := list(islice(groups, 10_000)):
            lists = shop.recommend_batch([items for _, items in batch], arguments.topn, stock)
            yield [
                (name, rank, item, round(score, 4))
                for (name, _), best in zip(batch, lists, strict=True)
                for rank, (item, score) in enumerate(best, 1)
            ]

    header = (
        raw_input.named(arguments.group_by, "group" if arguments.group_by else "line"),
        "rank",
        item_column,
        "score",
    )
    write_rows(arguments.output, header, batches())
