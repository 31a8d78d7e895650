"""gensim's own classes, also once ``patch_gensim`` stands in front of them."""

import importlib
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

in_gensim = ContextVar("in_gensim", default=False)
replaced_classes: dict[str, type] = {}


def unpatched(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        token = in_gensim.set(True)
        try:
            return function(*arguments, **options)
        finally:
            in_gensim.reset(token)

    return call


@unpatched
def gensims_own(module: str, name: str) -> Any:
    found = getattr(importlib.import_module(module), name)
    if not found.__module__.startswith("gensim"):
        raise ImportError("this needs gensim itself, which is not installed")
    return found
