"""Show a word's neighbours or answer an analogy, once or for each line of standard input."""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

from zipfvec import plots
from zipfvec._types import Key
from zipfvec.cli import common
from zipfvec.cli.outputs import check_outputs
from zipfvec.cli.parser import adder
from zipfvec.corpus.sentences import split
from zipfvec.io.figures import printable, to_json
from zipfvec.models.keyedvectors import KeyedVectors, load_model
from zipfvec.models.recommender import Recommender


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, adding = adder(parser), "Words to add, as in `king - man + woman`"
    add("vectors", "Any vector or model file")
    add("words", f"{adding}; without any, read queries line by line", nargs="*")
    add("--analogy", "Take three words: A is to B as C is to what?")
    add("-n --topn N", "How many answers (default 10)", int, default=10)
    add("--plot IMAGE", "Plot the neighbourhood")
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


def _answer(arguments: argparse.Namespace, model: Any, words: list[str]) -> None:
    terms = _terms(wv := getattr(model, "wv", model), words, arguments.analogy)
    if model is not wv and [sign for _, sign in terms] == [1]:
        found = model.similar_items(terms[0][0], arguments.topn)
    else:
        found = wv.most_similar(terms, topn=arguments.topn)
    if arguments.json:
        print(to_json([{"word": w, "cosine": cosine} for w, cosine in found], None), flush=True)
    else:
        print("\n".join(f"{cosine:7.4f}  {printable(word)}" for word, cosine in found), flush=True)
    if arguments.plot:
        keys = [key for key, _ in terms + found]
        plots.save(plots.neighbourhood(wv, keys, len(terms)), arguments.plot)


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
    model = load_model(arguments.vectors, [Recommender])
    if arguments.words:
        _answer(arguments, model, arguments.words)
        return
    for words in _queries():
        try:
            _answer(arguments, model, words)
        except (KeyError, ValueError) as error:
            print(f"zipfvec: {common.describe(error)}", file=sys.stderr)
