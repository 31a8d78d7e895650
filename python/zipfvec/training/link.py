"""MPI's collective calls, which wait without taking a core from the threads that train."""

import time
from typing import Any

import numpy as np

from zipfvec._extras import optional
from zipfvec._types import Array

_CALLS_BETWEEN_NAPS = 64
"""One call may move only a few kilobytes, as where processes cannot read each other's memory."""


def _wait(request: Any) -> None:
    """MPI moves data only while it is called, so the naps stay short beside the wait so far."""
    start = time.monotonic()
    while not any(request.Test() for _ in range(_CALLS_BETWEEN_NAPS)):
        time.sleep(min((time.monotonic() - start) / 32, 0.002))


class Link:
    def __init__(self, comm: Any) -> None:
        self._comm, self._in_place = comm, optional("mpi4py.MPI").IN_PLACE
        self.rank: int = comm.rank
        self.size: int = comm.size
        self.bytes = 0
        """Of the sums, of the messages scattered, and of all ranks' messages gathered."""
        self._buffers: dict[str, Array] = {}

    def _buffer(self, name: str, size: int) -> Array:
        """Kept, since fresh pages cost more than the copy into them."""
        if name not in self._buffers or len(self._buffers[name]) < size:
            self._buffers[name] = np.empty(size + size // 4, np.uint32)
        return self._buffers[name][:size]

    def sum(self, values: Array) -> Array:
        _wait(self._comm.Iallreduce(self._in_place, values))
        self.bytes += values.nbytes
        return values

    def scatter(self, message: Array, sizes: Array) -> Array:
        """Give each rank its part of the message. Returns the parts for this one, by rank."""
        incoming = np.empty_like(sizes)
        _wait(self._comm.Ialltoall(sizes, incoming))
        received = self._buffer("scatter", int(incoming.sum()))
        _wait(self._comm.Ialltoallv([message, sizes.tolist()], [received, incoming.tolist()]))
        self.bytes += message.nbytes
        return received

    def gather(self, message: Array, figures: Array) -> tuple[Array, Array]:
        """Every rank's message, by rank, and the sums of their figures."""
        own, everyone = np.append(figures, len(message)), np.empty((self.size, len(figures) + 1))
        _wait(self._comm.Iallgather(own, everyone))
        sizes = everyone[:, -1].astype(int)
        received = self._buffer("gather", int(sizes.sum()))
        _wait(self._comm.Iallgatherv(message, [received, sizes.tolist()]))
        self.bytes += received.nbytes
        return received, everyone[:, :-1].sum(axis=0)
