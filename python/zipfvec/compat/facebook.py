"""A fastText ``.bin`` file as the contents of a model file, and a model as such a file."""

from __future__ import annotations

import codecs
import math
from dataclasses import replace
from typing import IO, Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Location
from zipfvec.io import fasttext_file
from zipfvec.io.model_file import Stored
from zipfvec.io.outputs import atomic_output
from zipfvec.io.reading import on_disk
from zipfvec.training import state, tables
from zipfvec.training.model import WordModel
from zipfvec.training.settings import for_core
from zipfvec.vectors.description import require_whole
from zipfvec.vectors.ngrams import spelt


def _tree(counts: list[int]) -> Array:
    """The merges of fastText's tree on falling counts. Its second child is our first."""
    weights: list[float] = [*counts, *[math.inf] * len(counts)]
    merges, leaf, node = [], len(counts) - 1, len(counts)
    for parent in range(len(counts), 2 * len(counts) - 1):
        children = []
        for _ in range(2):
            is_leaf = leaf >= 0 and weights[leaf] < weights[node]
            children.append(leaf if is_leaf else node)
            leaf, node = leaf - is_leaf, node + (not is_leaf)
        weights[parent] = sum(weights[child] for child in children)
        merges += children[::-1]
    return np.array(merges, np.uint32)


def converted(file: IO[bytes], name: str, mmap: str | None, encoding: str) -> Stored:
    with on_disk(file) as seekable:
        found = fasttext_file.read(seekable, name, mmap)
    header, words, encoding = found.header, len(found.words), codecs.lookup(encoding).name
    has_tree = header.loss == fasttext_file.TREE_LOSS
    shape = {"min_n": header.minn, "max_n": header.maxn, "bucket": header.bucket}
    buckets = header.bucket * (0 < header.maxn >= header.minn)
    keys = [word.decode(encoding, "surrogateescape") for word in found.words]
    tensors: dict[str, Any] = {
        "attribute.count": found.counts,
        "inputs": found.inputs[:words],
        "ngrams": found.inputs[words : words + buckets],
    }
    if not has_tree:
        tensors["syn1neg"] = found.outputs
    elif words > 1:
        tensors["tree"] = _tree(found.counts.tolist())
        tensors["syn1"] = np.roll(found.outputs[::-1], -1, axis=0)  # The root first.
    settings = shape | {
        "vector_size": header.dim,
        "window": header.ws,
        "epochs": header.epoch,
        "min_count": header.min_count,
        "negative": 0 if has_tree else header.neg,
        "hs": int(has_tree),
        "sg": int(header.model == fasttext_file.SKIP_GRAM),
        "sample": header.t,
        "noise": "power:0.5",
    }
    described = {
        "keys": keys,
        "settings": settings,
        "attributes": {},
        "corpus_total_words": found.tokens,
        "effective_min_count": header.min_count,
        "word_weight": 1.0,
        "ngrams": shape | {"encoding": encoding, "of_line_end": found.version == 0},
    }
    return Stored("FastText", described, tensors)


def write(
    model: WordModel, path: Location, encoding: str, rate_update: int, word_ngrams: int
) -> None:
    weights = model.weights
    tables.require_words(weights)
    require_whole(weights, weights.tables)
    if weights.ngrams is None:
        raise ValueError(f"fastText's format needs a model with sub-words, not a {model.KIND}")
    words = spelt(map(str, weights.keys), codecs.lookup(encoding).name)
    if len(set(words)) < len(words):
        raise ValueError(f"two keys are spelt the same in {encoding}: use save()")
    settings = for_core(state.settings_of(model) | {"sample": model.sample_rate})
    ngrams, outputs = replace(weights.ngrams, of_line_end=False), weights.get("syn1neg")
    with atomic_output(path) as file:
        _core.write_fasttext(
            *(settings, words, weights.counts, model.corpus_total_words or 0),
            np.asarray(weights["vectors"], np.float32),
            _core.NgramTable(ngrams.hashing, ngrams.row_of_bucket, weights["ngrams"]),
            np.zeros((0, weights.size), np.float32) if outputs is None else outputs,
            *(rate_update, word_ngrams, file.write),
        )
