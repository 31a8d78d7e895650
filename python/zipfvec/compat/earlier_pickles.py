"""Pickles of earlier releases and of gensim, which hold attributes, as descriptions."""

from typing import Any

import numpy as np

from zipfvec.compat import from_gensim
from zipfvec.corpus.tokenizer import name_of_tokenizer
from zipfvec.io.model_file import Stored, attribute_parts
from zipfvec.noise import spec_of
from zipfvec.training.model import Model
from zipfvec.vectors.composition import digests_of
from zipfvec.vectors.declared import SUBWORD_LOCKS

_PRIVATE = """_built _by_bucket _derived _diverged _embeddings _kept _ngrams _numbering _own _owner
    _pending _publication _revision _turn _validation _vectors norms"""


class Attributes:
    """Stands in for a private class that is gone, and holds what its object held."""


def vectors(held: dict[str, Any]) -> Stored:
    """The first release had the attributes that gensim has."""
    if "_vectors" not in held:
        return from_gensim.vectors(from_gensim.held(held), "vectors_ngrams" in held)
    left = {name: value for name, value in held.items() if name not in _PRIVATE.split()}
    state, tensors = attribute_parts(left.pop("expandos"))
    live = {"tokenizer": left.pop("tokenizer"), "rows": left.pop("key_to_index")}
    state |= {"keys": left.pop("index_to_key"), "tokenizer": name_of_tokenizer(live["tokenizer"])}
    state |= {"has_diverged": held["_diverged"], "live vectors": live, "added to vectors": left}
    tensors |= {name: left.pop(name) for name in left.keys() & {"vectors_lockf", *SUBWORD_LOCKS}}
    tensors["vectors"], _ = held["_vectors"], left.pop("vector_size")
    if "_ngrams" not in held:
        return Stored("KeyedVectors", state, tensors)
    ngrams, written = vars(held["_ngrams"]), vars(held["_publication"])["_written"]
    state |= {"ngrams": ngrams, "word_weight": left.pop("word_weight")}
    tensors |= {"inputs": held["_own"], "ngrams": ngrams["vectors"]}
    if len(rows := ngrams["row_of_bucket"]):
        tensors |= {"ngrams.buckets": np.flatnonzero(rows >= 0), "ngrams.rows": rows[rows >= 0]}
    now = digests_of(held["_vectors"])
    if written.ndim == 1:
        tensors["set_rows"] = np.flatnonzero((np.resize(written, len(now)) ^ now) << np.uint64(1))
    return Stored("FastTextKeyedVectors", state, tensors)


def model(blank: Model, held: dict[str, Any]) -> Stored:
    if "noise" not in held:  # gensim's own, whose wv is one of ours by now.
        return from_gensim.word2vec(from_gensim.held(held), blank.KIND == "FastText")
    left = {name: value for name, value in held.items() if name not in _PRIVATE.split()}
    names = "_inputs syn1neg syn1 positions _tree _noise_weights special_vectors hidden outputs"
    found = {name.lstrip("_"): left.pop(name, None) for name in names.split()}
    tensors = {name: np.ascontiguousarray(t) for name, t in found.items() if t is not None}
    local = (
        "noise progress encoding memory_mb scratch running_training_loss stop_training _trim_rule"
    )
    live = {name.lstrip("_"): left.pop(name, None) for name in local.split()}
    settings = {name: left.pop(name) for name in left.keys() & blank.SETTINGS.keys()}
    state = {
        name: left.pop(name) for name in left.keys() & {*blank.HISTORY, "wv", "_context_added"}
    }
    if preset := left.pop("_preset", None):
        state["preset"] = vars(preset)["_name"], vars(preset)["values"]
    if "inputs" in tensors:  # A row that was set by hand is not yet among them.
        wv, count = state["wv"], min(len(tensors["inputs"]), len(tensors["syn1neg"]))
        implied = np.array(wv.vectors)
        implied[:count] -= np.float32(state["_context_added"]) * tensors["syn1neg"][:count]
        stays = np.isclose(implied[:count], tensors["inputs"][:count], atol=1e-5).all(axis=1)
        stays |= np.resize(wv.vectors_lockf, count) == 0
        implied[:count][stays] = tensors["inputs"][:count][stays]
        tensors["inputs"] = implied
    state |= {"settings": settings | {"noise": spec_of(live["noise"])}, "live": live}
    return Stored(blank.KIND, state | {"run": left.pop("_run"), "added": left}, tensors)
