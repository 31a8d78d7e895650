"""Write a corpus: tokenised, with --raw or --column, or else cleaned as in the paper."""

import argparse

from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import check_outputs, is_terminal, require_format
from zipfvec.cli.parser import adder
from zipfvec.corpus import prepared
from zipfvec.corpus.prepare import prepare
from zipfvec.corpus.tokenizer import tokenize
from zipfvec.io.figures import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("inputs", "Files or folders, plain or compressed; - for standard input", nargs="+")
    common.add_output(parser, "The corpus to write")
    add("--paragraphs", "Join lines up to a blank line")
    add("--unicode", "Keep the letters of every script, not only ASCII")
    common.add_encoding(parser)
    add("--lossy", "Go on however many letters are deleted")
    raw_input.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    require_format(arguments.output)
    check_outputs([arguments.output], arguments.inputs)
    if raw_input.is_asked(arguments):
        if arguments.paragraphs or arguments.lossy:
            raise ValueError("--paragraphs and --lossy do not go with --raw or --column")
        shown = printable if is_terminal(arguments.output) else str
        if arguments.group_by:
            (log,) = raw_input.event_log(arguments, arguments.inputs)
            prepared.write(filter(None, log), arguments.output, str.split, log.timing, shown)
        else:
            sentences = raw_input.sentences(arguments, arguments.inputs)
            prepared.write(sentences, arguments.output, tokenize, None, shown)
    else:
        options = common.given(arguments, ("paragraphs", "unicode", "encoding", "lossy"))
        prepare(arguments.inputs, arguments.output, **options)
        prepared.forget(arguments.output)
