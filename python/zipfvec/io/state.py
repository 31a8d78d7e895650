"""A model's state as JSON, with tags for the values that JSON would change."""

import datetime
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

_READERS: dict[str, Callable[[Any], Any]] = {
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$bytes": bytes.fromhex,
    "$array": lambda parts: np.array(parts[2], parts[0]).reshape(parts[1]),
    "$datetime": datetime.datetime.fromisoformat,
    "$date": datetime.date.fromisoformat,
    "$path": Path,
}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        if all(isinstance(key, str) and key not in _READERS for key in value):
            return {key: _plain(item) for key, item in value.items()}
        return {"$dict": _plain(list(map(list, value.items())))}
    for kind in (tuple, set, frozenset):
        if isinstance(value, kind):
            return {f"${kind.__name__}": _plain(list(value))}
    if isinstance(value, datetime.date):
        return {"$datetime" if isinstance(value, datetime.datetime) else "$date": value.isoformat()}
    if isinstance(value, (bytes, Path)):
        return {"$bytes": value.hex()} if isinstance(value, bytes) else {"$path": str(value)}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufUO":
        return {"$array": [value.dtype.str, list(value.shape), _plain(value.tolist())]}
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be stored in a model file")


def encode(state: Any) -> str:
    return json.dumps(_plain(state))


def _untagged(mapping: dict[str, Any]) -> Any:
    tag = next(iter(mapping), None)
    return _READERS[tag](mapping[tag]) if tag in _READERS else mapping


def decode(text: str | bytes, has_tags: bool) -> Any:
    return json.loads(text, object_hook=_untagged if has_tags else None)
