"""The options that say how raw text, a table or an event log is read."""

import argparse
from collections.abc import Iterator
from typing import Any

from zipfvec.cli import common
from zipfvec.cli.parser import adder
from zipfvec.corpus import Corpus
from zipfvec.corpus.events import sessions
from zipfvec.corpus.raw_text import Files, texts_of
from zipfvec.corpus.tokenizer import Tokenizer, tokenize, tokens_of

_NEEDS = {"group_by": "column", "order_by": "group_by", "time_format": "order_by"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser.add_argument_group("raw text, tables and event logs"))
    add("--raw", "Tokenise: split at punctuation, drop HTML, and lower the case")
    add("--column NAME", "Take the raw text from this column of CSV, TSV, JSON Lines or Parquet")
    add("--group-by NAME", "Make a sentence of the --column cells that agree in this column")
    add("--order-by NAME", "Order each group by these numbers or times")
    add("--time-format FORMAT", "Their layout if it is not ISO, as in %%d/%%m/%%Y")


def is_asked(arguments: argparse.Namespace) -> bool:
    for name in common.given(arguments, _NEEDS):
        if getattr(arguments, _NEEDS[name]) is None:
            raise ValueError(f"{common.flag(name)} needs {common.flag(_NEEDS[name])}")
    return arguments.raw or arguments.column is not None


def _events(arguments: argparse.Namespace) -> dict[str, Any]:
    return common.given(arguments, ("column", *_NEEDS))


def groups(arguments: argparse.Namespace, paths: list[str]) -> Iterator[tuple[Any, list[Any]]]:
    return sessions(paths, **_events(arguments), encoding=arguments.encoding)


def sentences(
    arguments: argparse.Namespace, paths: list[str], tokenizer: Tokenizer = tokenize, **options: Any
) -> Iterator[Any]:
    if is_asked(arguments) and arguments.group_by:
        return (items for _, items in groups(arguments, paths))
    texts = texts_of(Files(paths), arguments.column, arguments.encoding, **options)
    return (tokens_of(text, tokenizer) for text in texts)


def corpus(arguments: argparse.Namespace, min_count: int) -> Corpus:
    """The command's corpus, raw or not."""
    options: dict[str, Any] = common.reading(arguments) | {"min_count": min_count}
    if not is_asked(arguments):
        return Corpus.read(corpus_file=arguments.corpus, **options)
    if arguments.group_by:
        return Corpus.from_events(arguments.corpus, **_events(arguments), **options)
    return Corpus.from_text(Files(arguments.corpus), arguments.column, **options)
