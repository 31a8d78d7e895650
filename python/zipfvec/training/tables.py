"""Starting word2vec's tables, and making room in them for new words."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.vectors import composition
from zipfvec.vectors.deferred import Deferred, Table
from zipfvec.vectors.description import SUBWORD_LOCKS
from zipfvec.vectors.ngrams import Ngrams
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.weights import Weights

NO_TREE = np.zeros(0, np.uint32)


def unstarted(shape: _core.TableShape, threads: int) -> Deferred:
    """A new table. Unless something reads it first, it starts in the trainer's working rows."""

    def make() -> Floats:
        shape.start(table := np.empty((shape.rows, shape.columns), np.float32), 0, threads)
        return table

    return Deferred((shape.rows, shape.columns), make, source=shape)


def shapes_of(weights: Weights, settings: _core.Settings, words: int) -> list[_core.TableShape]:
    return _core.word2vec_shapes(settings, words, len(weights.tables.get("ngrams", ())))


def require_words(weights: Weights) -> None:
    if not len(weights):
        raise RuntimeError("the model has no words yet: you must first build vocabulary")
    weights.require_shapes()


def require_layers(weights: Weights) -> None:
    """Refuse tables that do not match the keys."""
    outputs = len(weights) + weights.specials
    rows = {"inputs": len(weights), "syn1neg": outputs, "syn1": outputs, "special_vectors": 2}
    rows["positions"] = len(weights.tables.get("positions", ())) // 2 * 2
    for name in weights.tables.keys() & rows.keys():
        table, is_wide = weights.tables[name], weights.specials and name.startswith("syn")
        shape = rows[name], table.shape[-1] if is_wide else weights.size
        if table.shape != shape or getattr(table, "dtype", np.float32) != np.float32:
            raise ValueError(f"{name} should be float32 of shape {shape}")


def _places_in(tree: Array, words: int) -> Array:
    """The order that the tree's words have. Those that it lacks follow, by their rows."""
    leaves = tree[tree <= len(tree) // 2][::-1]
    return np.append(np.argsort(leaves), np.arange(len(leaves), words))[:words].astype(np.uint32)


def tree_of(counts: Array, tree: Array = NO_TREE) -> Array:
    """The merges, as in cpp/objectives/huffman.h: these if they fit, or else by the counts."""
    fits = len(tree) == 2 * len(counts) - 2
    return tree if fits else _core.huffman_merges(counts, _places_in(tree, len(counts)))


def offset_weights(positions: Floats, offsets: ArrayLike) -> Floats:
    """An offset beyond the window has the weights of its edge."""
    offsets = np.asarray(offsets, np.intp)
    rows = len(positions) // 2 + offsets - (offsets > 0)
    return positions[np.clip(rows, 0, len(positions) - 1)]


def complete(weights: Weights, settings: _core.Settings) -> None:
    """Start the tables that the settings call for, and that are missing."""
    _, outputs, nodes, positions, _ = shapes_of(weights, settings, len(weights))
    missing: dict[str, Table] = {
        shape.name: unstarted(shape, settings.thread_count)
        for shape in (outputs, nodes, positions)
        if shape.rows and shape.name not in weights.tables
    }
    if nodes.rows and "tree" not in weights.tables:
        missing["tree"] = tree_of(weights.counts)
    reach, earlier = positions.rows // 2, weights.tables.get("positions")
    if reach and earlier is not None and len(earlier) != positions.rows:
        offsets = [*range(-reach, 0), *range(1, reach + 1)]
        missing["positions"] = offset_weights(weights["positions"], offsets)
    if missing:
        weights.put(**missing)


def lay_out(weights: Weights) -> None:
    """Give the keys' n-grams rows to train. New ones are zero, so that no vector changes."""
    if weights.ngrams and not weights.ngrams.is_laid_out:
        weights.ngrams, earlier = weights.ngrams.laid_out(weights.keys, weights.counts)
        weights.put(ngrams=moved(weights.tables["ngrams"], earlier))


def give_subwords(weights: Weights, ngrams: Ngrams, table: Table) -> None:
    """To vectors that have none yet. Their rows become the words' own."""
    weights.ngrams = ngrams
    locks = {name: np.ones(1, np.float32) for name in SUBWORD_LOCKS}
    weights.put(inputs=weights.tables["vectors"], ngrams=table, **locks)
    composition.recompose(weights)


def start(
    weights: Weights, settings: _core.Settings, words: _core.Vocabulary, places: Array
) -> None:
    """New words, with new tables. ``places`` order the tree's words of equal count."""
    values, shapes = settings.values(), _core.word2vec_shapes(settings, len(words), 0)
    _core.require_model_memory(shapes)
    has_subwords, counts = weights.ngrams is not None, words.counts().astype(np.int64)
    weights.reset(words.keys(), unstarted(shapes[0], settings.thread_count))
    weights.put_attributes({"count": counts})
    if has_subwords:
        given = [values[name] for name in ("min_n", "max_n", "bucket", "word_weight")]
        ngrams, rows = Ngrams.without_rows(*given).laid_out(weights.keys, counts)
        _core.require_model_memory(shapes := _core.word2vec_shapes(settings, len(words), len(rows)))
        give_subwords(weights, ngrams, unstarted(shapes[-1], settings.thread_count))
    if values["hs"]:
        weights.put(tree=_core.huffman_merges(counts, places))
    complete(weights, settings)


def grow(weights: Weights, settings: _core.Settings, words: _core.Vocabulary) -> None:
    """``words`` begin with the known ones. New counts give a new tree, whose nodes start afresh."""
    known, shapes, tree = (
        len(weights),
        shapes_of(weights, settings, len(words)),
        weights.get("tree"),
    )
    _core.require_model_memory(shapes)
    composition.inputs(weights)
    weights.put(tree=None, syn1=None, **{"noise_weights": None} if len(words) > known else {})
    weights.append(words.keys()[known:])
    weights.put_attributes({"count": weights.counts + words.counts().astype(np.int64)})
    is_composed = "inputs" in weights.tables
    if len(words) > known:
        shapes[0].start(
            weights["inputs" if is_composed else "vectors"], known, settings.thread_count
        )
    lay_out(weights)
    if is_composed:
        composition.recompose(weights, np.arange(known), weights["vectors"])
    if shapes[2].rows:
        places = _places_in(NO_TREE if tree is None else tree, len(words))
        weights.put(tree=_core.huffman_merges(weights.counts, places))
    complete(weights, settings)
