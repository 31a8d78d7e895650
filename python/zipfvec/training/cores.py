"""How the ranks on one machine share its cores."""

from __future__ import annotations

import math
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from zipfvec import _core


def _permitted() -> int:
    """The cores that a thread gets by asking for all: those of its container or job."""
    os.sched_setaffinity(0, range(os.sysconf("SC_NPROCESSORS_CONF")))
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Cores:
    """What one rank sees."""

    bound: frozenset[int]
    """Those that its launcher lets it run on."""
    permitted: int
    """How many it could run on without a binding."""
    quota: float | None = None
    """Its container's, for all the ranks in it."""
    reserved: int | None = None
    """For this rank, by the cluster's scheduler."""

    @classmethod
    def here(cls) -> Cores:
        if not hasattr(os, "sched_getaffinity"):
            return cls(frozenset(range(count := os.cpu_count() or 1)), count)
        with ThreadPoolExecutor(1) as thread:
            permitted = thread.submit(_permitted).result()
        reserved = int(os.environ.get("SLURM_CPUS_PER_TASK") or 0) or None
        return cls(frozenset(os.sched_getaffinity(0)), permitted, _core.cpu_quota(), reserved)

    def share(self, machine: list[Cores]) -> int:
        """The threads that this rank can keep busy. `machine` has all ranks there."""
        users = Counter(core for rank in machine for core in rank.bound)
        return self._within_quota(sum(1 / users[core] for core in self.bound), len(machine))

    def due(self, machine: list[Cores]) -> int:
        """Its share if no rank were bound."""
        cores = self.permitted / len(machine)
        return self._within_quota(min(cores, self.reserved or cores), len(machine))

    def _within_quota(self, cores: float, ranks: int) -> int:
        if self.quota is not None:  # As for one process, a part of a core counts whole.
            cores = min(cores, math.ceil(self.quota) / ranks)
        return max(1, int(cores + 1e-6))

    def complaint(self, machine: list[Cores]) -> str | None:
        has, due = self.share(machine), self.due(machine)
        if has >= due:
            return None
        return (
            f"is bound to {has} of the {due} cores that it could use: launch with "
            f"`mpiexec --bind-to none`, or `srun --cpus-per-task={due}`"
        )
