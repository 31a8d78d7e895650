"""What the commands share about a recommender."""

import argparse
from collections.abc import Iterator, Mapping
from typing import Any

from zipfvec._warnings import warn
from zipfvec.cli import common, raw_input
from zipfvec.cli.parser import adder
from zipfvec.corpus.tokenizer import tokens_of
from zipfvec.evaluation.rates import Rate
from zipfvec.io.figures import table
from zipfvec.models.recommender import Recommender

_QUESTIONS = {"held_out": "next item", "next_visit": "next visit"}


def add_tags(parser: argparse.ArgumentParser, other_files: str = "") -> None:
    add = adder(parser)
    add("--tags FILE", "For a recommender: the items' tags")
    add("--tag-column NAME", "The column of that file which has them (default tags)")
    raw_input.add_item_column(parser, f"--tags{other_files}")


def tags(arguments: argparse.Namespace, keys: Any, needs_known: bool = True) -> dict[Any, Any]:
    if not arguments.tags:
        return {}
    column = arguments.tag_column or "tags"
    return raw_input.listed_items(arguments, arguments.tags, keys, column, needs_known=needs_known)


def histories(arguments: argparse.Namespace, paths: list[str], keys: Any) -> Iterator[Any]:
    """Each with its group's id, or the number of its row."""
    if raw_input.is_asked(arguments) and arguments.group_by:
        return raw_input.groups(arguments, paths)
    if arguments.raw:
        raise ValueError("name the log's columns with --column and --group-by")
    listed = raw_input.listed_sessions(arguments, paths, set(map(str, keys)))
    if listed is None:
        lines = raw_input.texts(arguments, paths, whole_lines=True)
        listed = (tokens_of(line, str.split) for line in lines)
    return enumerate(listed, 1)


def summary(shop: Recommender) -> tuple[dict[str, Any], str]:
    rates: dict[str, Mapping[str, Rate]] = {kind: getattr(shop, kind) for kind in _QUESTIONS}
    figures = {"items": len(shop.wv), "repeats": shop.repeats, **rates}
    figures["intervals"] = {k: {n: r.interval for n, r in own.items()} for k, own in rates.items()}
    rule = "may be offered again" if shop.repeats else "is not offered again"
    text = f"{len(shop.wv):,} items. What people have had {rule}."
    rows = [
        (
            f"{_QUESTIONS[kind]}, of {next(iter(own.values())).questions:,}",
            *(f"{rate:.1%} ({common.span(rate.interval)})" for rate in own.values()),
        )
        for kind, own in rates.items()
        if own
    ]
    heading = "Hit rates at 10 on held-out items, with 95% intervals:"
    return figures, "\n".join(
        [text, heading, table(("asked", *shop.held_out), rows)] if rows else [text]
    )


def _later_questions(arguments: argparse.Namespace, paths: list[str], shop: Recommender) -> Any:
    """Each person's items up to the date, and the first one after it."""
    periods = (None, arguments.after), (arguments.after, arguments.until)
    before, after = raw_input.event_log(arguments, paths, periods)
    if shop.end is None:
        warn(f"the model knows no times: this flatters it if it had events after {arguments.after}")
    elif after.timing and after.timing.start <= shop.end:
        warn(f"the model has trained on events after {arguments.after}, so this score flatters it")
    pairs = zip(before, after, strict=True)
    if not (asked := [[*earlier, later[0]] for earlier, later in pairs if earlier and later]):
        raise ValueError(f"nobody has events both up to {arguments.after} and after it")
    return asked


def evaluate(arguments: argparse.Namespace, shop: Recommender, paths: list[str]) -> None:
    if raw_input.is_asked(arguments) and arguments.after is not None:
        asked = _later_questions(arguments, paths, shop)
    else:
        asked = [items for _, items in histories(arguments, paths, shop.wv.index_to_key)]
        warn("each last item is asked for, which flatters a model that trained on it: see --after")
    if not any(item in shop.wv for items in asked for item in items[:-1]):
        raise ValueError("the model knows no item of these histories")
    results = shop.evaluate(asked)
    rows = [
        (
            name,
            common.percent(each.hit_rate),
            common.span(each.interval),
            common.percent(each.ndcg),
            len(each.gains),
        )
        for name, each in results.items()
    ]
    text = table(("method", "hit rate at 10", "95% interval", "NDCG", "people"), rows)
    common.show(arguments, {name: each.as_dict() for name, each in results.items()}, text)
