"""What every model keeps beside its vectors: settings, history, and the tables that only train."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from zipfvec import _core, noise
from zipfvec._types import Array, Key
from zipfvec.io.model_file import Stored
from zipfvec.io.saving import added_and_live
from zipfvec.training.model import Model
from zipfvec.vectors import composition, description
from zipfvec.vectors.access import changes
from zipfvec.vectors.declared import KEYS, MODEL, TABLES, VECTORS, held_by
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


def fitted_noise(model: Model, counts: Array, keys: Sequence[Key]) -> noise.Noise:
    if model.noise is not None:
        return noise.distribution(model.noise, counts, keys)
    weights = model.weights.get("noise_weights")
    if weights is None or len(weights) != len(counts):
        raise ValueError(
            "this model's noise came from a function or a file, which was not stored: set "
            "model.noise again"
        )
    return noise.Noise(weights, model.noise_rate)


def fit_noise(model: Model, counts: Array, keys: Sequence[Key]) -> Array:
    """The weights of a policy that no file can name are kept, to stand in for it."""
    fitted = fitted_noise(model, counts, keys)
    model.weights.put({"noise_weights": None if noise.spec_of(model.noise) else fitted.weights})
    model.noise_rate = fitted.rate
    return fitted.weights


def _beyond_vectors(weights: Weights) -> set[str]:
    return {*weights.names()} - {*weights.names(VECTORS)}


def release(weights: Weights) -> None:
    """Once the model is gone, ``wv`` keeps only what it needs."""
    fields = {"spaces": {}, "context_share": weights.context_share * bool(weights.ngrams)}
    dropped = dict.fromkeys(_beyond_vectors(weights))
    weights.change(lambda: weights.put(dropped, has_model=False, **fields))


def hand_over(old: Weights, new: Weights) -> None:
    """The model's tables follow their keys to other vectors."""
    earlier = earlier_rows(old.keys, new.keys)
    tables = {name: old.table(name) for name in _beyond_vectors(old) if name not in new}
    if "count" not in new.attributes:
        counts = np.append(old.attributes.get("count", []), 0).astype(np.int64)
        new.put_attributes({"count": counts[earlier]})
    fields = {"spaces": old.spaces, "context_share": new.context_share or old.context_share}
    new.put(rearranged(tables, KEYS, earlier, len(old), old.specials), **fields)


def describe(model: Model, *private: str) -> Stored:
    """It holds ``wv`` itself. Any attribute but those known here or ``private`` is the user's."""
    weights, attributes = model.weights, vars(model)
    own = {*model.SETTINGS, *model.HISTORY, "wv", "_release", *private}
    composition.inputs(weights)
    objects, tensors = description.of_tables(weights, weights.names(MODEL, model.KIND))
    if "inputs" in tensors and len(by_hand := composition.set_rows(weights)):
        tensors["set_rows"] = by_hand
    state = {name: attributes[name] for name in model.HISTORY} | {
        "wv": attributes["wv"],
        "settings": settings_of(model),
        "run": weights.run,
        "_context_added": weights.context_share,
        **added_and_live(model, own, ("noise", *_LOCAL)),
    }
    spaces = {f"space.{name}": keys for name, keys in weights.spaces.items()}
    return Stored(model.KIND, state | objects | spaces, tensors)


def restore(model: Model, stored: Stored) -> None:
    """Of a model that has its ``wv``, and nothing else yet."""
    weights, state = model.weights, stored.state
    begin(model, {**state, **state["settings"], **state.get("live", {})})
    if weights.counts.min(initial=0) < 0:
        raise ValueError("a count is negative")
    tables = {n.removeprefix("table.") for n in state if n.startswith("table.")} | {*stored.tensors}
    for name in sorted(n for n in tables - {*TABLES, "state", "set_rows"} if "." not in n):
        raise ValueError(f"it has the table {name}: first import the module that declares it")
    spaces = {n.removeprefix("space."): keys for n, keys in state.items() if n.startswith("space.")}
    weights.note(run=state.get("run"), context_share=state.get("_context_added", 0), spaces=spaces)
    names = held_by(weights, VECTORS, MODEL, model.KIND)
    description.restore_tables(weights, stored, [name for name in names if name not in weights])
    if "tree" in weights:
        _core.require_tree(weights["tree"])
    if "inputs" in weights.names(MODEL):
        composition.note_composed(weights, stored.tensors.get("set_rows", composition.NO_ROWS))


@changes
def adopt(model: Model, other: Model) -> None:
    """Take another's weights and history, on the same keys. ``wv`` stays the same object."""
    own = model.weights.names(VECTORS, MODEL, model.KIND)
    model.weights.become(other.weights, *(n for n in model.weights.names() if n not in own))
    vars(model).update({name: vars(other)[name] for name in model.HISTORY})
