"""Each model's settings. Those that the core knows are declared in cpp/model/settings.h."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from zipfvec import _core


@dataclass(frozen=True)
class Setting:
    """A constructor's argument that is kept as an attribute, stored, and offered as an option."""

    name: str
    kind: type
    default: Any
    help: str
    is_switch: bool = False
    automatic: str = ""
    """What a default of None stands for."""
    earlier: Any = None
    """What files from before this setting were trained with."""


def _by_name(*settings: Setting) -> dict[str, Setting]:
    return {setting.name: setting for setting in settings}


_CORE = _by_name(*(Setting(**declared) for declared in _core.declared_settings()))
_NOISE = replace(
    _CORE["noise"],
    help="sub-l2, sub-l1, sub-mandelbrot, sub-search, sub-l2*MULTIPLE, sub:RATE, power:EXPONENT, "
    "unigram, uniform or file:PATH",
)
_WIDEST_WINDOW = 1_000_000
"""Far more than the words that are trained on at once."""
_MOST_WORDS = Setting("max_final_vocab", int, None, "Keep at most this many words", automatic="all")

SUBWORDS = {name: _CORE[name] for name in ("min_n", "max_n", "bucket", "word_weight")}

WORD2VEC = _by_name(
    *(setting for setting in _CORE.values() if setting.name not in ("cbow", *SUBWORDS)),
    _NOISE,
    Setting("sg", int, 0, "1 for skip-gram, 0 for CBOW", is_switch=True),
    _MOST_WORDS,
    Setting("comment", str, None, "A note to keep in the model file", automatic="none"),
)
FASTTEXT = WORD2VEC | SUBWORDS
NNLM = _by_name(
    *(_CORE[name] for name in ("vector_size", "min_count", "epochs", "seed")),
    replace(_CORE["window"], default=4, help="The previous words that a prediction sees"),
    replace(_CORE["nce"], default=None, help="Noise words", automatic="64 with the objective nce"),
    replace(_CORE["alpha"], default=0.01),
    replace(_CORE["min_alpha"], default=0.0),
    replace(_CORE["workers"], automatic="the usable cores, up to 4"),
    _NOISE,
    _MOST_WORDS,
    Setting("objective", str, "nce", "The output layer: softmax, hs or nce"),
    Setting("hidden_size", int, 200, "Units in the tanh layer"),
    Setting("direct", int, 0, "1 connects words to outputs too", is_switch=True),
    Setting("weight_decay", float, 1e-6, "The penalty on squared weights"),
    Setting("batch_size", int, 64, "Examples in one step"),
)


def for_core(values: Mapping[str, Any]) -> _core.Settings:
    """The settings that the core knows, checked. The noise reaches it as weights."""
    if values.get("sg", 0) not in (0, 1):
        raise ValueError(f"sg must be 0 or 1, not {values['sg']!r}")
    if values.get("max_final_vocab") is not None and values["max_final_vocab"] < 2:
        raise ValueError(f"max_final_vocab must be 2 or more, not {values['max_final_vocab']}")
    if isinstance(window := values.get("window"), Integral):  # Programs ask for whole sentences.
        values = {**values, "window": min(int(window), _WIDEST_WINDOW)}
    return _core.Settings(**{**values, "cbow": 1 - int(values.get("sg", 0)), "noise": ""})
