"""The arguments that only gensim has."""

from __future__ import annotations

from typing import Any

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


def translated(arguments: dict[str, Any]) -> dict[str, Any]:
    """A constructor's arguments, with gensim's own checked and turned into settings."""
    refuse_unsupported({name: arguments[name] for name in arguments.keys() & _UNSUPPORTED.keys()})
    dropped = {*_UNSUPPORTED, "compute_loss", "ns_exponent"}
    settings = {name: value for name, value in arguments.items() if name not in dropped}
    if arguments.get("ns_exponent") is not None:
        if settings.get("noise", "sub-l2") != "sub-l2":
            raise ValueError("give noise or ns_exponent, not both")
        settings["noise"] = f"power:{arguments['ns_exponent']}"
    return settings
