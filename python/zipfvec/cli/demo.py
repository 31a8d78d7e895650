"""Train on the English in Python's own standard library, and show some neighbours."""

from __future__ import annotations

import argparse
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from zipfvec._core import kernel
from zipfvec.cli.common import add_json, show
from zipfvec.models.word2vec import Word2Vec

_PROSE = re.compile(r'"""(.*?)"""|((?:^[ \t]*#[^\n]*\n)+)', re.DOTALL | re.MULTILINE)
_NOT_PROSE = {"site-packages", "dist-packages", "encodings"}
_WORDS = ("file", "error", "socket", "integer", "thread", "directory", "two")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def standard_library_prose() -> Iterator[list[str]]:
    """The words of each paragraph of its docstrings and comments."""
    root = Path(sysconfig.get_path("stdlib"))
    packages = [path for path in root.iterdir() if path.is_dir() and path.name not in _NOT_PROSE]
    for file in sorted(
        [*root.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]
    ):
        for docstring, comment in _PROSE.findall(file.read_text("utf-8", "replace")):
            for paragraph in (docstring or comment).lower().split("\n\n"):
                if (
                    ">>>" not in paragraph
                    and len(words := re.findall(r"\b[a-z]+\b", paragraph)) > 3
                ):
                    yield words


def run(arguments: argparse.Namespace) -> None:
    model = Word2Vec(
        standard_library_prose(), sg=1, epochs=10, negative=10, sample=3e-4, alpha=0.05
    )
    speed = model.corpus_total_words * model.epochs / model.total_train_time
    neighbours = {
        word: [key for key, _ in model.wv.most_similar(word, topn=6)]
        for word in _WORDS
        if word in model.wv
    }
    figures = {
        "tokens": model.corpus_total_words,
        "words": len(model.wv),
        "rate": model.noise_rate,
        "words_per_second": speed,
        "kernel": kernel(),
        "neighbours": neighbours,
    }
    lines = [
        f"Corpus: {model.corpus_total_words:,} tokens from Python's standard library, "
        f"{len(model.wv):,} words",
        f"Noise:  sub-l2, fitted rate {model.noise_rate:.3g}",
        f"Speed:  {speed:,.0f} words/s (skip-gram, {model.epochs} epochs, {kernel()} kernel, "
        f"{model.workers} threads)",
        "",
        *(f"{word:>10}: {', '.join(keys)}" for word, keys in neighbours.items()),
    ]
    show(arguments, figures, "\n".join(lines))
