"""Score preset="best" beside zipfvec's own defaults, on every task, with paired seeds."""

from __future__ import annotations

import argparse

import zipfvec
from tasks import TASKS
from zipfvec.compare import Estimate
from zipfvec.io.figures import table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--kind", choices=("Word2Vec", "FastText"), default="Word2Vec")
    parser.add_argument("--sg", type=int, default=0)
    arguments, rows = parser.parse_args(), []
    for task in arguments.tasks:
        defaults, gains = [], []
        for seed in arguments.seeds:
            job = TASKS[task](seed)
            given = {"sg": arguments.sg, "seed": seed, "workers": 2, "deterministic": True}
            plain, tuned = (
                job.score(
                    getattr(zipfvec, arguments.kind)(job.sentences, preset=preset, **given).wv
                )
                for preset in (None, "best")
            )
            defaults.append(plain)
            gains.append(tuned - plain)
        rows.append([task, f"{Estimate.of(defaults).mean:.1f}", f"{Estimate.of(gains):+}"])
    print(table(["task", "defaults", "preset"], rows))


if __name__ == "__main__":
    main()
