"""Show a word's neighbours or answer an analogy, once or for each line of standard input."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator

from zipfvec import plots
from zipfvec._types import Key
from zipfvec.cli import common
from zipfvec.cli.outputs import (
    check_outputs,
)
from zipfvec.corpus.sentences import split
from zipfvec.io.figures import printable, to_json
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", help="Any vector or model file")
    parser.add_argument(
        "words",
        nargs="*",
        help="Words to add, as in `king - man + woman`; without any, read queries line by line",
    )
    parser.add_argument(
        "--analogy", action="store_true", help="Take three words: A is to B as C is to what?"
    )
    parser.add_argument("-n", "--topn", type=int, default=10, help="How many answers (default 10)")
    parser.add_argument("--plot", metavar="IMAGE", help="Plot the neighbourhood")
    common.add_json(parser)


def _terms(wv: KeyedVectors, words: list[str], analogy: bool) -> list[tuple[Key, float]]:
    if analogy and len(words) != 3:
        raise ValueError(f"an analogy needs three words, not {len(words)}")
    signed = zip(words, ["-", "+", "+"] if analogy else ["+", *words], strict=False)
    return [
        (key, -1.0 if sign == "-" else 1.0)
        for word, sign in signed
        if word not in ("+", "-") or len(words) == 1 or analogy
        for key in common.typed_keys(wv, word)
    ]


def _answer(arguments: argparse.Namespace, wv: KeyedVectors, words: list[str]) -> None:
    terms = _terms(wv, words, arguments.analogy)
    found = wv.most_similar(terms, topn=arguments.topn)
    if arguments.json:
        print(to_json([{"word": w, "cosine": cosine} for w, cosine in found], None), flush=True)
    else:
        print("\n".join(f"{cosine:7.4f}  {printable(word)}" for word, cosine in found), flush=True)
    if arguments.plot:
        plots.save(
            plots.neighbourhood(wv, [key for key, _ in terms + found], len(terms)), arguments.plot
        )


def _queries() -> Iterator[list[str]]:
    while True:
        if sys.stdin.isatty():
            print("Words (EXIT to leave): ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line or line.strip() == "EXIT":
            return
        if words := split(line):
            yield words


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.plot], [arguments.vectors])
    wv = load_vectors(arguments.vectors)
    if arguments.words:
        _answer(arguments, wv, arguments.words)
        return
    for words in _queries():
        try:
            _answer(arguments, wv, words)
        except (KeyError, ValueError) as error:
            print(f"zipfvec: {common.describe(error)}", file=sys.stderr)
