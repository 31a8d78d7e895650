"""What the core builds for a model, kept from call to call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Built = TypeVar("Built")


def _is_same(old: Any, new: Any) -> bool:
    return old is new or not (
        isinstance(old, np.ndarray) or isinstance(new, np.ndarray) or old != new
    )


class Kept:
    """Each part lives as long as what it was built from. An array counts by its identity."""

    def __init__(self) -> None:
        self._parts: dict[str, tuple[tuple[Any, ...], Any]] = {}
        self._watched: dict[str, object] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Kept, ()

    def get(self, name: str, sources: tuple[Any, ...], build: Callable[[], Built]) -> Built:
        part = self._parts.get(name)
        if part is None or not all(map(_is_same, part[0], sources)):
            self._parts.pop(name, None)  # Freed before its successor is made.
            part = self._parts[name] = sources, build()
        return part[1]

    def watch(self, name: str, contents: object) -> None:
        """Drop a part if ``contents`` differ from those last shown for it."""
        if self._watched.get(name) != contents:
            self._parts.pop(name, None)
        self._watched[name] = contents
