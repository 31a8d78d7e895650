"""Training on the ranks of an MPI communicator. docs/scale.md describes the scheme."""

from __future__ import annotations

import os
import sys
import time
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import optional
from zipfvec._types import Array, Floats, Key
from zipfvec.corpus import Corpus, Input, add_file, vocabulary
from zipfvec.io.paths import plain_path
from zipfvec.training.team import Report, Team

_CHUNK_WORDS = 16_384
"""What a thread trains at a time. A round with less for each would leave threads idle."""
_FEWEST_ROUNDS, _MOST_ROUNDS = 48, 384
_STEPS = 8
"""Parts of a round. A new model exchanges after one, then two, and so on."""
_TIERS = ((0, 1), (8192, 2), (32_768, 4), (131_072, 16))
"""From which row on, and every how many rounds, rows are exchanged. Busy rows come first."""
_ROWS_AT_ONCE = 1 << 15


class _GlobalCounter:
    """Exact counts over all ranks. Each rank sums some hash groups, so none holds every word."""

    def __init__(self, comm: Any, raw: _core.RawCorpus) -> None:
        self._comm, self._raw = comm, raw

    def count(self, min_count: int, /) -> _core.Vocabulary:
        size, top = self._comm.size, 0
        kept: dict[Key, int] = {}
        for first in range(0, _core.GROUPS, 8 * size):
            parts: list[dict[Key, int]] = [{} for _ in range(size)]
            for group in range(first, min(first + 8 * size, _core.GROUPS)):
                found = self._raw.count_group(group)
                parts[group % size].update(zip(found.keys(), found.counts().tolist(), strict=True))
            sums: Counter[Key] = Counter()
            for part in self._comm.alltoall(parts):
                sums.update(part)
            top = max(top, max(sums.values(), default=0))
            kept |= {key: count for key, count in sums.items() if count >= min_count}
        shares = self._comm.allgather((kept, top, self._raw.line_ends))
        kept = {key: count for share, _, _ in shares for key, count in share.items()}
        words = _core.Vocabulary(kept, np.array(list(kept.values()))).ranked(min_count)
        words.top_count = max(top for _, top, _ in shares)
        words.line_ends = sum(line_ends for _, _, line_ends in shares)
        return words


def _free(mpi: Any, *communicators: Any) -> None:
    """MPI has room for about a thousand."""
    if not mpi.Is_finalized():
        for communicator in communicators:
            communicator.Free()


class MpiTeam(Team):
    """Every rank holds the whole model, and trains it on its own share of the corpus.

    Ranks split ``corpus_file`` among themselves. ``sentences`` are each rank's own share.
    ``rounds`` is how often in an epoch they exchange rows: fewer is faster, and more is better.
    """

    def __init__(self, comm: Any, rounds: int | None = None) -> None:
        if rounds is not None and rounds < 1:
            raise ValueError(f"the rounds must be 1 or more, not {rounds}")
        self.rounds = rounds
        self._mpi = optional("mpi4py.MPI")
        self.comm, self._failures = comm.Dup(), comm.Dup()
        weakref.finalize(self, _free, self._mpi, self.comm, self._failures).atexit = False
        self.rank, self.size = comm.rank, comm.size
        self.bytes_exchanged = 0
        """The size of the buffers that this rank has given to MPI during training."""
        node = comm.Split_type(self._mpi.COMM_TYPE_SHARED)
        cores = _core.Settings().thread_count
        self.workers = max(1, min(cores, (os.cpu_count() or cores) // node.size))
        node.Free()

    @contextmanager
    def together(self) -> Iterator[None]:
        """An error that all ranks meet is raised. Any other would hang the rest, so it aborts."""
        try:
            yield
        except BaseException as error:
            everyone, deadline = self._failures.Ibarrier(), time.monotonic() + 2
            while not everyone.Test():
                if time.monotonic() > deadline:
                    print(
                        f"zipfvec: rank {self.rank} failed, which ends the job: {error!r}",
                        file=sys.stderr,
                        flush=True,
                    )
                    time.sleep(0.2)  # The launcher drops output that it has not yet passed on.
                    self.comm.Abort(1)
                time.sleep(0.01)
            raise

    def encoded(self, source: Input) -> Corpus | None:
        if Corpus.of(source) is not None:
            raise ValueError("an encoded corpus cannot be shared out between ranks: give its text")
        return None

    def read(self, source: Input) -> _core.RawCorpus:
        if source.files is None:
            return source.read()
        raw = source.reading.start()
        reader = _core.TextReader(raw)
        plain = [None if source.encoding else plain_path(path) for path in source.files]
        splittable = [path for path in plain if path is not None]
        sizes = [path.stat().st_size for path in splittable]
        if len(set(self.comm.allgather((len(source.files), sum(sizes))))) > 1:
            raise ValueError("the ranks see different files: give each the same corpus_file")
        first, last = (sum(sizes) * rank // self.comm.size for rank in (self.rank, self.rank + 1))
        for path, size in zip(splittable, sizes, strict=True):
            if first <= 0 and size <= last:
                reader.add_file(path)
            elif max(first, 0) < min(last, size):
                reader.add_range(path, max(first, 0), min(last, size))
            first, last = first - size, last - size
        whole = [file for file, path in zip(source.files, plain, strict=True) if path is None]
        for path in whole[self.rank :: self.comm.size]:
            add_file(reader, path, source.encoding)
        reader.flush()
        return raw

    def counter(self, raw: _core.RawCorpus) -> vocabulary.Counter:
        return _GlobalCounter(self.comm, raw).count

    def sum(self, values: Array) -> Array:
        """Sum over the ranks, in place. Yields while it waits, in case ranks share cores."""
        request = self.comm.Iallreduce(self._mpi.IN_PLACE, values)
        while not request.Test():
            os.sched_yield()
        self.bytes_exchanged += values.nbytes
        return values

    def any(self, flag: bool) -> bool:
        return bool(self.sum(np.array([flag], np.int32))[0])

    def gathered(self, value: Any) -> list[Any]:
        return self.comm.allgather(value)

    def leaders(self, values: Array) -> Array:
        return self.sum(values * self.leads)

    def totals(self, corpus: _core.Corpus) -> _core.CorpusTotals:
        own = corpus.totals
        return _core.CorpusTotals(*self.sum(np.array([own.tokens, own.words, own.sentences])))

    def combine(self, changes: Floats, workers: Array, effort: float) -> tuple[Floats, float]:
        """The ranks' summed changes, and the effort by which the core damps them."""
        return self.sum(changes), effort

    def _default_rounds(self, words: int, threads: int) -> int:
        """Two ranks lose little by drifting apart. More exchange after a chunk for each thread."""
        if self.comm.size <= 2:
            return _FEWEST_ROUNDS
        chunks = words // (_CHUNK_WORDS * int(self.sum(np.array([threads]))[0]))
        return max(_FEWEST_ROUNDS, min(chunks, _MOST_ROUNDS))

    def _exchange(
        self, replica: _core.Replica, layers: list[int], rows: range, effort: float
    ) -> None:
        for layer in layers:
            for first in rows[::_ROWS_AT_ONCE]:
                workers = self.sum(
                    replica.changed(layer, first, min(first + _ROWS_AT_ONCE, rows.stop))
                )
                changed = np.flatnonzero(workers)
                ids, workers = changed + first, workers[changed]
                sums, damping = self.combine(replica.pack(layer, ids), workers, effort)
                replica.apply(layer, ids, sums, workers, damping)

    def train(
        self, trainer: _core.Trainer, corpus: _core.Corpus, epoch: _core.Pass, report: Report
    ) -> _core.Tally:
        number, words = epoch.number, self.totals(corpus).words
        steps = _STEPS * (self.rounds or self._default_rounds(words, trainer.thread_count))
        marks = [0]
        while marks[-1] < steps:
            marks.append(
                min(steps, marks[-1] + (min(_STEPS, len(marks)) if number == 0 else _STEPS))
            )
        layers = [layer for layer, rows in enumerate(trainer.table_rows) if rows]
        size = max(trainer.table_rows)
        tiers = [
            range(first, min(last, size))
            for first, last in pairwise([*(row for row, _ in _TIERS), size])
        ]
        replica = _core.Replica(trainer)
        efforts, total = np.zeros(len(tiers)), np.zeros(4)
        for turn, (begin, end) in enumerate(pairwise(marks), 1):
            tally = trainer.train(corpus, epoch.part(begin, end, steps), lambda _: None)
            efforts += epoch.rate_at(begin / steps) * words * (end - begin) / steps / self.comm.size
            for tier, (rows, (_, every)) in enumerate(zip(tiers, _TIERS, strict=True)):
                if turn % every == 0 or end == steps:
                    self._exchange(replica, layers, rows, efforts[tier])
                    efforts[tier] = 0
            total += self.sum(
                np.array([tally.words, tally.kept_words, tally.examples, tally.loss], float)
            )
            tally = _core.Tally(int(total[0]), int(total[1]), int(total[2]), total[3])
            report(tally)
        return tally


def team_of(comm: object, rounds: int | None = None) -> Team:
    if comm is None or isinstance(comm, Team):
        return comm or Team()
    return MpiTeam(comm, rounds)
