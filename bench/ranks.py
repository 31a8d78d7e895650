"""Train under mpiexec, and report time, bytes exchanged and analogy score.

mpiexec -n 4 python bench/ranks.py CORPUS --sg 1 --combiner damped
"""

from __future__ import annotations

import argparse
import time
from typing import Any

import numpy as np
from mpi4py.MPI import COMM_WORLD

from zipfvec import DivergenceError, Word2Vec, datasets, evaluation
from zipfvec.io.tables import to_json
from zipfvec.training.mpi import MpiTeam


class Sum(MpiTeam):
    def combine(self, changes: Any, workers: Any, effort: float) -> tuple[Any, float]:
        return self.sum(changes), 0


class Mean(MpiTeam):
    def combine(self, changes: Any, workers: Any, effort: float) -> tuple[Any, float]:
        return self.sum(changes) / workers[:, None], 0


class AdaSum(MpiTeam):
    """Each change loses half its part along the other, pair by pair. Needs 2^n ranks."""

    def combine(self, changes: Any, workers: Any, effort: float) -> tuple[Any, float]:
        parts = np.zeros((self.comm.size, *changes.shape), np.float32)
        parts[self.rank] = changes
        self.sum(parts)
        while len(parts) > 1:
            a, b = parts[::2], parts[1::2]
            overlap = (a * b).sum(axis=-1, keepdims=True)
            a, b = (
                x * (1 - overlap / (2 * (x * x).sum(axis=-1, keepdims=True) + 1e-30))
                for x in (a, b)
            )
            parts = a + b
        return parts[0], 0


COMBINERS = {"damped": MpiTeam, "sum": Sum, "mean": Mean, "adasum": AdaSum}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--sg", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--combiner", choices=COMBINERS, default="damped")
    parser.add_argument("--rounds", type=int, help="In place of the default number in an epoch")
    arguments = parser.parse_args()
    team = (
        COMBINERS[arguments.combiner](COMM_WORLD, arguments.rounds) if COMM_WORLD.size > 1 else None
    )
    figures: dict[str, Any] = {"ranks": COMM_WORLD.size} | vars(arguments)
    start = time.perf_counter()
    try:
        model = Word2Vec(
            corpus_file=arguments.corpus, sg=arguments.sg, epochs=arguments.epochs, negative=10,
            sample=1e-4, min_count=10, noise="power:0.75", workers=1, comm=team,
        )  # fmt: skip
    except DivergenceError:
        figures["diverged"] = True
    else:
        figures |= {
            "seconds": time.perf_counter() - start,
            "mb_exchanged": team.bytes_exchanged / 1e6 if team else 0,
        }
        if COMM_WORLD.rank == 0:
            figures["analogy"] = (
                100 * evaluation.analogy(model.wv, datasets.fetch("google")).accuracy
            )
    if COMM_WORLD.rank == 0:
        print(to_json(figures), flush=True)
    done = COMM_WORLD.Ibarrier()
    while not done.Test():  # MPI's own wait would spin, and slow rank 0's scoring.
        time.sleep(0.1)


if __name__ == "__main__":
    main()
