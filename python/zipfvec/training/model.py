"""What training needs to know of a model, and of one call of ``train``."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from numpy.typing import ArrayLike

from zipfvec._types import Floats, Key
from zipfvec.corpus.feed import Feed
from zipfvec.training.ranks import Ranks
from zipfvec.training.settings import Setting
from zipfvec.vectors.weights import Weights


class Model(Protocol):
    """Each of its SETTINGS is an attribute too."""

    KIND: ClassVar[str]
    SETTINGS: ClassVar[Mapping[str, Setting]]
    HISTORY: ClassVar[Mapping[str, Any]]
    """The other attributes that are stored, as a new model has them."""
    alpha: float
    min_alpha: float
    noise: Any
    noise_rate: float | None
    losses: list[float]
    train_count: int
    corpus_total_words: int
    total_train_time: float
    running_training_loss: float
    stop_training: bool
    progress: bool | None

    @property
    def weights(self) -> Weights: ...
    def save(self, fname: Any) -> None: ...
    @classmethod
    def restored(cls, stored: Any) -> Any: ...
    def add_lifecycle_event(self, event_name: str, log_level: int, **event: Any) -> None: ...


class WordModel(Model, Protocol):
    window: int
    sg: int
    nce: int
    cbow_mean: int
    left_only: int
    recency: float
    add_context: float

    @property
    def wv(self) -> Any: ...
    @property
    def sample_rate(self) -> float: ...
    def input_vectors(self, rows: Iterable[int]) -> Floats: ...
    def input_vectors_of(self, keys: Iterable[Key]) -> Floats: ...
    def offset_weights(self, offsets: ArrayLike) -> Floats: ...


@dataclass
class Run:
    feed: Feed
    epochs: int
    first_rate: float
    last_rate: float
    callbacks: list[Any]
    checkpoint: Any
    ranks: Ranks
