"""Train on the English in Python's own standard library, and show some neighbours."""

import argparse

from zipfvec._core import kernel
from zipfvec.cli.common import add_json, show
from zipfvec.datasets import standard_library_prose
from zipfvec.models.word2vec import Word2Vec

_WORDS = ("file", "error", "socket", "integer", "thread", "directory", "two")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    text = standard_library_prose()
    model = Word2Vec(text, sg=1, epochs=10, negative=10, sample=3e-4, alpha=0.05)
    speed = model.corpus_total_words * model.epochs / model.total_train_time
    known = (word for word in _WORDS if word in model.wv)
    neighbours = {word: list(dict(model.wv.most_similar(word, topn=6))) for word in known}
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
