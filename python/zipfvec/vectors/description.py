"""Weights as the state and tensors that a model file, a pickle and a copy all hold."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.io.model_file import Stored, attribute_parts
from zipfvec.vectors import composition, compression
from zipfvec.vectors.declared import SUBWORD_LOCKS, TABLES, VECTORS, held_by
from zipfvec.vectors.ngrams import NO_ROW, Ngrams
from zipfvec.vectors.weights import Weights

_NGRAM_DETAILS = ("min_n", "max_n", "bucket", "encoding", "of_line_end")


def of_tables(weights: Weights, names: Iterable[str]) -> tuple[dict[str, Any], dict[str, Array]]:
    """A table of objects goes into the state."""
    tables = {name: weights[name] for name in sorted(names) if TABLES[name].is_stored}
    state = {f"table.{n}": table.tolist() for n, table in tables.items() if table.dtype == object}
    return state, {name: table for name, table in tables.items() if table.dtype != object}


def restore_tables(weights: Weights, stored: Stored, names: Iterable[str]) -> None:
    found: dict[str, Any] = {}
    for name in names:
        if (objects := stored.state.get(f"table.{name}")) is not None:
            found[name] = np.fromiter(objects, object, len(objects))
        elif name != "vectors" and (table := stored.tensors.get(name)) is not None:
            found[name] = np.array(table) if TABLES[name].is_lock else table
    weights.put(found)


def describe(weights: Weights) -> tuple[dict[str, Any], dict[str, Array]]:
    names = set(weights.names(VECTORS))
    if compression.is_compressed(weights):
        state, tensors = compression.describe(weights)
        names -= {"vectors", "inputs", "ngrams", *SUBWORD_LOCKS}
    else:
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
    objects, numbers = of_tables(weights, names)
    return state | objects, tensors | numbers


def _ngrams(stored: Stored, words: int) -> Ngrams:
    state, tensors = stored.state["ngrams"], stored.tensors
    blank = Ngrams.without_rows(state["min_n"], state["max_n"], state["bucket"])
    rows, count = np.zeros(0, np.int32), len(tensors["ngrams"])
    if "ngrams.buckets" in tensors:
        rows = blank.row_of_bucket
        rows[tensors["ngrams.buckets"]] = tensors["ngrams.rows"]
        if rows.min(initial=0) < NO_ROW or rows.max(initial=NO_ROW) >= count:
            raise ValueError("a bucket's row is outside the n-grams' vectors")
    elif count != blank.bucket:
        raise ValueError(f"ngrams should have {blank.bucket} rows")
    details = {name: state[name] for name in _NGRAM_DETAILS[3:] if name in state}
    weight, is_laid_out = float(stored.state["word_weight"]), 0 < state.get("words", 0) == words
    return replace(
        blank, row_of_bucket=rows, word_weight=weight, is_laid_out=is_laid_out, **details
    )


def restore(stored: Stored) -> Weights:
    """Other programs' files with sub-words have no composed vectors. Those are made later."""
    tensors, state = stored.tensors, stored.state
    if "vectors.codes" in tensors:
        restore_tables(weights := compression.restore(stored), stored, held_by(weights, VECTORS))
        return weights
    attributes = {
        n: np.fromiter(each, object, len(each)) for n, each in state["attributes"].items()
    }
    numbers = (name for name in tensors if name.startswith("attribute."))
    attributes |= {name.removeprefix("attribute."): tensors[name] for name in numbers}
    has_vectors = "vectors" in tensors
    vectors = np.require(tensors["vectors"], None, "C") if has_vectors else tensors["inputs"]
    weights = Weights.of(stored.keys(), vectors, attributes)
    weights.note(has_diverged=state.get("has_diverged", False))
    if "ngrams" not in state:
        restore_tables(weights, stored, held_by(weights, VECTORS))
        return weights
    composition.give_subwords(weights, _ngrams(stored, len(weights)), tensors["ngrams"])
    if "inputs" not in tensors:
        raise ValueError("the words' own rows are missing")
    weights.note(context_share=float(state.get("context_share", 0)) * ("syn1neg" in tensors))
    restore_tables(weights, stored, held_by(weights, VECTORS))
    if has_vectors:
        weights.put({"vectors": vectors})
        composition.note_composed(weights, tensors.get("set_rows", composition.NO_ROWS))
    else:
        composition.recompose(weights)
    return weights
