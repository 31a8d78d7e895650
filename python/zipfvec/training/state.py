"""What every model keeps beside its vectors: settings, history, and the tables that only train."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from zipfvec import _core, noise
from zipfvec._types import Array, Key
from zipfvec.io.model_file import Stored
from zipfvec.io.saving import Live
from zipfvec.training.model import Model
from zipfvec.training.settings import for_core
from zipfvec.training.tables import require_layers, tree_of
from zipfvec.vectors import composition, description
from zipfvec.vectors.rearranging import earlier_rows, rearranged
from zipfvec.vectors.weights import Weights

HISTORY = {
    "losses": [],
    "train_count": 0,
    "total_train_time": 0.0,
    "corpus_count": 0,
    "corpus_total_words": 0,
    "noise_rate": None,
}
_LAYERS = ("inputs", "syn1neg", "syn1", "positions", "noise_weights", "special_vectors", "hidden")
_LOCAL = dict.fromkeys(("progress", "encoding", "memory_mb", "scratch")) | {
    "running_training_loss": 0.0,
    "stop_training": False,
}
"""What belongs to this machine or this call, and so to no file."""


def begin(model: Model, given: Mapping[str, Any]) -> None:
    """Set every attribute: as given, or else as in a new model."""
    defaults = {name: setting.default for name, setting in model.SETTINGS.items()}
    for name, default in (defaults | deepcopy(dict(model.HISTORY)) | _LOCAL).items():
        vars(model)[name] = given.get(name, default)


def settings_of(model: Model) -> dict[str, Any]:
    settings = {name: getattr(model, name) for name in model.SETTINGS}
    return settings | {"noise": noise.spec_of(model.noise)}


def earlier_settings(model: Model) -> dict[str, Any]:
    return {name: setting.earlier for name, setting in model.SETTINGS.items()}


def fit_noise(model: Model, counts: Array, keys: Sequence[Key]) -> Array:
    """The weights of a policy that no file can name are kept, to stand in for it."""
    weights = model.weights.get("noise_weights")
    if model.noise is not None:
        fitted = noise.distribution(model.noise, counts, keys)
        weights, model.noise_rate = fitted.weights, fitted.rate
        model.weights.put(noise_weights=None if noise.spec_of(model.noise) else weights)
    if weights is None or len(weights) != len(counts):
        raise ValueError(
            "this model's noise came from a function or a file, which was not stored: set "
            "model.noise again"
        )
    return weights


def _layers(weights: Weights) -> set[str]:
    return weights.tables.keys() - description.vector_tables(weights)


def release(weights: Weights) -> None:
    """Once the model is gone, ``wv`` keeps only what it needs."""
    weights.put(**dict.fromkeys(_layers(weights)))
    weights.has_model, weights.context_share = False, weights.context_share * bool(weights.ngrams)


def hand_over(old: Weights, new: Weights) -> None:
    """The model's tables follow their keys to other vectors."""
    old.settle()
    new.settle()
    layers = {name: old.tables[name] for name in _layers(old) - new.tables.keys()}
    new.put(**layers | rearranged(layers, earlier_rows(old.keys, new.keys), len(old), old.specials))
    new.specials, new.context_share = old.specials, new.context_share or old.context_share
    if "count" not in new.attributes:
        counts = np.append(old.attributes.get("count", []), 0).astype(np.int64)
        new.put_attributes({"count": counts[earlier_rows(old.keys, new.keys)]})


def require_fit(model: Model) -> None:
    model.weights.require_shapes()
    if model.weights.size != model.vector_size:
        raise ValueError("the vectors do not match the settings")
    require_layers(model.weights)


def describe(model: Model, *private: str) -> Stored:
    """It holds ``wv`` itself. Any attribute but those known here or ``private`` is the user's."""
    weights, attributes = model.weights, vars(model)
    own = {*model.SETTINGS, *model.HISTORY, *_LOCAL, "wv", "_release", *private}
    composition.inputs(weights)
    state = {name: attributes[name] for name in model.HISTORY} | {
        "wv": attributes["wv"],
        "settings": settings_of(model),
        "run": weights.run,
        "_context_added": weights.context_share,
        "added": {name: value for name, value in attributes.items() if name not in own},
        "live": Live({name: attributes[name] for name in ("noise", *_LOCAL)}),
    }
    return Stored(
        model.KIND, state, {n: weights[n] for n in sorted(_layers(weights) - {"digests"})}
    )


def _restore_layers(weights: Weights, stored: Stored) -> None:
    tensors, words = stored.tensors, len(weights)
    if weights.counts.min(initial=0) < 0:
        raise ValueError("a count is negative")
    weights.run, weights.context_share = (
        stored.state.get("run"),
        stored.state.get("_context_added", 0),
    )
    names = [name for name in _LAYERS if name not in weights.tables]
    found: dict[str, Any] = {name: tensors[name] for name in names if len(tensors.get(name, ()))}
    weights.specials = len(found.get("special_vectors", ()))
    if len(tensors.get("outputs", ())):  # As earlier releases called an NNLM's.
        found["syn1" if stored.state["settings"]["objective"] == "hs" else "syn1neg"] = tensors[
            "outputs"
        ]
    if "syn1" in found:
        counts = weights.counts[: len(found["syn1"]) - weights.specials]
        counts = np.append(counts, stored.state.get("_special_counts", ()))
        found["tree"] = tree_of(counts, np.array(tensors.get("tree", ()), np.uint32))
        _core.require_tree(found["tree"])
    for name in found.keys() & {"inputs", "syn1neg", "syn1", "noise_weights"}:
        # Earlier releases gave a key that was added by hand no row here.
        if (known := len(found[name]) - weights.specials * (name != "inputs")) < words:
            parts = {n: found[n] for n in (name, "tree")[: 1 + (name == "syn1")]}
            earlier = np.where(np.arange(words) < known, np.arange(words), -1)
            found |= rearranged(parts, earlier, known, weights.specials)
    if weights.context_share and "syn1neg" in found and not (weights.ngrams or "inputs" in found):
        # The first release kept only the sum of the inputs and the context.
        context = np.float32(weights.context_share) * found["syn1neg"]
        context[np.resize(weights["vectors_lockf"], words) == 0] = 0
        found["inputs"] = weights["vectors"] - context
    weights.put(**found)
    if "inputs" in found:
        composition.note_composed(weights)


def restore(model: Model, stored: Stored) -> None:
    """Of a model that has its ``wv``, and nothing else yet."""
    settings = earlier_settings(model) | stored.state["settings"]
    settings["noise"] = noise.spec_of(settings["noise"])
    begin(model, {**stored.state, **settings, **stored.state.get("live", {})})
    if "alpha" not in stored.state["settings"]:  # fastText's file has none.
        model.alpha = for_core({"sg": settings["sg"]}).first_rate
    _restore_layers(model.weights, stored)


def adopt(model: Model, stored: Stored) -> None:
    """Take a stored model's words, weights and history. ``wv`` stays the same object."""
    weights = description.restore(stored)
    _restore_layers(weights, stored)
    weights.require_shapes()
    require_layers(weights)
    with model.weights.steady:
        model.weights.become(weights)
        vars(model).update(
            {name: stored.state[name] for name in model.HISTORY & stored.state.keys()}
        )
