"""Write a corpus: tokenised, with --raw or --column, or else cleaned as in the paper."""

from __future__ import annotations

import argparse

from zipfvec._types import Key
from zipfvec.cli import raw_input
from zipfvec.cli.common import add_encoding
from zipfvec.cli.outputs import (
    check_outputs,
    is_terminal,
    require_format,
)
from zipfvec.corpus.prepare import prepare
from zipfvec.io.figures import printable
from zipfvec.utils import save_as_line_sentence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", help="Files or folders, plain or compressed; - for standard input"
    )
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        help="The corpus to write (default: standard output)",
    )
    parser.add_argument("--paragraphs", action="store_true", help="Join lines up to a blank line")
    parser.add_argument(
        "--unicode", action="store_true", help="Keep the letters of every script, not only ASCII"
    )
    add_encoding(parser)
    parser.add_argument(
        "--lossy", action="store_true", help="Go on however many letters are deleted"
    )
    raw_input.add_arguments(parser)


def _as_word(key: Key) -> str:
    return "_".join(str(key).split())


def run(arguments: argparse.Namespace) -> None:
    require_format(arguments.output)
    check_outputs([arguments.output], arguments.inputs)
    if raw_input.is_asked(arguments):
        if arguments.paragraphs or arguments.lossy:
            raise ValueError("--paragraphs and --lossy do not go with --raw or --column")
        sentences = raw_input.sentences(arguments, arguments.inputs)
        spell = printable if is_terminal(arguments.output) else str
        lines = ([spell(_as_word(key)) for key in keys] for keys in sentences)
        save_as_line_sentence(lines, arguments.output)
        return
    prepare(
        arguments.inputs,
        arguments.output,
        paragraphs=arguments.paragraphs,
        unicode=arguments.unicode,
        encoding=arguments.encoding,
        lossy=arguments.lossy,
    )
