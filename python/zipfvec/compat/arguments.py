"""The arguments that only gensim has, and the looser ways in which it takes the others."""

import math
from collections.abc import Callable, Mapping
from functools import wraps
from numbers import Integral, Real
from typing import Any, TypeVar, cast

from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.training.progress import logger
from zipfvec.training.settings import Setting
from zipfvec.zipf import keep_probability, rate_of_sample

Method = TypeVar("Method", bound=Callable[..., Any])

HARMLESS: dict[str, Any] = {
    "batch_words": 10_000,
    "compute_loss": False,
    "hashfxn": hash,
    "max_vocab_size": None,
    "progress_per": 10_000,
    "queue_factor": 2,
    "report_delay": 1.0,
    "word_count": 0,
}
"""Those that cannot change a result, with gensim's defaults."""
_UNSUPPORTED: dict[str, tuple[Any, str]] = {
    "null_word": (0, "there is no padding word"),
    "sorted_vocab": (1, "words are always in order of count"),
    "keep_raw_vocab": (False, "give it to build_vocab"),
}
_HOOKS = (
    "_do_train_epoch", "_do_train_job", "_get_next_alpha", "_get_thread_working_mem",
    "_job_producer", "_learn_vocab", "_scan_vocab", "_train_epoch", "_train_epoch_corpusfile",
    "_worker_loop", "_worker_loop_corpusfile", "create_binary_tree", "make_cum_table",
)  # fmt: skip


def also_named(**own_names: str) -> Callable[[Method], Method]:
    """Lets a method take gensim's names for some of its arguments."""

    def decorate(method: Method) -> Method:
        @wraps(method)
        def renamed(*arguments: Any, **named: Any) -> Any:
            theirs = {own_names[name]: named.pop(name) for name in named.keys() & own_names.keys()}
            return method(*arguments, **named, **theirs)

        return cast(Method, renamed)

    return decorate


def warn_of_lost_settings(settings: Mapping[str, Any], library: str, *more: str) -> None:
    """Those that change what a model predicts or how it trains on, and that the library lacks."""
    usual = {"position_weights": 0, "left_only": 0, "recency": 1, "weight_decay": 0, "nce": 0}
    usual |= dict.fromkeys(more, 1)
    if lost := [f"{name}={settings[name]}" for name in usual if settings[name] != usual[name]]:
        warn(
            f"{library} has no {', '.join(lost)}: the word vectors are the same there, but "
            "predictions and further training differ"
        )


def refuse_unsupported(arguments: dict[str, Any]) -> None:
    """What would change a result is accepted at gensim's default alone."""
    for name, value in arguments.items():
        if name in HARMLESS:
            continue
        if name not in _UNSUPPORTED:
            raise TypeError(f"unexpected keyword argument {name!r}")
        default, reason = _UNSUPPORTED[name]
        if value != default:
            raise ValueError(f"{name}={value!r} is not supported: {reason}")


def refuse_hooks(model: object) -> None:
    for hook in _HOOKS:
        if hasattr(type(model), hook):
            raise TypeError(
                f"{type(model).__name__} overrides {hook}, a hook in gensim's training that "
                "zipfvec never calls: use callbacks, trim_rule or noise"
            )


def whole(value: Any) -> Any:
    """A float such as 1e3 as an int. Anything else is left for its own check."""
    is_float = isinstance(value, Real) and not isinstance(value, Integral)
    return int(value) if is_float and float(value).is_integer() else value


def least_count(value: Any) -> Any:
    """A count reaches 2.5 when it reaches 3."""
    return math.ceil(value) if isinstance(value, Real) and math.isfinite(value) else value


def gensims_own(model: object, own: type, given: dict[str, Any], trains: bool) -> dict[str, Any]:
    """Check a constructor's call, and return the attributes that only gensim has.

    ``own`` is zipfvec's class, where the model is of a user's subclass.
    """
    refuse_hooks(model)
    refuse_unsupported({n: given[n] for n in given.keys() & _UNSUPPORTED} | given["gensims"])
    if given["callbacks"] and not trains:
        logger.warning("callbacks are not kept by the model: give them to train()")
    for name in ("build_vocab", "scan_vocab", "prepare_vocab", "train") * trains:
        if getattr(type(model), name) is not getattr(own, name):
            warn(
                f"the constructor does not call {type(model).__name__}.{name}: give it no "
                "corpus, and call the steps yourself"
            )
    names = given.keys() & HARMLESS.keys() - {"hashfxn"}
    return {name: given[name] for name in names if given[name] != HARMLESS[name]}


def settings_in(given: Mapping[str, Any], declared: Mapping[str, Setting]) -> dict[str, Any]:
    """A constructor's arguments as settings, with the looser values that gensim takes."""
    settings = {n: whole(given[n]) if s.kind is int else given[n] for n, s in declared.items()}
    if given.get("ns_exponent") is not None:
        if settings["noise"] != "sub-l2":
            raise ValueError("give noise or ns_exponent, not both")
        settings["noise"] = f"power:{given['ns_exponent']}"
    if settings.get("sample", 0) is None:
        settings["sample"] = 0
    return settings | {"min_count": least_count(settings["min_count"])}


def exponent_of(noise: object) -> float | None:
    name, _, exponent = str(noise).partition(":")
    return float(exponent) if name == "power" else None


def vocabulary_report(counts: Array, distinct: int, sample: float) -> dict[str, int]:
    """What ``prepare_vocab`` returns, having kept words with these counts of ``distinct``."""
    counts = counts[counts > 0]
    kept = keep_probability(counts, rate_of_sample(sample, counts)) if len(counts) else counts
    return {
        "drop_unique": distinct - len(counts),
        "retain_total": int(counts.sum()),
        "downsample_unique": int((kept < 1).sum()),
        "downsample_total": int(kept @ counts),
        "num_retained_words": len(counts),
    }
