"""Arguments that need more than a range check: presets, and gensim's that zipfvec lacks."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from zipfvec import _core

Function = TypeVar("Function", bound=Callable[..., None])

_UNSUPPORTED: dict[str, tuple[Any, str]] = {
    "max_vocab_size": (None, "counting is exact within memory_mb; max_final_vocab caps the result"),
    "hashfxn": (hash, "seed alone decides the initial vectors"),
    "null_word": (0, "there is no padding word"),
    "sorted_vocab": (1, "words are always in order of count"),
    "batch_words": (10_000, "work is split by itself"),
    "keep_raw_vocab": (False, "Corpus.read(min_count=1) gives every count"),
    "progress_per": (10_000, "counting does not report progress"),
    "word_count": (0, "start_alpha sets where the rate starts"),
    "queue_factor": (2, "there is no job queue"),
    "report_delay": (1.0, "progress is a bar, and a log line for each epoch"),
}


def refuse_unsupported(arguments: dict[str, Any]) -> None:
    """gensim's remaining arguments are accepted at gensim's defaults alone."""
    for name, value in arguments.items():
        if name not in _UNSUPPORTED:
            raise TypeError(f"unexpected keyword argument {name!r}")
        default, reason = _UNSUPPORTED[name]
        if value != default:
            raise ValueError(f"{name}={value!r} is not supported: {reason}")


def takes_preset(constructor: Function) -> Function:
    """Fill in the settings of ``preset=`` wherever the call does not give its own."""

    @functools.wraps(constructor)
    def wrapper(*args: Any, **kwargs: Any) -> None:
        if kwargs.get("preset") is not None:
            values = _core.preset(kwargs["preset"])
            values["sg"] = 1 - values.pop("cbow")
            kwargs = values | kwargs
        constructor(*args, **kwargs)

    return cast(Function, wrapper)
