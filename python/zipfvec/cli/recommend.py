"""Write a ranked list of items for each group of an event log."""

import argparse
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from zipfvec._types import Key
from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import TABLE_ENDINGS, check_outputs, require_format, write_rows
from zipfvec.cli.parser import adder
from zipfvec.corpus.events import key_of
from zipfvec.corpus.sentences import LineSentence
from zipfvec.io import columns
from zipfvec.io.paths import ending_of
from zipfvec.io.reading import read_lines
from zipfvec.models.recommender import Recommender

_BETWEEN_TAGS = re.compile(r"\s*[|,;]\s*")


def read_tags(path: str, column: str | None, encoding: str | None) -> dict[Key, list[Any]]:
    """A table with the items' column and one named ``tags``, or lines of an item and its tags."""
    tags: dict[Key, list[Any]] = {}
    if ending_of(path) not in columns.TABLE_ENDINGS:
        for item, *own in LineSentence(path, encoding=encoding):
            tags.setdefault(item, []).extend(own)
        return tags
    names = [column or "item", "tags"]
    for _, _, (cell, listed) in columns.read_columns(path, names, encoding, nulls=True):
        parts = _BETWEEN_TAGS.split(listed) if isinstance(listed, str) else listed
        if (key := key_of(cell)) is not None:
            own_keys = map(key_of, parts if isinstance(parts, list) else [parts])
            tags.setdefault(key, []).extend(tag for tag in own_keys if tag is not None)
    return tags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("model", "What `zipfvec train --model recommender` wrote")
    add("log", "Event logs, or a history on each line", nargs="+")
    common.add_output(parser, "By its ending: .csv, .jsonl, or else TSV")
    add("-n --topn N", "For each group (default 10)", int, default=10)
    add("--candidates FILE", "The items in stock, one a line")
    common.add_encoding(parser)
    raw_input.add_arguments(parser)


def _groups(arguments: argparse.Namespace) -> Iterator[tuple[Any, list[Any]]]:
    if raw_input.is_asked(arguments):
        if not arguments.group_by:
            raise ValueError("name the log's columns with --column and --group-by")
        return raw_input.groups(arguments, arguments.log)
    return enumerate(raw_input.sentences(arguments, arguments.log, str.split, whole_lines=True), 1)


def run(arguments: argparse.Namespace) -> None:
    require_format(arguments.output, TABLE_ENDINGS)
    check_outputs([arguments.output], [arguments.model, *arguments.log, arguments.candidates])
    shop, groups, stock = Recommender.load(arguments.model), _groups(arguments), None
    if arguments.candidates:
        stock = [line.strip() for line in read_lines(arguments.candidates, arguments.encoding)]

    def batches() -> Iterator[list[Any]]:
        while batch := list(islice(groups, 10_000)):
            lists = shop.recommend_batch([items for _, items in batch], arguments.topn, stock)
            yield [
                (name, rank, item, round(score, 4))
                for (name, _), best in zip(batch, lists, strict=True)
                for rank, (item, score) in enumerate(best, 1)
            ]

    header = arguments.group_by or "line", "rank", arguments.column or "item", "score"
    write_rows(arguments.output, header, batches())
