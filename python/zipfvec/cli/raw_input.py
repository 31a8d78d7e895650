"""The options that say how raw text, a table or an event log is read."""

import argparse
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from zipfvec.cli import common
from zipfvec.cli.parser import adder
from zipfvec.corpus import Corpus
from zipfvec.corpus.events import sessions
from zipfvec.corpus.numbered import Numbered
from zipfvec.corpus.raw_text import Files, texts_of
from zipfvec.corpus.tokenizer import Tokenizer, tokenize, tokens_of
from zipfvec.io.paths import expand, stamp_of
from zipfvec.recommending import listings

_NEEDS = {
    "group_by": "column",
    "order_by": "group_by",
    "time_format": "order_by",
    "after": "order_by",
    "until": "order_by",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser.add_argument_group("raw text, tables and event logs"))
    add("--raw", "Tokenise: split at punctuation, drop HTML, and lower the case")
    add("--column NAME", "Take the raw text from this column of a table: its name, or place from 0")
    add("--group-by NAME", "Make a sentence of the --column cells that agree in this column")
    add("--order-by NAME", "Order each group by these numbers or times")
    add("--time-format FORMAT", "Their layout if it is not ISO, as in %%d/%%m/%%Y")
    add("--after DATE", "Take only the events later than this time or number")
    add("--until DATE", "And only those that are no later than this one")
    common.add_separator(parser)


def is_asked(arguments: argparse.Namespace) -> bool:
    for name in common.given(arguments, _NEEDS):
        if getattr(arguments, _NEEDS[name]) is None:
            raise ValueError(f"{common.flag(name)} needs {common.flag(_NEEDS[name])}")
    return arguments.raw or arguments.column is not None


def named(column: str | None, otherwise: str) -> str:
    """A column's place says nothing of another table."""
    return otherwise if column is None or column.isdecimal() else column


def _events(arguments: argparse.Namespace) -> dict[str, Any]:
    return common.given(arguments, ("column", *_NEEDS))


def event_log(
    arguments: argparse.Namespace, paths: list[str], periods: Any = None
) -> list[Numbered]:
    options = _events(arguments)
    own = [(options.pop("after", None), options.pop("until", None))]
    return sessions(paths, **options, layout=common.layout(arguments), periods=periods or own)


def groups(arguments: argparse.Namespace, paths: list[str]) -> Iterator[tuple[Any, list[Any]]]:
    (log,) = event_log(arguments, paths)
    return (pair for pair in zip(log.groups or (), log, strict=True) if pair[1])


def texts(arguments: argparse.Namespace, paths: list[str], **options: Any) -> Iterator[Any]:
    """Raw texts, or an event log's lists of items."""
    if is_asked(arguments) and arguments.group_by:
        return (items for _, items in groups(arguments, paths))
    return texts_of(Files(paths), arguments.column, common.layout(arguments), **options)


def sentences(arguments: argparse.Namespace, paths: list[str]) -> Iterator[Any]:
    return (tokens_of(text, tokenize) for text in texts(arguments, paths))


def listed_sessions(
    arguments: argparse.Namespace, paths: list[str], known: Container[str] = ()
) -> Iterable[Any] | None:
    """Sessions that each have a row of their own. None for lines of tokens, or an event log."""
    layout, files = common.layout(arguments), expand(paths)
    if is_asked(arguments):
        if arguments.column is None or arguments.group_by:
            return None
        lists = listings.sessions_in(texts(arguments, paths), known)
        if len(lists) > 9 and max(map(len, lists)) < 2:
            raise ValueError("each row has one item: name the people's column with --group-by")
        return lists
    if not any(listings.is_listing(file, layout) for file in files):
        return None
    are_baskets = bool(getattr(arguments, "baskets", False))
    return chain(*(listings.read_sessions(file, layout, known, are_baskets) for file in files))


def add_item_column(parser: argparse.ArgumentParser, option: str) -> None:
    text = f"The items' column in {option} (default: named as --column, or item)"
    adder(parser)("--item-column NAME", text)


def listed_items(
    arguments: argparse.Namespace,
    path: str,
    keys: Iterable[Any],
    *tags: str,
    needs_known: bool = True,
) -> dict[Any, Any]:
    """A file beside the log need not have the log's separator."""
    names = [arguments.item_column or named(arguments.column, "item"), *tags]
    known, layout = set(map(str, keys)), common.layout(arguments)
    if layout.separator and stamp_of(path):
        with suppress(ValueError):
            return listings.read_items(path, names, layout, known)
    return listings.read_items(path, names, layout._replace(separator=None), known, needs_known)


def corpus(
    arguments: argparse.Namespace,
    min_count: int,
    has_items: bool = False,
    tokenizer: Tokenizer = tokenize,
) -> Corpus:
    """The command's corpus, raw or not."""
    options: dict[str, Any] = common.reading(arguments) | {"min_count": min_count}
    if has_items and (listed := listed_sessions(arguments, arguments.corpus)) is not None:
        return Corpus.read(listed, **options)
    if not is_asked(arguments):
        return Corpus.read(corpus_file=arguments.corpus, **options)
    options["separator"] = arguments.separator
    if arguments.group_by:
        return Corpus.from_events(arguments.corpus, **_events(arguments), **options)
    return Corpus.from_text(
        Files(arguments.corpus), arguments.column, tokenizer=tokenizer, **options
    )
