"""Score zipfvec beside gensim at equal settings, and flag any cell where zipfvec is worse.

A thread count with an `i`, such as 64i, interleaves that many workers step by step on one thread.
A cell that looks worse is run on twice as many seeds.
With --kind FastText, both sides have sub-words.
--short compares many workers and ranks with one worker of zipfvec's, in under 20 minutes.
"""

import argparse
import json
import os
import sys
from functools import lru_cache
from itertools import product
from typing import Any

import short_set
import zipfvec.models
from records import kept, place
from tasks import TASKS, Job
from zipfvec.compare import Estimate
from zipfvec.io.figures import table

THREADS = ("1", "2", "16", "64", "16i", "64i")
MODELS = {"skip-gram": {"sg": 1, "alpha": 0.025}, "cbow": {"sg": 0, "alpha": 0.05}}
OBJECTIVES = {"noise": {}, "tree": {"hs": 1, "negative": 0}}
SEEDS = {"english-20k": 10, "english-200k": 6, "cora": 5, "retail": 5}
"""Three where a run is long."""
SWEPT = {"english-2m": ("2", "64i"), "english-10m": ("2", "64i"), "german": ("2", "16")}
"""The long tasks run at these thread counts alone, unless others are asked for."""


def score(library: Any, kind: str, task: str, seed: int, threads: str, given: Any) -> float:
    def run() -> float:
        job = job_of(task, seed)
        os.environ["ZIPFVEC_INTERLEAVE"] = str(int(threads.endswith("i")))
        settings = job.settings | given | {"seed": seed, "workers": int(threads.rstrip("i"))}
        return job.score(getattr(library.models, kind)(job.sentences, **settings).wv)

    build = "" if library is zipfvec else f"gensim-{library.__version__}"
    return kept(place([kind, task, seed, threads, given], build), run)


@lru_cache(10)
def job_of(task: str, seed: int) -> Job:
    return TASKS[task](seed)


def is_worse(gain: Estimate) -> bool:
    return bool(gain.mean + gain.margin < 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [task for task in TASKS if not task.startswith("german-")]
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=usual)
    parser.add_argument("--kind", choices=("Word2Vec", "FastText"), default="Word2Vec")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--objectives", nargs="+", choices=OBJECTIVES, default=list(OBJECTIVES))
    parser.add_argument("--threads", nargs="*", help=f"Default {' '.join(THREADS)}")
    parser.add_argument("--seeds", type=int, help="In place of each task's own number")
    parser.add_argument("--ours", type=json.loads, default={}, help="zipfvec's arguments, as JSON")
    parser.add_argument("--short", action="store_true", help="Run the short set instead")
    arguments = parser.parse_args()
    if arguments.short:
        return short_set.main()
    import gensim

    kind = arguments.kind
    columns = THREADS if arguments.threads is None else arguments.threads

    def reference(task: str, settings: dict[str, Any], seeds: int) -> list[float]:
        return [score(gensim, kind, task, 1 + n, "2", settings) for n in range(seeds)]

    def gain_of(task: str, settings: dict[str, Any], threads: str, seeds: int) -> Estimate:
        return Estimate.of([
            score(zipfvec, kind, task, seed, threads, settings | arguments.ours) - theirs
            for seed, theirs in enumerate(reference(task, settings, seeds), 1)
        ])  # fmt: skip

    rows, worse = [], 0
    for task, model, objective in product(arguments.tasks, arguments.models, arguments.objectives):
        settings = MODELS[model] | OBJECTIVES[objective] | {"ns_exponent": 0.75}
        seeds = arguments.seeds or SEEDS.get(task, 3)
        row = [task, model, objective, f"{Estimate.of(reference(task, settings, seeds)).mean:.1f}"]
        for threads in columns:
            if arguments.threads is None and threads not in SWEPT.get(task, THREADS):
                row.append("")
                continue
            gain = gain_of(task, settings, threads, seeds)
            if is_worse(gain):  # One cell in forty looks so by chance.
                gain = gain_of(task, settings, threads, 2 * seeds)
            worse += is_worse(gain)
            row.append(f"{gain:+}" + " WORSE" * is_worse(gain))
        print(*row, sep="  ", file=sys.stderr, flush=True)
        rows.append(row)
    print(table(["task", "model", "objective", "gensim", *columns], rows))
    print(f"\nCells worse than gensim beyond their interval: {worse}")
    return int(worse > 0)


if __name__ == "__main__":
    sys.exit(main())
