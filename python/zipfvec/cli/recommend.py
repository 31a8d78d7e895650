"""Write a ranked list of items for each group of an event log."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from zipfvec.cli import common, raw_input, shop
from zipfvec.cli.outputs import TABLE_ENDINGS, check_outputs, require_format, write_rows
from zipfvec.cli.parser import adder
from zipfvec.models.recommender import Recommender
from zipfvec.recommending.lists import unknown_ids
from zipfvec.vectors.queries import Neighbours


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("model", "What `zipfvec train --model recommender` wrote")
    add("log", "Event logs, or a history on each line", nargs="+")
    common.add_output(parser, "By its ending: .csv, .jsonl, .parquet, or else TSV")
    add("-n --topn N", "For each group (default 10)", int, default=10)
    add("--candidates FILE", "The items in stock: one a line, or a table with their column")
    add("--exclude FILE", "Items to leave out, in the same form")
    add("--explain", "Add the earlier item that speaks most for each")
    raw_input.add_item_column(parser, "those files")
    common.add_encoding(parser)
    raw_input.add_arguments(parser)


def _rows(
    model: Recommender, name: Any, history: Any, best: Neighbours, explains: bool
) -> list[Any]:
    rows = [(name, rank, item, round(score, 4)) for rank, (item, score) in enumerate(best, 1)]
    if not explains:
        return rows
    reasons = model.explain_all(history, [item for item, _ in best])
    return [(*row, own[0][0] if own else None) for row, own in zip(rows, reasons, strict=True)]


def run(arguments: argparse.Namespace) -> None:
    require_format(arguments.output, TABLE_ENDINGS)
    files = arguments.candidates, arguments.exclude
    check_outputs([arguments.output], [arguments.model, *arguments.log, *files])
    model = Recommender.load(arguments.model)
    keys = [*model.wv.index_to_key, *model.retired]
    listed = partial(raw_input.listed_items, arguments, keys=keys)
    stock = arguments.candidates and list(listed(arguments.candidates))
    barred = arguments.exclude and list(listed(arguments.exclude, needs_known=False))
    groups = shop.histories(arguments, arguments.log, keys)

    def batches() -> Iterator[list[Any]]:
        knows_any, example = False, None
        while batch := list(islice(groups, 10_000)):
            # A batch of new customers is no fault, so the whole log is judged below.
            known = [[item for item in items if item in model.wv] for _, items in batch]
            knows_any, example = (
                knows_any or any(known),
                example or next((i[0] for _, i in batch if i), None),
            )
            lists = model.recommend_batch(known, arguments.topn, stock, barred)
            each = zip((name for name, _ in batch), known, lists, strict=True)
            yield [row for one in each for row in _rows(model, *one, arguments.explain)]
        if not knows_any:
            empty = ValueError("the log has no events")
            raise empty if example is None else unknown_ids("the log", example, model.weights)

    group = raw_input.named(arguments.group_by, "group" if arguments.group_by else "line")
    header = [group, "rank", raw_input.named(arguments.column, "item"), "score"]
    write_rows(arguments.output, header + ["because"] * arguments.explain, batches())
