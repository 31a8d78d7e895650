"""What every model shares: its settings, its history, and its file."""

from __future__ import annotations

import weakref
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from zipfvec import _core, noise
from zipfvec._turns import Turn, changes, reads_whole
from zipfvec._types import Array, Floats, Key, Location, PathLike, Paths
from zipfvec.compat.arguments import whole
from zipfvec.compat.saving import SaveLoad
from zipfvec.corpus import Input, Reading
from zipfvec.io import model_file
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.models.settings import Setting, for_core
from zipfvec.training.epochs import Run
from zipfvec.training.kept import Kept

Model = TypeVar("Model", bound="Trainable")

_HISTORY = (
    "losses",
    "train_count",
    "total_train_time",
    "corpus_count",
    "corpus_total_words",
    "noise_rate",
)


class Trainable(SaveLoad):
    _KIND: ClassVar[str]
    _SETTINGS: ClassVar[Mapping[str, Setting]]
    _STATE: ClassVar[tuple[str, ...]]
    """The stored attributes besides the settings and the history."""

    if TYPE_CHECKING:  # Each setting is an attribute.

        def __getattr__(self, name: str) -> Any: ...

    def __init__(
        self,
        settings: Mapping[str, Any],
        progress: bool | None,
        encoding: str | None,
        memory_mb: int | None,
        scratch: PathLike | None,
    ) -> None:
        for name in settings.keys() - self._SETTINGS.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        for name, setting in self._SETTINGS.items():
            value = settings.get(name, setting.default)
            vars(self)[name] = whole(value) if setting.kind is int else value
        self.noise: Any
        noise.resolve(self.noise)
        self._checked()
        self.wv = self._new_vectors()
        self.noise_rate: float | None = None
        self.progress = progress
        self.encoding, self.memory_mb, self.scratch = encoding, memory_mb, scratch
        self.losses: list[float] = []
        self.train_count = self.corpus_count = self.corpus_total_words = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.stop_training = False
        self._noise_weights: Array | None = None
        self._run: dict[str, Any] | None = None
        self._kept = Kept()

    def _blank_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    def _new_vectors(self) -> KeyedVectors:
        wv = self._blank_vectors()
        wv._owner = weakref.ref(self)
        return wv

    @property
    def _turn(self) -> Turn:
        return self.wv._turn

    def _parts(self) -> tuple[object, ...]:
        return self, *self.wv._parts()

    @abstractmethod
    def _begin_training(self, run: Run) -> _core.Method:
        """What the core needs to train this model's words by its settings."""

    @abstractmethod
    def _epoch(self, method: _core.Method) -> AbstractContextManager[_core.Trainer]:
        """Surrounds an epoch. A callback may have replaced any array since the last."""

    @abstractmethod
    def _weights(self) -> dict[str, Array]:
        """The tensors to store besides those of ``wv``."""

    @abstractmethod
    def _take_weights(self, stored: model_file.Stored) -> None: ...

    def _trained_tables(self) -> list[Array]:
        return [table for table in self._weights().values() if table.dtype.kind == "f"]

    def _reordered(self, order: Array) -> dict[str, Any]:
        """The attributes that change when row ``order[n]`` of ``wv`` becomes row n."""
        raise ValueError(f"the words of a {self._KIND} keep their order: sort a copy of its wv")

    def _other_inputs(self) -> dict[str, Any]:
        """What shapes a run besides the settings, the text, the noise and the weights."""
        return {}

    def _settings(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in self._SETTINGS}
        return settings | {"noise": noise.spec_of(self.noise)}

    @classmethod
    def _earlier_settings(cls) -> dict[str, Any]:
        return {name: setting.earlier for name, setting in cls._SETTINGS.items()}

    def _checked(self, **overrides: Any) -> _core.Settings:
        return for_core(self._settings() | overrides)

    @property
    def _counts(self) -> Array:
        return self.wv.expandos["count"]

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("the model has no words yet: you must first build vocabulary")

    def _input(self, sentences: Any, corpus_file: Paths | None) -> Input:
        workers = self._checked().thread_count
        reading = Reading(workers, self.encoding, self.memory_mb, self.scratch, self.wv.tokenizer)
        return Input(sentences, corpus_file, reading)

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

    def _trainer(
        self,
        method: _core.Method,
        tables: tuple[Floats | None, ...],
        frozen: tuple[Array, ...] = (),
    ) -> _core.Trainer:
        sources = (method, *tables, *frozen)
        return self._kept.get("trainer", sources, lambda: _core.Trainer(method, tables, frozen))

    @reads_whole
    def _write(self, location: Location) -> None:
        weights = self._weights()
        self.wv._require_whole(*weights.values())
        state, tensors = self.wv._stored()
        state |= {name: getattr(self, name) for name in (*_HISTORY, *self._STATE)}
        state |= {"settings": self._settings(), "run": self._run} | self._extras()
        if noise.spec_of(self.noise) is None and self._noise_weights is not None:
            tensors["noise_weights"] = self._noise_weights
        model_file.Stored(self._KIND, state, tensors | weights).save(
            location, self._own_kind()._restore
        )

    @changes
    def _adopt(self, stored: model_file.Stored) -> None:
        """Take a stored model's words, weights and history. ``wv`` stays the same object."""
        wv = KeyedVectors._restore(stored)
        if wv.vector_size != self.vector_size or (len(wv) and wv.expandos["count"].min() < 0):
            raise ValueError("the vectors or counts do not match the settings")
        vars(self.wv).update(
            vars(wv),
            _turn=self._turn,
            _numbering=self.wv._numbering,
            tokenizer=self.wv.tokenizer or wv.tokenizer,
        )
        for name in (*_HISTORY, *self._STATE):
            setattr(self, name, stored.state[name])
        self._noise_weights, self._run = stored.tensors.get("noise_weights"), stored.state["run"]
        self._take_weights(stored)

    @classmethod
    def _restore(cls: type[Model], stored: model_file.Stored) -> Model:
        settings = cls._earlier_settings() | stored.state["settings"]
        spec = settings.pop("noise")
        model = cls(**settings)
        model.noise = spec if noise.spec_of(spec) else None
        model._adopt(stored)
        model._take_extras(stored)
        return model

    @classmethod
    def _own_kind(cls) -> Any:
        """zipfvec's class, where this is a user's subclass of it."""
        return next(kind for kind in cls.__mro__ if "_KIND" in vars(kind))

    @reads_whole
    def __getstate__(self) -> dict[str, Any]:
        # A lambda cannot be pickled, so its weights stand in for it, as in the model file.
        policy = self.noise
        local = "<" in getattr(policy, "__qualname__", "")
        return self.__dict__ | {"noise": None if local else policy}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """What an earlier release's pickle lacks is as in a new model."""
        vars(self).update(vars(self._own_kind()()) | self._earlier_settings() | state)
        self.wv._owner = weakref.ref(self)
