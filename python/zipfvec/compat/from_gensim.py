"""gensim's objects, live or saved by any version since 1.0, as the contents of a model file."""

from collections.abc import Callable
from copy import deepcopy
from itertools import takewhile
from types import SimpleNamespace
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.compat.phrases import SCORERS, counts_by_reading, phrases_by_reading
from zipfvec.compat.pickles import Saved, StandIn, UnknownObjectError, as_array, plain
from zipfvec.io.model_file import Stored, attribute_parts
from zipfvec.vectors.declared import SUBWORD_LOCKS
from zipfvec.vectors.ngrams import Ngrams
from zipfvec.vectors.rearranging import moved

SHARED_SETTINGS = (
    "vector_size", "window", "min_count", "sg", "hs", "negative", "sample", "alpha", "min_alpha",
    "epochs", "workers", "seed", "cbow_mean", "shrink_windows", "max_final_vocab", "comment",
)  # fmt: skip
SHARED_HISTORY = ("corpus_count", "corpus_total_words", "train_count", "total_train_time")
_GENSIMS_FIELDS = """__ignoreds __numpys __recursive_saveloads __scipys batch_words bucket
    buckets_word callbacks common_terms compatible_hash compute_loss connector_words
    corpus_word_count cum_table delimiter effective_min_count expandos hash2index hashfxn
    index2entity index2word index_to_key iter key_to_index layer1_size load load_fasttext_format
    mapfile_path max_n max_vocab_size min_alpha_yet_reached min_n min_reduce norms
    model_trimmed_post_training next_index
    ns_exponent null_word num_ngram_vectors phrasegrams progress_per random running_training_loss
    scoring sorted_vocab syn0 syn0_lockf syn0norm syn1 syn1neg threshold trainables vectors
    vectors_lockf vectors_ngrams vectors_ngrams_norm vectors_norm vectors_vocab vectors_vocab_norm
    vocab vocabulary word_ngrams wv lookup weights"""
_KNOWN = {*_GENSIMS_FIELDS.split(), *SHARED_SETTINGS, *SUBWORD_LOCKS, *SHARED_HISTORY}
_MISSING: Any = object()


def _field(holder: Any, *names: str, default: Any = _MISSING) -> Any:
    """The value under the first of a field's names. gensim 3 keeps some in two helpers."""
    for part in (holder, *(getattr(holder, n, None) for n in ("vocabulary", "trainables"))):
        for name in names:
            if (value := getattr(part, name, _MISSING)) is not _MISSING:
                return value
    if default is _MISSING:
        raise ValueError(f"it has no {names[0]}")
    return default


def held(state: dict[str, Any]) -> Any:
    """The state in a pickle of gensim's object, which names our class under ``patch_gensim``."""
    return SimpleNamespace(**state)


def _added(holder: Any) -> dict[str, Any]:
    """What gensim's class does not need, such as the attributes that a user added."""
    names = holder.names() if isinstance(holder, Saved) else vars(holder)
    if isinstance(holder, Saved):
        _plain_values({"callbacks": getattr(holder, "callbacks", None)})
    return _plain_values({name: getattr(holder, name) for name in names if name not in _KNOWN})


def _plain_values(values: dict[str, Any], read: Callable[[Any], Any] = plain) -> dict[str, Any]:
    """No code from a file runs, so an object that needs its own is left out."""
    kept = {}
    for name, value in values.items():
        try:
            kept[name] = read(value)
        except (RecursionError, UnknownObjectError) as error:
            cause = "itself" if isinstance(error, RecursionError) else f"{error!s:.100}"
            warn(f"the attribute {name} is left out: it holds {cause!r}")
    return kept


def _attributes(wv: Any, keys: list[Any]) -> dict[str, Array]:
    if (expandos := _field(wv, "expandos", default=None)) is not None:
        # gensim gives no values to the keys that add_vectors adds.
        return _plain_values(expandos, lambda values: moved(as_array(values), np.arange(len(keys))))
    vocab = _field(wv, "vocab")
    entries = [vocab[key].state for key in keys]
    attributes = {}
    for name in {name for entry in entries for name in entry} - {"index"}:
        values = [plain(entry.get(name, 0)) for entry in entries]
        is_numeric = all(isinstance(value, (int, float)) for value in values)
        attributes[name] = np.array(values) if is_numeric else np.fromiter(values, object)
    return attributes


def _tree(codes: list[Array], points: list[Array]) -> Array:
    """The merges of the tree in which each word has these turns at these nodes."""
    words, lengths = len(codes), np.fromiter(map(len, codes), np.intp)
    nodes = np.concatenate(points).astype(np.int64)
    children = np.roll(nodes, -1) + words
    children[lengths.cumsum() - 1] = np.arange(words)
    merges = np.zeros(2 * words - 2, np.uint32)
    merges[2 * nodes + np.concatenate(codes)] = children
    return merges


def _subwords(wv: Any, keys: list[Any]) -> tuple[dict[str, Any], dict[str, Array]]:
    if not _field(wv, "compatible_hash", default=False):
        raise ValueError(
            "its sub-words have the hash of gensim before 3.7, which is not fastText's"
        )
    shape = {name: _field(wv, name) for name in ("min_n", "max_n", "bucket")}
    own, ngrams = (as_array(_field(wv, name)) for name in ("vectors_vocab", "vectors_ngrams"))
    if own.ndim != 2 or ngrams.ndim != 2:  # Before any word.
        own = np.zeros((0, _field(wv, "vector_size")), np.float32)
        ngrams = np.zeros((shape["bucket"], own.shape[1]), np.float32)
    tensors = {
        "inputs": own[: len(keys)],
        "ngrams": ngrams if 0 < shape["max_n"] >= shape["min_n"] else ngrams[:0],
    }
    if rows := _field(wv, "hash2index", default=None):
        buckets, places = np.array(list(rows.items()), np.int32).T
        tensors |= {"ngrams.buckets": buckets, "ngrams.rows": places}
    for name in SUBWORD_LOCKS:
        if (locks := as_array(_field(wv, name, default=[1]))).ndim == 1:
            tensors[name] = locks.astype(np.float32)
    # Only a live object has its composed vectors, of which a program may have set some.
    if not isinstance(wv, Saved) and np.shape(getattr(wv, "vectors", ()))[:1] == (len(keys),):
        own = moved(own, np.arange(len(keys)))
        composed = Ngrams(**shape, of_line_end=True).compose(keys, own, tensors["ngrams"])
        is_set = ~np.isclose(wv.vectors, composed, 1e-3, 1e-6).all(axis=1)
        tensors |= {"vectors": wv.vectors, "set_rows": np.flatnonzero(is_set)}
    return {"word_weight": 1.0, "ngrams": shape | {"of_line_end": True}}, tensors


def vectors(wv: Any, subwords: bool = False) -> Stored:
    if getattr(wv, "bucket", 0) and not subwords:
        warn(
            "only the vectors of known words are copied: sub-words, and so the vectors of unseen "
            "words, are lost"
        )
    keys = plain(list(_field(wv, "index_to_key", "index2word", "index2entity")))
    while keys and keys[-1] is None:  # Rows that were reserved and never used.
        keys.pop()
    state, tensors = attribute_parts(_attributes(wv, keys))
    locks = as_array(_field(wv, "vectors_lockf", default=[1])).astype(np.float32)
    state |= {"keys": keys, "added to vectors": _added(wv)}
    tensors["vectors_lockf"] = locks
    if subwords:
        more_state, more_tensors = _subwords(wv, keys)
        return Stored("FastTextKeyedVectors", state | more_state, tensors | more_tensors)
    rows = as_array(_field(wv, "vectors", "syn0"))
    if rows.ndim != 2:  # Before any word, gensim 3 has an empty list.
        rows = np.zeros((0, _field(wv, "vector_size")), np.float32)
    return Stored("KeyedVectors", state, tensors | {"vectors": rows[: len(keys)]})


def _settings(model: Any) -> dict[str, Any]:
    newer = {"shrink_windows": 1, "max_final_vocab": None, "comment": None}
    settings = {"epochs": _field(model, "epochs", "iter")}
    for name in (name for name in SHARED_SETTINGS if name != "epochs"):
        settings[name] = _field(model, name, default=newer.get(name, _MISSING))
    # gensim keeps values that it never checked, such as the epochs of a call that it refused.
    return settings | {
        "noise": f"power:{_field(model, 'ns_exponent', default=0.75)}",
        "hs": int(bool(settings["hs"])),
        "sg": int(bool(settings["sg"])),
        "epochs": settings["epochs"] or 5,
        "workers": settings["workers"] if settings["workers"] > 0 else None,
        "init_range": 1,
        "comment": _plain_values({"comment": settings["comment"]}).get("comment"),
    }


def word2vec(model: Any, subwords: bool = False) -> Stored:
    wv = vectors(_field(model, "wv"), subwords)
    codes, points = (wv.state["attributes"].pop(name, []) for name in ("code", "point"))
    settings, tensors, words = _settings(model), dict(wv.tensors), len(wv.keys())
    if subwords:
        settings |= {name: wv.state["ngrams"][name] for name in ("min_n", "max_n", "bucket")}
    if (locks := _field(model, "syn0_lockf", "vectors_lockf", default=None)) is not None:
        tensors["vectors_lockf"] = as_array(locks)
    tensors["attribute.count"] = tensors.get("attribute.count", np.zeros(words)).astype(np.int64)
    outputs, nodes = (_field(model, name, default=None) for name in ("syn1neg", "syn1"))
    if outputs is not None:
        tensors["syn1neg"] = as_array(outputs)[:words]
    # A key that was added by hand has no path.
    leaves = sum(1 for _ in takewhile(np.ndim, codes))
    if nodes is not None and leaves > 1:
        tensors["tree"] = _tree(codes[:leaves], points[:leaves])
        tensors["syn1"] = np.roll(as_array(nodes)[:leaves][::-1], -1, axis=0)  # The root first.
    state = {name: _field(model, name, default=None) for name in SHARED_HISTORY}
    state |= {
        "train_count": state["train_count"] or 0,
        "total_train_time": state["total_train_time"] or 0.0,
        "effective_min_count": _field(model, "effective_min_count", "min_count"),
        "settings": settings,
        "added": _added(model)
        | {"raw_vocab": dict(_field(model, "raw_vocab", default=None) or {})},
    }
    return Stored("FastText" if subwords else "Word2Vec", wv.state | state, tensors)


def phrases(model: Any) -> Stored:
    """Phrases or FrozenPhrases. gensim 3 has bytes, which Python 2 wrote as strings."""
    has_bytes = _field(model, "connector_words", default=None) is None

    def text(value: Any) -> str:
        if isinstance(value, tuple):
            return delimiter.join(map(text, value))
        if has_bytes and isinstance(value, str) and max(value, default="") <= "\xff":
            value = value.encode("latin-1")
        return value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value

    delimiter: str = text(_field(model, "delimiter"))
    connectors = sorted(map(text, _field(model, "connector_words", "common_terms", default=())))
    scoring = _field(model, "scoring", default="default")
    if isinstance(scoring, type) and issubclass(scoring, StandIn):
        scoring = SCORERS.get(scoring.name, scoring.name)
    state = {name: _field(model, name) for name in ("min_count", "threshold")}
    state["added"] = _added(model)
    state |= {"delimiter": delimiter, "connector_words": connectors, "scoring": scoring}
    if (grams := _field(model, "phrasegrams", default=None)) is not None:
        scores = {text(k): v[-1] if isinstance(v, tuple) else v for k, v in grams.items()}
        return Stored("FrozenPhrases", state, phrases_by_reading(scores, delimiter, connectors))
    vocab = {text(key): count for key, count in _field(model, "vocab").items()}
    tokens = _field(model, "corpus_word_count", default=0)
    return Stored("Phrases", state, counts_by_reading(vocab, tokens, delimiter, connectors))


def copied(stored: Stored) -> Stored:
    """Sharing no memory with the live object that it was made from."""
    tensors = {name: np.array(tensor, order="C") for name, tensor in stored.tensors.items()}
    added = {name: deepcopy(part) for name, part in stored.state.items() if "added" in name}
    return Stored(stored.kind, stored.state | added, tensors)


def saved(found: Saved) -> Stored:
    """It is known by its fields, since its class may be a user's subclass."""
    names = {*found.names(), *getattr(found, "__ignoreds", ())}
    if names & {"dv", "docvecs", "kv"} or found.kind.startswith("Poincare"):
        raise UnknownObjectError(found.kind)
    if "wv" in names:
        return word2vec(found, hasattr(found.wv, "max_n"))
    if "delimiter" in names:
        return phrases(found)
    if not names & {"index_to_key", "index2word", "index2entity"}:
        raise UnknownObjectError(found.kind)
    return vectors(found, "max_n" in names)
