"""A fastText ``.bin`` file as the contents of a model file."""

from __future__ import annotations

import codecs
import math
from typing import IO, Any

import numpy as np

from zipfvec._types import Array
from zipfvec.compat.conversion import NO_HISTORY
from zipfvec.io import fasttext_file
from zipfvec.io.model_file import Stored, key_tensors
from zipfvec.io.reading import on_disk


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
    tensors: dict[str, Any] = key_tensors(keys) | {
        "attribute.count": found.counts,
        "vectors_lockf": np.ones(1, np.float32),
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
    state = NO_HISTORY | {
        "settings": settings,
        "losses": [],
        "attributes": {},
        "corpus_total_words": found.tokens,
        "effective_min_count": header.min_count,
        "word_weight": 1.0,
        "ngrams": shape | {"encoding": encoding, "of_line_end": found.version == 0},
    }
    return Stored("FastText", state, tensors)
