"""The calls of fastText's Python module. `zipfvec.patch_fasttext` puts it in that one's place."""

from zipfvec.fasttext import FastText, util
from zipfvec.fasttext.FastText import (
    BOW,
    EOS,
    EOW,
    load_model,
    tokenize,
    train_supervised,
    train_unsupervised,
)

__all__ = [
    "BOW",
    "EOS",
    "EOW",
    "FastText",
    "load_model",
    "tokenize",
    "train_supervised",
    "train_unsupervised",
    "util",
]
