"""What every model shares: the loop over epochs, callbacks, checkpoints and the model file."""

from __future__ import annotations

import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np

from zipfvec import _core, noise, storage
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.corpus import Corpus, Input, Reading
from zipfvec.files import require_writable
from zipfvec.keyedvectors import KeyedVectors
from zipfvec.progress import Progress, logger, mean_loss
from zipfvec.team import Team

Model = TypeVar("Model", bound="Trainable")
Report = Callable[[_core.Tally], None]
EpochTrainer = Callable[[int, float, float, Report], _core.Tally]
"""Trains one epoch, given its number in the model's life, and its first and last rate."""

_HISTORY = ("losses", "train_count", "total_train_time", "corpus_count", "corpus_total_words")


def as_matrix(array: Array, rows: int | None = None) -> Floats:
    """``array`` in the layout that training needs, with zero rows added up to ``rows``."""
    rows = len(array) if rows is None else rows
    if _core.is_matrix(array) and len(array) == rows:
        return array
    matrix = _core.new_matrix(rows, array.shape[1])
    matrix[: len(array)] = array
    return matrix


@dataclass
class Run:
    """One call of ``train``."""

    corpus: _core.Corpus
    epochs: int
    first_rate: float
    last_rate: float
    callbacks: Iterable[Any]
    checkpoint: PathLike | None
    team: Team


class Trainable(ABC):
    _KIND: ClassVar[str]
    _SETTINGS: ClassVar[tuple[str, ...]]
    """The constructor's arguments that are kept as attributes, and stored."""
    _STATE: ClassVar[tuple[str, ...]]
    """Other stored attributes."""
    _FREE_ON_RESUME = ("workers", "comment")

    encoding: str | None
    memory_mb: int | None
    scratch: PathLike | None

    def __init__(self, vector_size: int, policy: noise.NoisePolicy, progress: bool | None) -> None:
        self.wv = KeyedVectors(vector_size)
        self.noise: Any = policy
        self.noise_rate: float | None = None
        self.progress = progress
        self.losses: list[float] = []
        self.train_count = self.corpus_count = self.corpus_total_words = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.stop_training = False
        self._noise_weights: Array | None = None
        self._run: dict[str, Any] | None = None

    @abstractmethod
    def _options(self, **overrides: Any) -> _core.Options:
        """The settings, checked."""

    @abstractmethod
    def _epoch_trainer(self, run: Run) -> EpochTrainer: ...

    @abstractmethod
    def _weights(self) -> dict[str, Array]:
        """The tensors to store besides those of ``wv``."""

    @abstractmethod
    def _take_weights(self, stored: storage.Stored) -> None: ...

    def _after_epoch(self) -> None:
        """Runs before the callbacks and the checkpoint."""
        self.wv.norms = None

    @property
    def _counts(self) -> Array:
        return self.wv.expandos["count"]

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("the model has no words yet: you must first build vocabulary")

    def _input(self, sentences: Sentences | Corpus | None, corpus_file: Paths | None) -> Input:
        workers = self._options().thread_count
        return Input(
            sentences, corpus_file, Reading(workers, self.encoding, self.memory_mb, self.scratch)
        )

    def _fit_noise(self, counts: Array, keys: Sequence[Key]) -> Array:
        if self.noise is not None:
            fitted = noise.distribution(self.noise, counts, keys)
            self._noise_weights, self.noise_rate = fitted.weights, fitted.rate
        if self._noise_weights is None or len(self._noise_weights) != len(counts):
            raise ValueError(
                "this model's noise came from a function or a file, which was not stored: set "
                "model.noise again"
            )
        return self._noise_weights

    def _train(self, run: Run) -> tuple[int, int]:
        """Returns the words trained and the tokens read."""
        tokens, words, _ = run.team.totals(run.corpus)
        if run.checkpoint is not None and run.team.leads:
            require_writable(run.checkpoint)
        self.stop_training = False
        first_epoch = self._begin(run)
        train_epoch = self._epoch_trainer(run)
        callbacks = list(run.callbacks)
        rates = np.linspace(run.first_rate, run.last_rate, run.epochs + 1).tolist()
        trained = read = 0
        self.running_training_loss = 0.0
        self._call(callbacks, "on_train_begin")
        shown = self.progress if run.team.leads else False
        with closing(Progress(words, first_epoch, run.epochs, shown)) as progress:
            for epoch in range(first_epoch, run.epochs):
                if run.team.any(self.stop_training):
                    break
                self._call(callbacks, "on_epoch_begin")
                start = time.perf_counter()
                tally = train_epoch(
                    len(self.losses), rates[epoch], rates[epoch + 1], progress.update
                )
                self.total_train_time += time.perf_counter() - start
                self.losses.append(mean_loss(tally))
                self.running_training_loss += tally.loss
                trained, read = trained + tally.kept_words, read + tokens
                progress.end_epoch(tally)
                self._after_epoch()
                if run.checkpoint is not None and run.team.leads:
                    self.save(run.checkpoint)
                self._call(callbacks, "on_epoch_end")
        self.train_count += 1
        self._call(callbacks, "on_train_end")
        return trained, read

    def _call(self, callbacks: list[Any], hook: str) -> None:
        for callback in callbacks:
            getattr(callback, hook, lambda model: None)(self)

    def _begin(self, run: Run) -> int:
        """Take up the run's checkpoint if there is one, and return the epochs already done."""
        self._run = None
        if run.checkpoint is None:
            return 0
        packed = storage.key_tensors(self.wv.index_to_key)["keys.bytes"]
        settings = self._settings()
        identity = {
            name: value for name, value in settings.items() if name not in self._FREE_ON_RESUME
        }
        identity |= {
            "epochs": run.epochs,
            "rates": [run.first_rate, run.last_rate],
            "corpus": list(run.team.totals(run.corpus)),
            "vocabulary": zlib.crc32(self._counts.tobytes(), zlib.crc32(packed.tobytes())),
            "earlier_epochs": len(self.losses),
        }
        self._run = identity
        if not run.team.any(Path(run.checkpoint).exists()):
            return 0
        with storage.opened(run.checkpoint, [self._KIND]) as stored:
            saved = stored.state["run"] or {}
            differing = [name for name, value in identity.items() if saved.get(name, ()) != value]
            if not differing:
                self._adopt(stored)
        if differing:
            raise ValueError(
                f"{run.checkpoint} is the checkpoint of another run, with other {differing[0]}: "
                "remove it, or name another file"
            )
        done = len(self.losses) - identity["earlier_epochs"]
        logger.info("resuming from %s after epoch %d", run.checkpoint, done)
        return done

    def _settings(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in self._SETTINGS}
        return settings | {"noise": noise.spec_of(self.noise)}

    def save(self, fname: PathLike) -> None:
        """Write the settings, counts, weights and training state as one file, atomically."""
        for weights in (self.wv.vectors, *self._weights().values()):
            if not np.isfinite(weights.sum(dtype=float)):
                raise _core.DivergenceError("the model has diverged, so it is not saved")
        state, tensors = self.wv._stored()
        state |= {name: getattr(self, name) for name in (*_HISTORY, *self._STATE, "noise_rate")}
        state |= {"settings": self._settings(), "run": self._run}
        if noise.spec_of(self.noise) is None and self._noise_weights is not None:
            tensors["noise_weights"] = self._noise_weights
        storage.save(fname, self._KIND, state, tensors | self._weights())

    def _adopt(self, stored: storage.Stored) -> None:
        self.wv = KeyedVectors._restore(stored)
        if self.wv.vector_size != stored.state["settings"]["vector_size"] or (
            len(self.wv) and self._counts.min() < 0
        ):
            raise ValueError("the vectors or counts do not match the settings")
        for name in (*_HISTORY, *self._STATE, "noise_rate"):
            setattr(self, name, stored.state[name])
        self._noise_weights = stored.tensors.get("noise_weights")
        self._take_weights(stored)

    @classmethod
    def load(cls: type[Model], fname: PathLike, mmap: Literal["r", "c"] | None = None) -> Model:
        """Open a saved model. With ``mmap="r"`` its weights stay in the file until it trains."""
        with storage.opened(fname, [cls._KIND], mmap) as stored:
            settings = {name: stored.state["settings"][name] for name in cls._SETTINGS}
            model = cls(**settings)
            spec = stored.state["settings"]["noise"]
            model.noise = spec if noise.spec_of(spec) else None
            model._adopt(stored)
            return model

    def __getstate__(self) -> dict[str, Any]:
        # A lambda cannot be pickled, so its weights stand in for it, as in the model file.
        policy = self.noise
        local = "<" in getattr(policy, "__qualname__", "")
        return self.__dict__ | {"noise": None if local else policy, "_pending": None}
