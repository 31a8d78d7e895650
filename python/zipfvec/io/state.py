"""A model's state as JSON, with tags for the values that JSON would change."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import numpy as np

_READERS: dict[str, Callable[[Any], Any]] = {
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$bytes": bytes.fromhex,
    "$array": lambda parts: np.array(parts[2], parts[0]).reshape(parts[1]),
}


class Encoded:
    def __init__(self, state: Any) -> None:
        self.has_tags = False
        self.text = json.dumps(self._plain(state))

    def _tagged(self, tag: str, contents: Any) -> dict[str, Any]:
        self.has_tags = True
        return {f"${tag}": self._plain(contents)}

    def _plain(self, value: Any) -> Any:
        if value is None or isinstance(value, (str, int, float)):
            return value
        if isinstance(value, list):
            return list(map(self._plain, value))
        if isinstance(value, dict):
            if all(isinstance(key, str) and key not in _READERS for key in value):
                return {key: self._plain(item) for key, item in value.items()}
            return self._tagged("dict", list(map(list, value.items())))
        for kind in (tuple, set, frozenset):
            if isinstance(value, kind):
                return self._tagged(kind.__name__, list(value))
        if isinstance(value, bytes):
            return self._tagged("bytes", value.hex())
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufUO":
            return self._tagged("array", [value.dtype.str, list(value.shape), value.tolist()])
        if isinstance(value, np.generic) and value.dtype.kind in "biuf":
            return value.item()
        raise TypeError(f"a {type(value).__name__} cannot be stored in a model file")


def _untagged(mapping: dict[str, Any]) -> Any:
    tag = next(iter(mapping), None)
    return _READERS[tag](mapping[tag]) if tag in _READERS else mapping


def decode(text: str | bytes, has_tags: bool) -> Any:
    return json.loads(text, object_hook=_untagged if has_tags else None)
