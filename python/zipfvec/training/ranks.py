"""Who trains: this process alone, or the ranks of an MPI job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress
from typing import Any, TypeAlias

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.corpus import Corpus, Input
from zipfvec.corpus.vocabulary import Builder
from zipfvec.vectors.weights import Weights

Report: TypeAlias = Callable[[_core.Tally], None]


class Ranks(Builder):
    """The processes that train: here one. Each method is where several would have to agree."""

    rank, size = 0, 1
    workers: int | None = None
    """Threads for this rank unless the user chooses. None is all usable cores."""

    @property
    def leads(self) -> bool:
        """Whether this process shows progress and writes files."""
        return self.rank == 0

    @contextmanager
    def together(self) -> Iterator[None]:
        """Surrounds work that all ranks must finish."""
        yield

    def encoded(self, source: Input) -> Corpus | None:
        return Corpus.of(source)

    def as_rows(self, source: Input, weights: Weights) -> _core.Corpus:
        """The text, as ids that are the rows of the model's words."""
        encoded = self.encoded(source)
        if encoded is not None and (keys := encoded.keys) != weights.keys:
            counted = compress(weights.keys, weights.counts.tolist())
            if not (encoded.is_whole or set(keys).issuperset(counted)):
                raise ValueError(
                    "the encoded corpus has other words than the model: train on its text"
                )
            source, encoded = Input(encoded, None, source.reading), None
        return encoded.ids if encoded else self.encode(source, weights.rows)

    def gathered(self, value: Any) -> list[Any]:
        """Every rank's value, by rank."""
        return [value]

    def sum(self, values: Array) -> Array:
        """Sum over the ranks, in place."""
        return values

    def leaders(self, values: Array) -> Array:
        """The leader's values, of the same shape as every rank's."""
        return values

    def train(
        self, trainer: _core.Trainer, corpus: _core.Corpus, epoch: _core.Pass, report: Report
    ) -> _core.Tally:
        return trainer.train(corpus, epoch, report)
