"""Give each line of a text, or each row of a table, its label."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from zipfvec.cli import common
from zipfvec.cli.outputs import TABLE_ENDINGS, check_outputs, id_cell, require_format, write_rows
from zipfvec.cli.parser import adder
from zipfvec.corpus.labelled import split_line
from zipfvec.io.batches import cells_of
from zipfvec.io.columns import read_columns
from zipfvec.io.lines import arriving_lines, line_batches
from zipfvec.io.paths import ending_of, expand
from zipfvec.models.classifier import Classifier

_BETWEEN_LABELS = "|"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("model", "What `zipfvec train --model classifier` wrote")
    add("texts", "Files or folders; - for standard input, which is the default", nargs="*")
    common.add_output(parser, "By its ending: .csv, .tsv, .jsonl, .parquet, or else with no header")
    add("--column NAME", "Take the texts from this column of a table: its name, or place from 0")
    add("--id NAME", "Write this column's ids before the labels")
    add("--topn N", "Give this many labels, each with its probability", int)
    add("--workers N", "Threads (default: the usable cores)", int)
    common.add_separator(parser)
    common.add_encoding(parser)


def _batches(arguments: argparse.Namespace) -> Iterator[tuple[Any, Sequence[Any]]]:
    """Texts, and perhaps their ids. A line's own labels are no part of its text."""
    if arguments.column is not None:
        names = [arguments.column, *[arguments.id] * (arguments.id is not None)]
        for (texts, *ids), *_ in read_columns(arguments.texts, names, common.layout(arguments)):
            yield texts, list(map(id_cell, chain(*map(cells_of, ids))))
        return
    for path in expand(arguments.texts):
        encoding = arguments.encoding
        for lines in arriving_lines(encoding) if path == "-" else line_batches(path, encoding):
            yield [split_line(line)[0] for line in lines], ()


def run(arguments: argparse.Namespace) -> None:
    arguments.texts, output, topn = arguments.texts or ["-"], arguments.output, arguments.topn
    if arguments.column is None:
        for name in common.given(arguments, ("id", "separator")):
            raise ValueError(f"{common.flag(name)} needs --column")
    require_format(output, TABLE_ENDINGS)
    check_outputs([output], [arguments.model, *arguments.texts])
    model, ending = Classifier.load(arguments.model), ending_of(output)
    model.workers = arguments.workers
    model.rank([""], topn)  # Refuses a bad number before anything is written.
    gives_lists, holds_lists = model.has_lists and topn is None, ending in TABLE_ENDINGS[2:]

    def cells(ranked: list[tuple[Any, float]]) -> list[Any]:
        if not gives_lists:
            return [cell for label, chance in ranked for cell in (label, round(chance, 4))]
        lists = [[label for label, _ in ranked], [round(chance, 4) for _, chance in ranked]]
        return lists if holds_lists else [_BETWEEN_LABELS.join(map(str, own)) for own in lists]

    def rows(texts: Any, ids: Sequence[Any]) -> list[list[Any]]:
        return [[*ids[n : n + 1], *cells(own)] for n, own in enumerate(model.rank(texts, topn))]

    places = ["", *(f"_{n}" for n in range(2, min(topn or 1, len(model.labels)) + 1))]
    header = ["id"] * (arguments.id is not None)
    header += [name + place for place in places for name in ("label", "probability")]
    batches = (rows(*batch) for batch in _batches(arguments))
    write_rows(output, header, batches, shows_header=ending in TABLE_ENDINGS)
