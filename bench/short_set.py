"""Every model and preset, on 2 and 64 interleaved workers and on 4 ranks, against one worker.

Each run is a process of its own, which this file starts with the run's description.
"""

import json
import logging
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import mean
from typing import Any

import zipfvec
from tasks import TASKS
from zipfvec.io.figures import table

TOLERANCE = 1.5
WAYS = ("1", "2i", "64i", "4 ranks")
CELLS: list[tuple[str, str, dict[str, Any]]] = [
    ("english-2m", "FastText", {"preset": "best"}),
    ("german", "FastText", {"sample": 1e-4}),
    ("german", "Word2Vec", {}),
    ("english-2m", "Word2Vec", {"preset": "best"}),
    ("english-2m", "Word2Vec", {"position_weights": 1}),
    ("english-2m", "FastText", {"sg": 1, "epochs": 3}),
    ("blogcatalog", "Word2Vec", {"sg": 1}),
    ("cora", "Word2Vec", {"sg": 1, "hs": 1, "negative": 0}),
    ("retail", "Word2Vec", {}),
    ("retail", "FastText", {"sg": 1}),
]


def run_here(task: str, kind: str, settings: dict[str, Any], way: str, seed: int) -> None:
    job, settings = TASKS[task](seed), settings | {"seed": seed, "workers": 1}
    sentences, rank = job.sentences, 0
    if way.endswith("ranks"):
        from mpi4py.MPI import COMM_WORLD

        rank, settings["comm"] = COMM_WORLD.rank, COMM_WORLD
        sentences = sentences[rank :: COMM_WORLD.size]
    else:
        settings["workers"] = int(way.rstrip("i"))
    logging.basicConfig(level=logging.INFO)
    model = getattr(zipfvec, kind)(sentences, **job.settings | settings)
    if rank == 0:
        print(job.score(model.wv), flush=True)
    done = settings["comm"].Ibarrier() if "comm" in settings else None
    while done and not done.Test():  # MPI's own wait would spin, and slow rank 0's scoring.
        time.sleep(0.2)


def score(cell: tuple[str, str, dict[str, Any]], way: str, seed: int) -> tuple[float, str]:
    """With the number of threads that were at work."""
    launcher = ["mpiexec", "-n", way.split()[0]] if way.endswith("ranks") else []
    command = [*launcher, sys.executable, __file__, json.dumps([*cell, way, seed])]
    environment = os.environ | {"ZIPFVEC_INTERLEAVE": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(done.stderr)
    return float(done.stdout), re.findall(r"(\d+) threads at work", done.stderr)[-1]


def row_of(cell: tuple[str, str, dict[str, Any]]) -> list[str]:
    """What looks like a loss is run on two more seeds."""
    runs = {way: [score(cell, way, 1)] for way in WAYS}

    def gain(way: str) -> float:
        return mean(own[0] - alone[0] for own, alone in zip(runs[way], runs["1"], strict=False))

    if doubtful := [way for way in WAYS if gain(way) < -TOLERANCE]:
        for way in ("1", *doubtful):
            runs[way] += [score(cell, way, seed) for seed in (2, 3)]
    gains = [f"{gain(way):+.1f}" + " LOSS" * (gain(way) < -TOLERANCE) for way in WAYS[1:]]
    row = [*cell[:2], json.dumps(cell[2]), f"{runs['1'][0][0]:.1f}", *gains, runs["64i"][0][1]]
    print(*row, sep="  ", file=sys.stderr, flush=True)
    return row


def main() -> int:
    with ThreadPoolExecutor(2) as pool:
        rows = list(pool.map(row_of, CELLS))
    print(table(["task", "model", "settings", *WAYS, "at work, of 64"], rows))
    return int(any("LOSS" in cell for row in rows for cell in row))


if __name__ == "__main__":
    run_here(*json.loads(sys.argv[1]))
