"""Who trains: this process alone, or the ranks of an MPI job."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.corpus import Corpus, Input
from zipfvec.corpus.vocabulary import Builder

Report: TypeAlias = Callable[[_core.Tally], None]


class Team(Builder):
    """One process. Each method is where several would have to agree."""

    rank, size = 0, 1
    workers: int | None = None
    """Threads for this member unless the user chooses. None is all usable cores."""

    @property
    def leads(self) -> bool:
        """Whether this process shows progress and writes files."""
        return self.rank == 0

    @contextmanager
    def together(self) -> Iterator[None]:
        """Surrounds work that all members must finish."""
        yield

    def encoded(self, source: Input) -> Corpus | None:
        return Corpus.of(source)

    def gathered(self, value: Any) -> list[Any]:
        """Every member's value, by rank."""
        return [value]

    def leaders(self, values: Array) -> Array:
        """The leader's values, of the same shape as every member's."""
        return values

    def train(
        self, trainer: _core.Trainer, corpus: _core.Corpus, epoch: _core.Pass, report: Report
    ) -> _core.Tally:
        return trainer.train(corpus, epoch, report)
