"""Starting word2vec's tables, and making room in them for new words."""

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.vectors import composition
from zipfvec.vectors.checks import require_shapes
from zipfvec.vectors.deferred import Deferred, Table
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


def shapes_of(
    weights: Weights, settings: _core.Settings, words: int
) -> dict[str, _core.TableShape]:
    """In the trainer's order. One that the settings do not use has no rows."""
    ngrams = len(weights.table("ngrams")) if weights.ngrams else 0
    return {shape.name: shape for shape in _core.word2vec_shapes(settings, words, ngrams)}


def require_words(weights: Weights) -> None:
    if not len(weights):
        raise RuntimeError("the model has no words yet: you must first build vocabulary")
    require_shapes(weights)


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
    shapes = shapes_of(weights, settings, len(weights))
    missing: dict[str, Table] = {
        name: unstarted(shape, settings.thread_count)
        for name, shape in shapes.items()
        if shape.rows and name not in weights and name != "inputs"
    }
    if shapes["syn1"].rows and "tree" not in weights:
        missing["tree"] = tree_of(weights.counts)
    reach = shapes["positions"].rows // 2
    if reach and "positions" in weights and len(weights.table("positions")) != 2 * reach:
        offsets = [*range(-reach, 0), *range(1, reach + 1)]
        missing["positions"] = offset_weights(weights["positions"], offsets)
    if missing:
        weights.put(missing)


def lay_out(weights: Weights) -> None:
    """Give the keys' n-grams rows to train. New ones are zero, so that no vector changes."""
    if weights.ngrams and not weights.ngrams.is_laid_out:
        ngrams, earlier = weights.ngrams.laid_out(weights.keys, weights.counts)
        weights.put({"ngrams": moved(weights.table("ngrams"), earlier)}, ngrams=ngrams)


def started(
    settings: _core.Settings, words: _core.Vocabulary, places: Array, subwords: bool
) -> Weights:
    """``places`` order the tree's words of equal count."""
    values, counts, threads = (
        settings.values(),
        words.counts().astype(np.int64),
        settings.thread_count,
    )

    def new_table(name: str, ngram_rows: int) -> Deferred:
        _core.require_model_memory(
            shapes := _core.word2vec_shapes(settings, len(words), ngram_rows)
        )
        return unstarted(next(shape for shape in shapes if shape.name == name), threads)

    weights = Weights.of(words.keys(), new_table("inputs", 0), {"count": counts})
    if subwords:
        given = [values[name] for name in ("min_n", "max_n", "bucket", "word_weight")]
        ngrams, rows = Ngrams.without_rows(*given).laid_out(weights.keys, counts)
        composition.give_subwords(weights, ngrams, new_table("ngrams", len(rows)))
    if values["hs"]:
        weights.put({"tree": _core.huffman_merges(counts, places)})
    complete(weights, settings)
    return weights


def grow(weights: Weights, settings: _core.Settings, words: _core.Vocabulary) -> None:
    """``words`` begin with the known ones. New counts give a new tree, whose nodes start afresh."""
    known, tree = len(weights), weights.get("tree", NO_TREE)
    shapes = shapes_of(weights, settings, len(words))
    _core.require_model_memory(list(shapes.values()))
    composition.inputs(weights)
    weights.put(dict.fromkeys(["tree", "syn1", *["noise_weights"] * (len(words) > known)]))
    weights.append(words.keys()[known:])
    weights.put_attributes({"count": weights.counts + words.counts().astype(np.int64)})
    own = "inputs" if "inputs" in weights else "vectors"
    if len(words) > known:
        shapes["inputs"].start(weights[own], known, settings.thread_count)
    lay_out(weights)
    if own == "inputs":
        composition.recompose(weights, np.arange(known), weights["vectors"])
    if shapes["syn1"].rows:
        weights.put({"tree": _core.huffman_merges(weights.counts, _places_in(tree, len(words)))})
    complete(weights, settings)
