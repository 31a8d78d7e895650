"""Convert any vector or model file to another format."""

from __future__ import annotations

import argparse

from zipfvec.cli.outputs import (
    check_outputs,
    require_format,
)
from zipfvec.io.paths import ending_of
from zipfvec.models.fasttext import load_facebook_model, save_facebook_model
from zipfvec.models.keyedvectors import load_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        help="word2vec's text or binary format, GloVe's text, fastText's .bin, or a model file",
    )
    # With nargs="?", argparse would give up on it at the first option after the input.
    parser.add_argument(
        "target",
        metavar="output",
        help="By its ending: .bin is binary, .zipfvec a model file, and any other text",
    ).required = False
    parser.add_argument("-o", "--output", help="The same, as an option")
    parser.add_argument(
        "--to",
        choices=("text", "binary", "glove", "zipfvec", "fasttext", "projector"),
        help="The format, whatever the ending",
    )
    parser.add_argument("--limit", type=int, metavar="N", help="Keep only the first N words")


def is_binary(path: str) -> bool:
    """Whether the name ends in .bin, before any ending for compression."""
    return ending_of(path) == ".bin"


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output or arguments.target
    if (arguments.output is None) == (arguments.target is None):
        raise ValueError("name one output, after the input or with -o")
    target = arguments.to or (
        "binary" if is_binary(output) else "zipfvec" if ending_of(output) == ".zipfvec" else "text"
    )
    if arguments.limit is not None and arguments.limit < 1:
        raise ValueError(f"--limit must be 1 or more, not {arguments.limit}")
    if not arguments.to:
        require_format(output, [".zipfvec"])
    if target != "projector":
        check_outputs([output], [arguments.input])
    if target == "fasttext":
        if arguments.limit:
            raise ValueError("--limit does not go with --to fasttext")
        save_facebook_model(load_facebook_model(arguments.input), output)
        return
    wv = load_vectors(arguments.input)
    if arguments.limit:
        wv = wv.vectors_for_all(wv.index_to_key[: arguments.limit], copy_vecattrs=True)
    if target == "projector":
        wv.save_projector(output)
    elif target == "zipfvec":
        wv.save(output)
    else:
        wv.save_word2vec_format(output, binary=target == "binary", write_header=target != "glove")
