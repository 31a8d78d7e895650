"""Weights as the state and tensors that a model file, a pickle and a copy all hold."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from zipfvec._core import DivergenceError
from zipfvec._types import Array
from zipfvec.io.model_file import Stored, attribute_parts
from zipfvec.vectors import composition, compression
from zipfvec.vectors.ngrams import NO_ROW, Ngrams
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.weights import Weights

SUBWORD_LOCKS = ("vectors_vocab_lockf", "vectors_ngrams_lockf")
_NGRAM_DETAILS = ("min_n", "max_n", "bucket", "encoding", "of_line_end")


def vector_tables(weights: Weights) -> set[str]:
    """The tables that ``wv`` needs without its model."""
    names = {"vectors", "vectors_lockf"}
    if weights.ngrams:
        names |= {"inputs", "digests", "ngrams", *SUBWORD_LOCKS}
    return names | ({"syn1neg"} if weights.ngrams and weights.context_share else set())


def require_whole(weights: Weights, names: Iterable[str] = ("vectors",)) -> None:
    """The check before any file is written from these tables."""
    if weights.has_diverged:
        raise DivergenceError("the model has diverged, so nothing is saved")
    names = () if compression.is_compressed(weights) else names
    for table in [weights[name] for name in weights.tables.keys() & set(names) - {"digests"}]:
        if table.size and not np.isfinite([table.min(), table.max()]).all():
            raise DivergenceError("some weights are not finite, so nothing is saved")
    try:
        weights.require_shapes()
    except ValueError as error:
        raise ValueError(f"nothing is saved: {error}") from None
    rows = list(map(weights.rows.get, weights.keys))
    if len(weights.rows) != len(weights) or rows != list(range(len(weights))):
        raise ValueError(
            "nothing is saved: index_to_key and key_to_index differ, or a row has no key yet"
        )


def describe(weights: Weights) -> tuple[dict[str, Any], dict[str, Array]]:
    if compression.is_compressed(weights):
        return compression.describe(weights)
    state, tensors = attribute_parts(weights.attributes)
    state |= {"keys": list(weights.keys), "has_diverged": weights.has_diverged}
    if ngrams := weights.ngrams:
        composition.inputs(weights)
        tensors["set_rows"] = composition.set_rows(weights)
        details = {name: getattr(ngrams, name) for name in _NGRAM_DETAILS}
        state["ngrams"] = details | {"words": len(weights) * ngrams.is_laid_out}
        state |= {"word_weight": ngrams.word_weight, "context_share": weights.context_share}
        if len(ngrams.row_of_bucket):
            used = np.flatnonzero(ngrams.row_of_bucket != NO_ROW).astype(np.int32)
            tensors |= {"ngrams.buckets": used, "ngrams.rows": ngrams.row_of_bucket[used]}
    names = sorted(weights.tables.keys() & vector_tables(weights) - {"digests"})
    return state, tensors | {name: weights[name] for name in names}


def by_key(stored: Stored, name: str, keys: int, size: int) -> Array:
    """A table with a row for each key. Earlier releases had none for a key added by hand."""
    table = stored.matrix(name, min(keys, len(stored.tensors[name])), size)
    return table if len(table) == keys else moved(table, np.arange(keys))


def _restore_subwords(weights: Weights, stored: Stored) -> None:
    state, tensors = stored.state["ngrams"], stored.tensors
    blank = Ngrams.without_rows(state["min_n"], state["max_n"], state["bucket"])
    rows, count = np.zeros(0, np.int32), blank.bucket
    if "ngrams.buckets" in tensors:
        rows, count = blank.row_of_bucket, len(tensors["ngrams"])
        rows[tensors["ngrams.buckets"]] = tensors["ngrams.rows"]
        if rows.min(initial=0) < NO_ROW or rows.max(initial=NO_ROW) >= count:
            raise ValueError("a bucket's row is outside the n-grams' vectors")
    weights.ngrams = replace(
        blank,
        row_of_bucket=rows,
        word_weight=float(stored.state["word_weight"]),
        is_laid_out=0 < state.get("words", 0) == len(weights),
        **{name: state[name] for name in _NGRAM_DETAILS[3:] if name in state},
    )
    weights.put(
        inputs=by_key(stored, "inputs", len(weights), weights.size),
        ngrams=stored.matrix("ngrams", count, weights.size),
        **{name: np.array(tensors.get(name, [1]), np.float32) for name in SUBWORD_LOCKS},
    )
    share = stored.state.get("context_share", stored.state.get("_context_added"))
    if share and "syn1neg" in tensors:
        weights.context_share = float(share)
        weights.put(syn1neg=by_key(stored, "syn1neg", len(weights), weights.size))
    if "vectors" in tensors:
        composition.note_composed(weights, tensors.get("set_rows", composition.NO_ROWS))
    else:
        composition.recompose(weights)


def restore(stored: Stored) -> Weights:
    """Other programs' files with sub-words have no composed vectors. Those are made later."""
    if "vectors.codes" in stored.tensors:
        return compression.restore(stored)
    tensors, vectors = stored.tensors, stored.tensors.get("vectors")
    _, size = (tensors["inputs"] if vectors is None else vectors).shape
    vectors = np.zeros((0, size), np.float32) if vectors is None else vectors
    weights = Weights(stored.keys(), np.require(vectors, requirements="C"))
    weights.put(vectors_lockf=np.array(tensors.get("vectors_lockf", np.ones(1, np.float32))))
    weights.put_attributes(
        {n: np.fromiter(each, object, len(each)) for n, each in stored.state["attributes"].items()}
        | {n.removeprefix("attribute."): tensors[n] for n in tensors if n.startswith("attribute.")}
    )
    weights.has_diverged = stored.state.get("has_diverged", False)
    if "ngrams" in stored.state:
        _restore_subwords(weights, stored)
    return weights
