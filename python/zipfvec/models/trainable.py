"""What every model that trains has: settings, history, ``wv``, and one way to be stored."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from zipfvec import _core
from zipfvec._types import Key, PathLike
from zipfvec.corpus import Reading
from zipfvec.io.model_file import Stored, blamed
from zipfvec.models.attributes import ModelVectors
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.training import state
from zipfvec.training.settings import Setting
from zipfvec.vectors import checks
from zipfvec.vectors.access import copies
from zipfvec.vectors.weights import Weights


class Trainable(Saveable):
    SETTINGS: ClassVar[Mapping[str, Setting]]
    HISTORY: ClassVar[Mapping[str, Any]] = state.HISTORY
    _VECTORS: ClassVar[type[KeyedVectors]] = KeyedVectors

    wv = ModelVectors[KeyedVectors]()
    vector_size: int
    window: int
    nce: int
    noise: Any
    epochs: int
    min_count: int
    max_final_vocab: int | None
    alpha: float
    min_alpha: float
    workers: int
    noise_rate: float | None
    losses: list[float]
    train_count: int
    total_train_time: float
    running_training_loss: float
    corpus_count: int
    corpus_total_words: int
    stop_training: bool
    progress: bool | None
    encoding: str | None
    memory_mb: int | None
    scratch: PathLike | None

    @abstractmethod
    def checked(self, **overrides: Any) -> _core.Settings:
        """The settings for the core. One that is out of range raises `ValueError`."""

    @property
    def weights(self) -> Weights:
        """The owner of the keys and tables, which the model shares with ``wv``."""
        return self.wv.weights

    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Drop one word or several. The others keep all that they learned, and training can go on.

        An unknown one raises `KeyError`, and nothing is removed then.
        """
        self.wv.remove_keys(keys)

    def _reading(self) -> Reading:
        options = self.encoding, self.memory_mb, self.scratch, self.wv.lookup.split
        return Reading(self.checked().thread_count, *options)

    @copies
    def __getstate__(self) -> Stored:
        return state.describe(self)

    def _restore(self, stored: Stored) -> None:
        self.wv = stored.state["wv"] if "wv" in stored.state else self._VECTORS.restored(stored)
        state.restore(self, stored)

    def _require_fit(self) -> None:
        if self.weights.size != self.vector_size or len(self.weights.get("positions", ())) % 2:
            raise ValueError("the vectors do not match the settings")
        checks.require_tables(self.weights)

    def _require_storable(self) -> None:
        checks.require_whole(self.weights, self.weights.names())
        with blamed("nothing is saved"):
            self.checked()
