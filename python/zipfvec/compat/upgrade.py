"""What an earlier release or gensim stored, as this release would describe it.

Every loader starts here, and so knows only today's description.
"""

from collections import ChainMap
from typing import Any

import numpy as np

from zipfvec.compat import earlier_pickles, from_gensim
from zipfvec.io.model_file import Stored
from zipfvec.noise import spec_of
from zipfvec.recommending import items
from zipfvec.recommending.scoring import NEVER, RIVALS, offers_repeats
from zipfvec.training.tables import tree_of
from zipfvec.vectors.declared import KEYS
from zipfvec.vectors.rearranging import extended, rearranged

_ONCE_APART = {"lifecycle_events", "raw_vocab"}
_ONCE_EMPTY = {"syn1neg", "syn1", "positions", "noise_weights", "special_vectors", "hidden"}


def _keys(stored: Stored) -> int:
    listed = stored.state.get("wv", stored.state.get("keys"))
    return len(stored.tensors["keys.ends"] if listed is None else listed)


def _with_all_rows(tensors: Any, name: str, keys: int, specials: int = 0) -> None:
    """A key that was added by hand had no row."""
    if name in tensors and (known := len(tensors[name]) - specials) < keys:
        parts = {n: tensors[n] for n in (name, "tree")[: 1 + (name == "syn1")]}
        tensors.update(rearranged(parts, KEYS, extended(known, keys - known), known, specials))


def _vectors(state: dict[str, Any], stored: Stored) -> Any:
    tensors: Any = ChainMap({}, stored.tensors)  # type: ignore[arg-type]
    if "ngrams" in state and "vectors.codes" not in tensors:
        share = state.setdefault("context_share", state.get("_context_added", 0))
        for name in ("inputs", "syn1neg")[: 1 + bool(share)]:
            _with_all_rows(tensors, name, _keys(stored))
    return tensors


def _model(state: dict[str, Any], stored: Stored, declared: Any) -> Any:
    earlier = {name: setting.earlier for name, setting in declared.items()}
    settings = state["settings"] = earlier | state["settings"]
    settings["noise"] = spec_of(settings["noise"])
    state["run"] = state.get("run") and earlier | state["run"]
    blank = _ONCE_EMPTY if "ngrams" in state else {*_ONCE_EMPTY, "inputs"}
    tensors = {n: t for n, t in stored.tensors.items() if n not in blank or len(t)}
    if len(outputs := tensors.pop("outputs", np.zeros(0))):  # An NNLM's.
        tensors["syn1" if settings["objective"] == "hs" else "syn1neg"] = outputs
    wv, specials = state.get("wv"), len(tensors.get("special_vectors", ()))
    tree = np.array(tensors.pop("tree", ()), np.uint32)
    if "syn1" in tensors:  # The first release built the tree from the counts.
        counts = tensors["attribute.count"] if wv is None else wv.weights.counts
        counts = np.append(
            counts[: len(tensors["syn1"]) - specials], state.get("_special_counts", ())
        )
        tensors["tree"] = tree_of(counts, tree)
    for name in ("inputs", "syn1neg", "syn1", "noise_weights"):
        _with_all_rows(tensors, name, _keys(stored), specials * (name != "inputs"))
    share = state.get("_context_added")
    if share and "syn1neg" in tensors and "inputs" not in tensors and not hasattr(wv, "bucket"):
        # It also kept only the sum of the inputs and the context.
        own, context = tensors if wv is None else wv.weights, np.float32(share) * tensors["syn1neg"]
        context[np.resize(own["vectors_lockf"], len(context)) == 0] = 0
        tensors["inputs"] = own["vectors"] - context
    return tensors


def _recommender(state: dict[str, Any], stored: Stored) -> Any:
    """Its sessions give what newer ones count as they train."""
    keys, own = state["wv"].weights.keys if "wv" in state else stored.keys(), state["recommender"]
    if own.get("tags") is not None:  # They were by item.
        state["table.tags"] = list(map(own["tags"].get, keys))
    barred = {"again at once" if offers_repeats(own["blend"]) else "again": NEVER}
    rivals = {name: blend | barred for name, blend in RIVALS.items()}
    state["recommender"] = own | {
        "rivals": rivals,
        "retired": [],
        "questions": {},
        "next_visit": {},
        "end": None,
    }
    tables = {
        n: t for n, t in items.blank(len(keys)).items() if n in ("company", "shared", "buyers")
    }
    if (ids := stored.tensors["remembered"]).max(initial=0) >= len(keys):
        raise ValueError("a session has an item that the model lacks")
    items.count_company(ids, np.zeros(len(ids), bool), tables, -1)
    return ChainMap(tables, stored.tensors)  # type: ignore[arg-type]


def _described(blank: Any, held: dict[str, Any]) -> Stored:
    if "Phrases" in blank.KIND:
        return from_gensim.phrases(from_gensim.held(held))
    is_model = hasattr(blank, "SETTINGS")
    return earlier_pickles.model(blank, held) if is_model else earlier_pickles.vectors(held)


def upgraded(blank: Any, stored: Stored | dict[str, Any]) -> Stored:
    """For the object ``blank``. The oldest pickles hold its attributes."""
    stored = stored if isinstance(stored, Stored) else _described(blank, stored)
    state, tensors = dict(stored.state), stored.tensors
    if stored.kind == blank.KIND:
        apart = {name: state[name] for name in state.keys() & _ONCE_APART}
        state[blank.ADDED] = apart | state.get(blank.ADDED, {})
    if hasattr(blank, "SETTINGS"):
        tensors = _model(state, stored, blank.SETTINGS)
    elif blank.KIND.endswith("Vectors"):
        tensors = _vectors(state, stored)
    elif "recommender" in state and "company" not in tensors:
        tensors = _recommender(state, stored)
    return Stored(stored.kind, state, tensors)
