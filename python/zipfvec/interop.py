"""Whole models to and from gensim.

The two number the nodes of the Huffman tree differently, so hierarchical softmax's nodes start
afresh on the other side. The word vectors and output vectors carry over.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from zipfvec.keyedvectors import KeyedVectors

if TYPE_CHECKING:
    from zipfvec.word2vec import Word2Vec

_SHARED_SETTINGS = (
    "vector_size", "window", "min_count", "sg", "hs", "negative", "sample", "alpha", "min_alpha",
    "epochs", "workers", "seed", "cbow_mean", "shrink_windows", "max_final_vocab", "comment",
)  # fmt: skip
_SHARED_STATE = ("corpus_count", "corpus_total_words", "train_count", "total_train_time")


def _settings(model: Any) -> dict[str, Any]:
    exponent = 0.75 if model.ns_exponent is None else model.ns_exponent
    return {name: getattr(model, name) for name in _SHARED_SETTINGS} | {"ns_exponent": exponent}


def _copy_state(source: Any, target: Any) -> None:
    for name in _SHARED_STATE:
        setattr(target, name, getattr(source, name))
    target.wv.vectors_lockf = np.array(source.wv.vectors_lockf, np.float32)
    if getattr(source, "syn1neg", None) is not None:
        target.syn1neg = np.array(source.syn1neg, order="C")


def from_gensim(kind: type[Word2Vec], source: Any) -> Word2Vec:
    model = kind(**_settings(source))
    model.wv = KeyedVectors.from_gensim(source.wv)
    model.wv.expandos = {"count": model.wv.expandos["count"].astype(np.int64)}
    _copy_state(source, model)
    return model


def to_gensim(source: Word2Vec) -> Any:
    from gensim.models import Word2Vec as GensimModel

    settings = _settings(source) | {"negative": source.nce or source.negative}
    model = GensimModel(**settings | {"min_count": 0, "max_final_vocab": None}, sorted_vocab=0)
    model.build_vocab_from_freq(dict(zip(source.wv, source._counts.tolist(), strict=True)))
    model.min_count, model.max_final_vocab = source.min_count, source.max_final_vocab
    model.wv.vectors = np.array(source.wv.vectors, order="C")
    _copy_state(source, model)
    return model
