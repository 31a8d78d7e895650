"""Training on the ranks of an MPI communicator. docs/scale.md describes the scheme."""

import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import optional
from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.corpus import Corpus, Input, add_file, vocabulary
from zipfvec.io.paths import plain_path
from zipfvec.training.cores import Cores
from zipfvec.training.link import Link
from zipfvec.training.ranks import Ranks, Report
from zipfvec.training.rounds import Rounds

_LONG_EPOCH = 32_000_000
"""Words. A shorter epoch has no training to spare, so its ranks wait for each other's changes."""
_FEWEST_WORDS_IN_ROUND = 512


def default_rounds(words: int, ranks: int, epoch: int = 0) -> int:
    """Ranks lose least by drifting apart if they are two, or once the vectors have taken shape."""
    if words >= _LONG_EPOCH:
        return 48 if ranks == 2 else 376
    return max(1, min(256 if epoch < 2 else 48, words // (_FEWEST_WORDS_IN_ROUND * ranks)))


class _GlobalCounter:
    """Exact counts over all ranks. Each rank sums some hash groups, so none holds every word."""

    def __init__(self, comm: Any, raw: _core.RawCorpus) -> None:
        self._comm, self._raw = comm, raw

    def count(self, min_count: int, /) -> _core.Vocabulary:
        size, top, kept = self._comm.size, 0, list[bytes]()
        for first in range(0, _core.GROUPS, 8 * size):
            parts = [b""] * size
            for group in range(first, min(first + 8 * size, _core.GROUPS)):
                parts[group % size] += self._raw.count_group(group).packed(1)
            sums = _core.WordCounts(self._comm.alltoall(parts))
            top = max(top, int(sums.counts().max(initial=0)))
            kept.append(sums.packed(min_count))
        shares = self._comm.allgather((b"".join(kept), top, self._raw.line_ends))
        words = _core.WordCounts([share for share, _, _ in shares]).ranked(min_count)
        words.top_count = max(top for _, top, _ in shares)
        words.line_ends = sum(line_ends for _, _, line_ends in shares)
        return words


def _free(mpi: Any, *communicators: Any) -> None:
    """MPI has room for about a thousand."""
    if not mpi.Is_finalized():
        for communicator in communicators:
            communicator.Free()


class MpiTeam(Ranks):
    """The ranks of an MPI job. Pass it as ``comm``, to choose the rounds.

    Every rank holds the whole model. Ranks split ``corpus_file`` among themselves, and
    ``sentences`` are each rank's own share.

    Parameters
    ----------
    comm
        An MPI communicator.
    rounds
        How often in an epoch the ranks exchange rows. Fewer is faster, and more is better.
    """

    def __init__(self, comm: Any, rounds: int | None = None) -> None:
        if rounds is not None and rounds < 1:
            raise ValueError(f"the rounds must be 1 or more, not {rounds}")
        self.rounds = rounds
        self._mpi = optional("mpi4py.MPI")
        self.comm, self._failures = comm.Dup(), comm.Dup()
        weakref.finalize(self, _free, self._mpi, self.comm, self._failures).atexit = False
        self.rank, self.size = comm.rank, comm.size
        self._link = Link(self.comm)
        self.workers = self._share_cores()

    @property
    def bytes_exchanged(self) -> int:
        """The size of the buffers that this rank has given to MPI during training."""
        return self._link.bytes

    def _share_cores(self) -> int:
        node, cores = self.comm.Split_type(self._mpi.COMM_TYPE_SHARED), Cores.here()
        machine = node.allgather(cores)
        node.Free()
        complaints = enumerate(self.comm.allgather(cores.complaint(machine)))
        first = next((f"rank {rank} {text}" for rank, text in complaints if text), None)
        if first and self.leads:
            warn(first)
        return cores.share(machine)

    @contextmanager
    def together(self) -> Iterator[None]:
        """An error that all ranks meet is raised. Any other would hang the rest, so it aborts."""
        try:
            yield
        except BaseException as error:
            everyone, deadline = self._failures.Ibarrier(), time.monotonic() + 2
            while not everyone.Test():
                if time.monotonic() > deadline:
                    message = f"zipfvec: rank {self.rank} failed, which ends the job: {error!r}"
                    print(message, file=sys.stderr, flush=True)
                    time.sleep(0.2)  # The launcher drops output that it has not yet passed on.
                    self.comm.Abort(1)
                time.sleep(0.01)
            raise

    def encoded(self, source: Input) -> Corpus | None:
        if Corpus.of(source) is not None:
            raise ValueError("an encoded corpus cannot be shared out between ranks: give its text")
        return None

    def read(self, source: Input) -> _core.RawCorpus:
        if source.files is None or source.reading.tokenizer:
            return source.read(self.rank, self.size)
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
        return self._link.sum(values)

    def any(self, flag: bool) -> bool:
        return bool(self.sum(np.array([flag], np.int32))[0])

    def gathered(self, value: Any) -> list[Any]:
        return self.comm.allgather(value)

    def leaders(self, values: Array) -> Array:
        return self.sum(values * self.leads)

    def totals(self, corpus: _core.Corpus) -> _core.CorpusTotals:
        own = corpus.totals
        return _core.CorpusTotals(*self.sum(np.array([own.tokens, own.words, own.sentences])))

    def train(
        self, trainer: _core.Trainer, corpus: _core.Corpus, epoch: _core.Pass, report: Report
    ) -> _core.Tally:
        words = self.totals(corpus).words
        count = self.rounds or default_rounds(words, self.size, epoch.number)
        share, overlaps = words / self.size, words >= _LONG_EPOCH
        return Rounds(self._link, trainer, corpus, epoch, report, count, share, overlaps).train()


def ranks_of(comm: object, rounds: int | None = None) -> Ranks:
    if comm is None or isinstance(comm, Ranks):
        return comm or Ranks()
    return MpiTeam(comm, rounds)
