"""Word2vec's tables on their way through the core's trainer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.training import state, tables
from zipfvec.training.model import Run, WordModel
from zipfvec.training.progress import logger
from zipfvec.training.settings import for_core
from zipfvec.vectors import composition
from zipfvec.vectors.declared import SUBWORD_LOCKS
from zipfvec.vectors.deferred import Deferred, Table, source_of, whole
from zipfvec.vectors.weights import Weights

_FREE = np.zeros(0, np.uint8)


def _locked(weights: Weights, name: str) -> Array:
    locks = weights[name]
    if not ((locks == 0) | (locks == 1)).all():
        raise ValueError(f"{name} supports only 0 (frozen) and 1 (free)")
    return locks == 0


def _frozen_words(weights: Weights) -> Array:
    frozen = _locked(weights, "vectors_lockf")
    return np.resize(frozen, len(weights)).astype(np.uint8) if frozen.any() else _FREE


@dataclass(eq=False)
class _Core:
    """What the core has built. A short call leaves it in the cache for the next."""

    origin: tuple[Any, ...]
    method: _core.Method
    subwords: _core.Subwords
    trainer: _core.Trainer | None = None
    locks: list[bytes] | None = None


class WordTraining:
    """One call of ``train``. A callback may replace any table between two epochs."""

    def __init__(self, model: WordModel, run: Run) -> None:
        self._model, self._weights, self._run = model, model.weights, run
        self._values = state.settings_of(model)
        self._settings = for_core(self._values)
        # Building for all words costs less than a text as long as their list.
        self._is_short = run.feed.corpus.totals.tokens < len(self._weights) and run.ranks.size == 1
        self._core, self._is_open = self._built(), False
        self._shapes = tables.shapes_of(self._weights, self._settings, len(self._weights))
        self._named: dict[str, Table] = {}

    def _built(self) -> _Core:
        model, weights = self._model, self._weights
        origin = self._values, model.noise, _core.kernel()
        kept: list[_Core] = weights.cached("trainer", list, weights.counts)
        if self._is_short and kept and kept[0].origin == origin:
            return kept[0]
        seed = self._values["seed"] + self._run.ranks.rank
        settings = for_core(self._values | {"sample": model.sample_rate, "seed": seed})
        tables.complete(weights, self._settings)
        tables.lay_out(weights)
        noise = np.zeros(0)
        if settings.noise_count:
            noise = state.fit_noise(model, weights.counts, weights.keys)
        logger.info("kernel %s, noise rate %s", _core.kernel(), model.noise_rate)
        subwords = weights.ngrams.subwords(weights.keys) if weights.ngrams else _core.Subwords()
        tree = weights["tree"] if self._values["hs"] else tables.NO_TREE
        method = _core.Word2Vec(settings, weights.counts, noise, tree, subwords)
        return _Core(origin, method, subwords)

    def identity(self) -> dict[str, Any]:
        names = SUBWORD_LOCKS if self._weights.ngrams else ()
        locks = {name: _locked(self._weights, name) for name in names}
        return {"frozen words": _frozen_words(self._weights)} | locks

    def _trainer(self) -> _core.Trainer:
        """A frozen word keeps its vector, so its n-grams are frozen with it."""
        core, weights, locks = self._core, self._weights, list(self.identity().values())
        if core.trainer is None or core.locks != [each.tobytes() for each in locks]:
            frozen = {"inputs": locks[0]}
            if weights.ngrams and any(each.any() for each in locks):
                words, own, buckets = locks
                ngrams, rows = core.subwords.rows_of(np.flatnonzero(words)), weights.ngrams.rows()
                ngrams[rows[np.resize(buckets, len(rows)) & (rows >= 0)]] = 1
                inputs = np.resize(own, len(weights)) | np.resize(words, len(weights))
                frozen = {"inputs": inputs, "ngrams": ngrams}
            flags = [frozen.get(name, _FREE) for name in self._shapes]
            core.trainer = _core.Trainer(core.method, flags, self._is_short)
            core.locks = [each.tobytes() for each in locks]
        return core.trainer

    def _load(self, named: dict[str, Table], corpus: _core.Corpus, epoch: _core.Pass) -> None:
        """A table that nothing has read stays in the working rows alone."""
        trainer = self._trainer()
        given: list[Any] = list(self._shapes.values())
        for place, name in [(n, shape.name) for n, shape in enumerate(given) if shape.rows]:
            source = None if self._is_short else source_of(named[name])
            if source is trainer:
                given[place] = None
            elif isinstance(source, _core.TableShape):
                given[place], make = source, partial(trainer.array, place)
                named[name] = Deferred(named[name].shape, make, source=trainer)
            else:
                floats = np.require(whole(named[name]), np.float32)
                given[place] = named[name] = self._weights.writable(floats)
        trainer.load(given, corpus, epoch)

    @contextmanager
    def epoch(self, corpus: _core.Corpus, epoch: _core.Pass) -> Iterator[_core.Trainer]:
        weights, share = self._weights, self._model.add_context
        inputs = composition.inputs(weights)
        tables.complete(weights, self._settings)
        is_composed = bool(share or weights.ngrams)
        frozen = np.flatnonzero(_frozen_words(weights) if is_composed else _FREE)
        earlier = composition.earlier_vectors(weights, frozen)
        if is_composed and "inputs" not in weights and not source_of(inputs):
            inputs = whole(inputs).copy()
        used = (name for name, shape in self._shapes.items() if shape.rows)
        named = {name: inputs if name == "inputs" else weights.table(name) for name in used}
        trainer, self._named = self._trainer(), named
        self._load(named, corpus, epoch)

        def publish() -> None:
            if is_composed:
                composition.recompose(weights, frozen, earlier, named, context_share=share)
            else:
                plain = {"vectors": named["inputs"], "inputs": None, "digests": None}
                weights.put(named | plain, context_share=share)

        try:
            publish()
            self._is_open = not self._is_short
            yield trainer
        finally:
            trainer.store(False)
            publish()
            if self._is_short:
                weights.cached("trainer", lambda: [self._core], weights.counts)
        if epoch.closes_run:
            self.end()

    def end(self) -> None:
        """Take the tables out of the working rows."""
        trainer, weights = self._core.trainer, self._weights
        if trainer is None or not self._is_open:
            return
        self._is_open = False
        trainer.store(True)
        for table in self._named.values():
            if source_of(table) is trainer:
                whole(table)
        if weights.ngrams and not weights.has_diverged:
            self._fit_unseen_words()

    def _fit_unseen_words(self) -> None:
        weights = self._weights
        is_plain = not weights.context_share and self._values["word_weight"] == 1
        if not (is_plain or any(locks.any() for locks in self.identity().values())):
            inputs, ngrams = whole(composition.inputs(weights)), weights["ngrams"]
            outputs = weights.get("syn1neg", inputs[:0])
            self._core.subwords.fit_unseen_words(self._settings, inputs, outputs, ngrams)
            composition.recompose(weights)
