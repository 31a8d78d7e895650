"""The contents of a model file as gensim's objects."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.compat.arguments import exponent_of, warn_of_lost_settings
from zipfvec.compat.from_gensim import SHARED_HISTORY, SHARED_SETTINGS
from zipfvec.compat.installed_gensim import gensims_own
from zipfvec.io.model_file import Stored
from zipfvec.vectors import description
from zipfvec.vectors.declared import TABLES
from zipfvec.vectors.weights import Weights


def _fill(wv: Any, stored: Stored, weights: Weights, vectors: Array) -> None:
    """gensim's words are the plain mean of their rows, so their own rows are worked out anew."""
    wv.index_to_key, wv.key_to_index = list(weights.keys), dict(weights.rows)
    wv.vectors, wv.next_index = np.array(vectors), weights.filled
    wv.expandos |= {name: np.array(values) for name, values in weights.attributes.items()}
    for name in (name for name in weights.names() if TABLES[name].is_lock):
        setattr(wv, name, np.array(weights[name], np.float32))
    if weights.ngrams:
        plain = replace(weights.ngrams, word_weight=1, of_line_end=True, encoding="utf-8")
        wv.vectors_vocab = plain.decompose(weights.keys, vectors, weights["ngrams"])
        wv.vectors_ngrams = np.array(plain.by_bucket(weights["ngrams"]))
        wv.recalc_char_ngram_buckets()
    vars(wv).update(deepcopy(stored.state["added to vectors"]))


def vectors(stored: Stored) -> Any:
    weights = description.restore(stored)
    if ngrams := weights.ngrams:
        kind = gensims_own("gensim.models.fasttext", "FastTextKeyedVectors")
        wv = kind(weights.size, ngrams.min_n, ngrams.max_n, ngrams.bucket)
    else:
        wv = gensims_own("gensim.models.keyedvectors", "KeyedVectors")(weights.size)
    _fill(wv, stored, weights, weights["vectors"])
    return wv


def model(stored: Stored, inputs: Array) -> Any:
    """``inputs`` are the words' vectors without added context, which is what gensim trains on."""
    weights, own = description.restore(stored), stored.state["settings"]
    warn_of_lost_settings(own, "gensim")
    exponent = exponent_of(own["noise"])
    settings = {name: own[name] for name in SHARED_SETTINGS if name != "comment"} | {
        "ns_exponent": 0.75 if exponent is None else exponent,
        "negative": own["nce"] or own["negative"],
        "min_count": 0,
        "max_final_vocab": None,
        "sorted_vocab": 0,
    }
    if ngrams := weights.ngrams:
        settings |= {"min_n": ngrams.min_n, "max_n": ngrams.max_n, "bucket": ngrams.bucket}
    theirs = gensims_own(f"gensim.models.{stored.kind.lower()}", stored.kind)(**settings)
    if len(weights):
        theirs.build_vocab_from_freq(
            dict(zip(weights.keys, weights.counts.clip(1).tolist(), strict=True))
        )
        _fill(theirs.wv, stored, weights, inputs)
    vars(theirs).update({name: own[name] for name in ("min_count", "max_final_vocab", "comment")})
    vars(theirs).update({name: stored.state[name] for name in SHARED_HISTORY})
    vars(theirs).update(deepcopy(stored.state["added"]), sorted_vocab=1)
    if "syn1neg" in stored.tensors:
        theirs.syn1neg = np.array(stored.tensors["syn1neg"])
    return theirs
