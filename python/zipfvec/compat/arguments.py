"""The arguments that only gensim has, and the looser ways in which it takes the others."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from typing import Any, TypeVar, cast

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
CONSTRUCTOR_ORDER = """alpha window min_count max_vocab_size sample seed workers min_alpha sg hs
    negative ns_exponent cbow_mean hashfxn epochs null_word trim_rule sorted_vocab batch_words
    compute_loss callbacks comment max_final_vocab shrink_windows"""

FASTTEXT_ORDER = """sg hs vector_size alpha window min_count max_vocab_size word_ngrams sample seed
    workers min_alpha negative ns_exponent cbow_mean hashfxn epochs null_word min_n max_n
    sorted_vocab bucket trim_rule batch_words callbacks max_final_vocab shrink_windows"""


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


def by_position(order: str) -> Callable[[Method], Method]:
    """Take further positional arguments as the keywords in ``order``, as gensim does."""

    def decorate(method: Method) -> Method:
        own, names = len(inspect.getfullargspec(method).args), order.split()

        @wraps(method)
        def call(*arguments: Any, **options: Any) -> Any:
            further = dict(zip(names, arguments[own:], strict=False))
            return method(*arguments[:own], *arguments[own + len(names) :], **further, **options)

        return cast(Method, call)

    return decorate


def translated(arguments: dict[str, Any]) -> dict[str, Any]:
    """A constructor's arguments, with gensim's own checked and turned into settings."""
    refuse_unsupported({name: arguments[name] for name in arguments.keys() & _UNSUPPORTED.keys()})
    dropped = {*HARMLESS, *_UNSUPPORTED, "ns_exponent"}
    settings = {name: value for name, value in arguments.items() if name not in dropped}
    if arguments.get("ns_exponent") is not None:
        if settings.get("noise", "sub-l2") != "sub-l2":
            raise ValueError("give noise or ns_exponent, not both")
        settings["noise"] = f"power:{arguments['ns_exponent']}"
    if "sample" in settings and settings["sample"] is None:
        settings["sample"] = 0
    if "min_count" in settings:
        settings["min_count"] = least_count(settings["min_count"])
    return settings
