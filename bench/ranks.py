"""Train under mpiexec, and report time, bytes exchanged and score.

mpiexec -n 4 python bench/ranks.py CORPUS --sg 1
"""

import argparse
import json
import time
from typing import Any

from mpi4py.MPI import COMM_WORLD

from tasks import TASKS, google
from workloads import PAPER
from zipfvec import DivergenceError, Word2Vec
from zipfvec.distributed import MpiTeam


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    """A task's sentences are dealt out to the ranks. A file has the paper's settings."""
    rank, ranks, seed = COMM_WORLD.rank, COMM_WORLD.size, arguments.seed
    if arguments.corpus in TASKS:
        job = TASKS[arguments.corpus](seed)
        given, score = job.settings | {"sentences": job.sentences[rank::ranks]}, job.score
    else:
        given = PAPER.settings | {"corpus_file": arguments.corpus, "noise": "power:0.75"}
        score = google
    team = MpiTeam(COMM_WORLD, arguments.rounds) if ranks > 1 else None
    COMM_WORLD.Barrier()
    start = time.perf_counter()
    try:
        model = Word2Vec(**given, sg=arguments.sg, seed=seed, workers=1, comm=team)
    except DivergenceError:
        return {"diverged": True}
    return {
        "seconds": round(time.perf_counter() - start, 2),
        "mb_exchanged": round(team.bytes_exchanged / 1e6) if team else 0,
        "loss": round(model.losses[-1], 4),
        "score": round(score(model.wv), 2) if rank == 0 else None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help=f"A file, or one of {', '.join(TASKS)}")
    parser.add_argument("--sg", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, help="In place of the default number in an epoch")
    arguments = parser.parse_args()
    figures = {"ranks": COMM_WORLD.size} | vars(arguments) | run(arguments)
    if COMM_WORLD.rank == 0:
        print(json.dumps(figures), flush=True)
    done = COMM_WORLD.Ibarrier()
    while not done.Test():  # MPI's own wait would spin, and slow rank 0's scoring.
        time.sleep(0.1)


if __name__ == "__main__":
    main()
