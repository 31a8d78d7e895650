"""How ranks share a machine's cores."""

import os

import pytest

from zipfvec.training.cores import Cores

HOST = frozenset(range(64))


@pytest.mark.parametrize(
    ("machine", "threads", "due"),
    [
        ([Cores(HOST, 64)] * 4, 16, None),
        ([Cores(HOST, 64, quota=8)] * 4, 2, None),
        ([Cores(HOST, 64, quota=1.5)] * 4, 1, None),
        ([Cores(frozenset(range(6)), 6)] * 3, 2, None),
        ([Cores(frozenset(range(n, n + 32)), 64) for n in (0, 32)], 32, None),
        ([Cores(frozenset(range(8)), 64, reserved=8)], 8, None),
        ([Cores(frozenset([n]), 2) for n in (0, 1)], 1, None),
        ([Cores(frozenset([n]), 64) for n in (0, 1)], 1, 32),
        ([Cores(frozenset([n]), 64, quota=8) for n in (0, 1)], 1, 4),
    ],
)
def test_a_ranks_share_and_what_it_is_due(machine, threads, due):
    assert machine[0].share(machine) == threads
    complaint = machine[0].complaint(machine)
    assert f"{threads} of the {due} cores" in complaint if due else complaint is None


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_looking_leaves_the_binding_alone():
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(every)})
    try:
        cores = Cores.here()
        assert cores.bound == os.sched_getaffinity(0) == {min(every)}
        assert cores.permitted >= len(every)
    finally:
        os.sched_setaffinity(0, every)
