"""A preset's settings, which follow the corpus. cpp/model/preset.cpp chooses them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from zipfvec import _core
from zipfvec.training.progress import logger
from zipfvec.training.settings import Setting, for_core
from zipfvec.training.state import settings_of

Number = TypeVar("Number", int, float)


class Unchosen:
    """Marks a default, which a preset may replace. The same value from the user stays."""


def unless_preset(default: Number) -> Number:
    return type("Default", (type(default), Unchosen), {})(default)


@dataclass
class Preset:
    name: str
    values: dict[str, Any]
    """Of the settings left to the preset. Until a corpus is counted, those for a large text."""

    @classmethod
    def of(
        cls,
        name: str,
        given: Mapping[str, Any],
        declared: Mapping[str, Setting],
        corpus: _core.CorpusShape | None = None,
    ) -> Preset:
        left = {n: setting.default for n, setting in declared.items() if n not in given}
        standard = for_core(left | dict(given))
        chosen, account = standard.with_preset(name, set(given), corpus)
        if corpus is not None:
            logger.info("preset %s: %s", name, account)
        left |= {"alpha": chosen.first_rate} if "alpha" in left else {}
        return cls(name, left | dict(chosen.values().items() - standard.values().items()))


def adapt_preset(model: Any, corpus: _core.CorpusShape | None) -> None:
    """Choose again, but for the settings that the user has changed since."""
    if preset := vars(model).get("_preset"):
        settings = settings_of(model)
        free = {name for name, value in preset.values.items() if settings[name] == value}
        given = {name: value for name, value in settings.items() if name not in free}
        preset = Preset.of(preset.name, given, model.SETTINGS, corpus)
        vars(model).update(preset.values, _preset=preset)
