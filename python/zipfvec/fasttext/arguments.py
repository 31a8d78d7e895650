"""fastText's arguments for training."""

import numbers
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

from zipfvec import _core
from zipfvec.io.fasttext_file import LABEL_PREFIX, Header


class _Named(IntEnum):
    """It prints by its name, as fastText's do."""

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __format__(self, layout: str) -> str:
        return format(str(self), layout)


class loss_name(_Named):
    hs, ns, softmax, ova = 1, 2, 3, 4


class model_name(_Named):
    cbow, skipgram, supervised = 1, 2, 3


_OTHER_SPELLINGS = {
    "min_count": "minCount",
    "word_ngrams": "wordNgrams",
    "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label",
    "pretrained_vectors": "pretrainedVectors",
}
_AUTOTUNE = "ValidationFile", "Metric", "Predictions", "Duration", "ModelSize"
_RANGES = {
    "dim": (1, 65_536),
    "minn": (0, 255),
    "maxn": (0, 255),
    "neg": (0, 10_000),
    "wordNgrams": (0, _core.MOST_PHRASE_WORDS),
    "bucket": (0, 2_000_000_000),
    "thread": (0, 4096),
    "verbose": (-(2**31), 2**31 - 1),
    "seed": (-(2**31), 2**31 - 1),
}


@dataclass
class Arguments:
    """In the order in which they may be given by place. The defaults are those for word vectors."""

    input: Any = ""
    model: Any = "skipgram"
    lr: float = 0.05
    dim: int = 100
    ws: int = 5
    epoch: int = 5
    minCount: int = 5
    minCountLabel: int = 0
    minn: int = 3
    maxn: int = 6
    neg: int = 5
    wordNgrams: int = 1
    loss: Any = "ns"
    bucket: int = 2_000_000
    thread: int = 0
    """0 is the usable cores."""
    lrUpdateRate: int = 100
    t: float = 1e-4
    label: str = LABEL_PREFIX
    verbose: int = 2
    pretrainedVectors: Any = ""
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            kind = {int: numbers.Integral, float: numbers.Real, str: str}.get(field.type, object)  # type: ignore[arg-type]
            if not isinstance(value, kind):
                raise TypeError(f"{name} must be of type {field.type.__name__}, not {value!r:.40}")  # type: ignore[union-attr]
        for name, names in ("loss", loss_name), ("model", model_name):
            if not isinstance(value := getattr(self, name), names):
                if value not in names.__members__:
                    choices = ", ".join(names.__members__)
                    raise ValueError(
                        f"Unrecognized {name} name {value!r:.40}: choose from {choices}"
                    )
                setattr(self, name, names[value])

    @classmethod
    def of_file(cls, header: Header, label: str) -> "Arguments":
        """The file does not have the others."""
        kinds = {"loss": loss_name(header.loss), "model": model_name(header.model)}
        return cls(**header._asdict() | kinds, label=label)

    def require_ranges(self) -> None:
        for field in fields(self):
            least, most = _RANGES.get(field.name, (0, 2**31 - 1))
            value = getattr(self, field.name)
            if field.type in (int, float) and not least <= value <= most:
                raise ValueError(f"{field.name} must be from {least} to {most:,}, not {value}")

    @property
    def header(self) -> Header:
        return Header(*(getattr(self, name) for name in Header._fields))

    @property
    def progress(self) -> bool | None:
        return None if self.verbose > 1 else False


def arguments_of(given: tuple[Any, ...], named: dict[str, Any], is_supervised: bool) -> Arguments:
    names = [field.name for field in fields(Arguments)]
    defaults: dict[str, Any] = {}
    if is_supervised:
        names.remove("model")
        names += [f"autotune{name}" for name in _AUTOTUNE]
        defaults = {"model": "supervised", "loss": "softmax", "lr": 0.1, "minCount": 1}
        defaults |= {"minn": 0, "maxn": 0}
    if len(given) > len(names):
        raise TypeError(f"there are {len(names)} arguments, but {len(given)} were given")
    values = dict(zip(names, given, strict=False))
    for spelling, value in named.items():
        if (name := _OTHER_SPELLINGS.get(spelling, spelling)) not in names:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if name in values:
            raise TypeError(f"multiple values for argument {name!r}")
        values[name] = value
    if values.get("autotuneValidationFile"):
        raise NotImplementedError(
            "there is no autotuning here: zipfvec.Classifier('train.txt') tunes itself, "
            "and its compressed(megabytes=) sets the size"
        )
    if not values.get("input"):
        raise ValueError("name the file to train on, as input=")
    found = Arguments(**defaults | {k: v for k, v in values.items() if "autotune" not in k})
    found.require_ranges()
    if found.wordNgrams <= 1 and found.maxn == 0:
        found.bucket = 0
    elif found.model == model_name.supervised and not found.bucket:
        raise ValueError("wordNgrams and maxn need buckets: raise bucket from 0")
    return found
