"""How a Recommender chooses its settings and weights, scores itself, and trains."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zipfvec._errors import NothingToTrainError
from zipfvec._types import Array, Key
from zipfvec.corpus import Corpus
from zipfvec.evaluation.rates import Rate
from zipfvec.io.bars import progress_bar
from zipfvec.models.word2vec import Word2Vec
from zipfvec.recommending import items, tuning
from zipfvec.recommending.log import Log, Split, ids_of
from zipfvec.recommending.scoring import NEVER, RIVALS, Blend
from zipfvec.training.progress import logger

_LARGE_LOG = 2_000_000
"""Events. From here on, one trial is all that is worth its time."""
_DECAYS = (0.04, 0.01, 0.1, 0.0025)
"""The first two are tried, and then the one beyond the better. The first is the favourite."""


def _settings_for(log: Log, given: dict[str, Any]) -> dict[str, Any]:
    events, is_large = log.corpus.tokens, log.corpus.tokens > _LARGE_LOG
    chosen = {
        "vector_size": 128 if len(log.corpus.vocabulary) < 500_000 else 64,
        "negative": 10 if is_large else 32,
        "epochs": int(np.clip(4_000_000 // events, 2 if events > 10 * _LARGE_LOG else 5, 20)),
        "window": 8,
        "left_only": int(log.ordered),
        "recency": 0.7 if log.ordered and not given.get("sg") else 1.0,
        "weight_decay": _DECAYS[1 if is_large else 0],
        "alpha": 0.05 if given.get("sg") else 0.2,
        "shrink_windows": 0,
        "sample": 0,
        "min_count": 1,
    }
    return chosen | ({} if "ns_exponent" in given else {"noise": "power:0.5"}) | given


class _Trial(NamedTuple):
    gains: Array
    decay: float
    model: Word2Vec
    blend: Blend


@dataclass
class _Ticks:
    """A callback that moves one bar through several runs."""

    bar: Any

    def on_epoch_end(self, model: Any) -> None:
        self.bar.update()


class ShopTraining:
    """``model``, ``blend``, ``rivals``, ``held_out`` and ``next_visit`` are its results."""

    def __init__(
        self, log: Log, tags: Mapping[Key, Any], repeats: bool | None, given: dict[str, Any]
    ) -> None:
        self._tags, self._settings = tags, _settings_for(log, given)
        self._may_repeat = log.has_repeats if repeats is None else repeats
        self._fits_repeats = self._may_repeat and log.has_repeats
        rate = log.repeat_rate if self._fits_repeats else 1 if self._may_repeat else None
        self.blend = self._prior = tuning.prior(rate)
        self.rivals: dict[str, Blend] = {n: own | {"again": NEVER} for n, own in RIVALS.items()}
        self.held_out, self.next_visit = dict[str, Rate](), dict[str, Rate]()
        tunes = "weight_decay" not in given and log.corpus.tokens <= _LARGE_LOG
        epochs, shown = (4 if tunes else 2) * self._settings["epochs"], given.get("progress")
        with progress_bar(
            epochs, " epochs", shown, unit_scale=False, desc="Tuning and training"
        ) as self._bar:
            with suppress(NothingToTrainError):
                if (split := log.split()).to_fit:
                    self._tune(split, tunes)
            logger.info("training on all sessions")
            self.model = self._trained(log.corpus)
            self._bar.update(epochs - self._bar.n)
        self.model.progress = shown

    def _trained(self, corpus: Corpus, is_trial: bool = False, **changed: Any) -> Word2Vec:
        callbacks = [*self._settings.get("callbacks", ()), _Ticks(self._bar)]
        options: Any = self._settings | changed | {"progress": False, "callbacks": callbacks}
        model = Word2Vec(corpus, **options)
        rows = np.array([*(model.weights.rows.get(key, -2) for key in corpus.keys), -1], np.int32)
        ids = rows[ids_of(corpus)]
        ids = ids[ids > -2]
        if is_trial:
            items.count_near(model.weights, ids, np.zeros(0, bool), model.workers)
        else:
            items.take(model.weights, ids, model.workers)
        items.add(model.weights, self._tags)
        return model

    def _tune(self, split: Split, tunes: bool) -> None:
        def asked(model: Word2Vec, sessions: list[list[Key]]) -> tuning.Questions:
            return tuning.Questions.of(sessions, model.weights, model.workers)

        def trial(decay: float) -> _Trial:
            model = self._trained(split.rest, is_trial=True, weight_decay=decay)
            questions = asked(model, split.to_fit)
            # A fit looks among the last one's candidates. The prior's would handicap a trial.
            for _ in range(2 if self.blend is self._prior else 1):
                self.blend = blend = questions.fitted(self.blend, self._prior, self._fits_repeats)
            return _Trial(asked(model, split.to_choose).gains(blend), decay, model, blend)

        best = trial(self._settings["weight_decay"])
        if tunes:
            second = trial(_DECAYS[1])
            third = trial(_DECAYS[3 if tuning.is_clearly_better(second.gains, best.gains) else 2])
            other = max(second, third, key=lambda each: each.gains.sum())
            best = other if tuning.is_clearly_better(other.gains, best.gains) else best
        _, self._settings["weight_decay"], model, blend = best
        both = asked(model, split.to_fit + split.to_choose)
        self.blend = both.fitted(blend, self._prior, self._fits_repeats)
        self.rivals = asked(model, split.to_choose).rivals(self._may_repeat)
        blends = {"recommender": self.blend} | self.rivals
        for rates, sessions in (
            (self.held_out, split.to_report),
            (self.next_visit, split.next_visits),
        ):
            questions = asked(model, sessions)
            rates |= {name: questions.hit_rate(each) for name, each in blends.items() if sessions}
        logger.info("held-out hit rates: %s", self.held_out)
