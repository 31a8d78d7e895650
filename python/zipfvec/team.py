"""Who trains: this process alone, or the ranks of `zipfvec.distributed`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.corpus import Corpus, Input
from zipfvec.vocabulary import Countable


class Team:
    """One process. Each method is where several would have to agree."""

    rank = 0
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

    def read(self, source: Input) -> _core.RawCorpus:
        return source.read()

    def encoded(self, source: Input) -> Corpus | None:
        return source.encoded()

    def counter(self, raw: _core.RawCorpus) -> Countable:
        return raw

    def any(self, flag: bool) -> bool:
        return flag

    def totals(self, corpus: _core.Corpus) -> tuple[int, int, int]:
        """The tokens, words and sentences of the whole corpus."""
        return corpus.totals.tokens, corpus.totals.words, corpus.totals.sentences

    def train_pass(
        self,
        plan: _core.Plan,
        corpus: _core.Corpus,
        matrices: tuple[Floats, Floats | None, Floats | None],
        frozen: Array,
        schedule: tuple[int, float, float],
        report: Callable[[_core.Tally], None],
    ) -> _core.Tally:
        """One epoch. ``schedule`` is its number, its first rate and its last rate."""
        return _core.train_pass(plan, corpus, *matrices, frozen, _core.Pass(*schedule), report)


def team_of(comm: object, rounds: int | None = None) -> Team:
    if comm is None or isinstance(comm, Team):
        return comm or Team()
    from zipfvec.distributed import MpiTeam

    return MpiTeam(comm, rounds)
