"""A preset's settings, which follow the corpus. cpp/model/preset.cpp chooses them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from zipfvec import _core
from zipfvec.models.settings import Setting, for_core
from zipfvec.training.progress import logger


class Preset:
    def __init__(
        self, name: str, given: Mapping[str, Any], declared: Mapping[str, Setting]
    ) -> None:
        self._name = name
        self._defaults = {name: setting.default for name, setting in declared.items()}
        left = {name: value for name, value in self._defaults.items() if name not in given}
        self.values = left | self._choose(given, None)[0]
        """Of the settings left to the preset. Until a corpus is counted, those for a large text."""

    def adapt(self, settings: Mapping[str, Any], corpus: _core.CorpusShape) -> dict[str, Any]:
        """Choose again, but for the settings that the user has changed since."""
        free = {name for name, value in self.values.items() if settings[name] == value}
        chosen, account = self._choose({k: v for k, v in settings.items() if k not in free}, corpus)
        self.values = {name: self._defaults[name] for name in free} | chosen
        logger.info("preset %s: %s", self._name, account)
        return self.values

    def _choose(
        self, given: Mapping[str, Any], corpus: _core.CorpusShape | None
    ) -> tuple[dict[str, Any], str]:
        standard = for_core(self._defaults | dict(given))
        chosen, account = standard.with_preset(self._name, set(given), corpus)
        return dict(chosen.values().items() - standard.values().items()), account
