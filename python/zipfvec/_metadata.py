"""Answers for the packages that ask whether one which zipfvec stands in for is installed."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Iterator
from typing import Any


class StandIn(importlib.metadata.Distribution):
    """A finder for ``sys.meta_path``. One that ``is_listed`` also shows among all packages."""

    def __init__(self, name: str, version: str, is_listed: bool = False) -> None:
        self._text = f"Name: {name}\nVersion: {version}\n"
        self._asked_as = (name, None) if is_listed else (name,)

    def find_spec(self, *arguments: Any) -> None:
        return None

    def find_distributions(self, context: Any) -> Iterator[StandIn]:
        if context.name in self._asked_as:
            yield self

    def read_text(self, filename: str) -> str | None:
        return self._text if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return path
