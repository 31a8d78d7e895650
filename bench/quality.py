"""Score zipfvec beside gensim at equal settings, and flag any cell where zipfvec is worse.

A thread count with an `i`, such as 64i, interleaves that many workers step by step on one thread.
A cell that looks worse is run on twice as many seeds.
With --kind FastText, both sides have sub-words.
Scores are kept in the work folder: gensim's for good, and zipfvec's for this build.
--short compares many workers and ranks with one worker of zipfvec's, in under 20 minutes.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import sys
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import short_set
import zipfvec
from tasks import TASKS, Job
from zipfvec.compare import Estimate
from zipfvec.io.figures import table
from zipfvec.io.outputs import write_text

THREADS = ("1", "2", "16", "64", "16i", "64i")
MODELS = {"skip-gram": {"sg": 1, "alpha": 0.025}, "cbow": {"sg": 0, "alpha": 0.05}}
OBJECTIVES = {"noise": {}, "tree": {"hs": 1, "negative": 0}}
SEEDS = {"english-20k": 10, "english-200k": 6, "cora": 5, "retail": 5}
"""Three where a run is long."""
SWEPT = {"english-2m": ("2", "64i"), "english-10m": ("2", "64i"), "german": ("2", "16")}
"""The long tasks run at these thread counts alone, unless others are asked for."""


class Scores:
    def __init__(self, path: Path, kind: str) -> None:
        self._path, self._kind = path, kind
        self._known = json.loads(path.read_text()) if path.exists() else {}

    def get(
        self, library: Any, task: str, seed: int, threads: str, settings: dict[str, Any]
    ) -> float:
        key = json.dumps([task, seed, threads, settings], sort_keys=True)
        if key not in self._known:
            job = job_of(task, seed)
            os.environ["ZIPFVEC_INTERLEAVE"] = str(int(threads.endswith("i")))
            settings = job.settings | settings | {"seed": seed, "workers": int(threads.rstrip("i"))}
            self._known[key] = job.score(getattr(library, self._kind)(job.sentences, **settings).wv)
            write_text(self._path, json.dumps(self._known, indent=0))
        return self._known[key]


@lru_cache(10)
def job_of(task: str, seed: int) -> Job:
    return TASKS[task](seed)


def is_worse(gain: Estimate) -> bool:
    return bool(gain.mean + gain.margin < 0)


def build_digest() -> str:
    digest = hashlib.sha256()
    for file in sorted(Path(zipfvec.__file__).parent.rglob("*")):
        if file.suffix in (".py", ".so"):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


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
    parser.add_argument("--work", type=Path, default=Path("results/quality"))
    parser.add_argument("--short", action="store_true", help="Run the short set instead")
    arguments = parser.parse_args()
    if arguments.short:
        return short_set.main()
    import gensim

    arguments.work.mkdir(parents=True, exist_ok=True)
    kind = arguments.kind
    theirs = Scores(arguments.work / f"gensim-{gensim.__version__}-{kind}.json", kind)
    ours = Scores(arguments.work / f"zipfvec-{build_digest()}-{kind}.json", kind)
    columns = THREADS if arguments.threads is None else arguments.threads

    def reference(task: str, settings: dict[str, Any], seeds: int) -> list[float]:
        return [theirs.get(gensim.models, task, 1 + n, "2", settings) for n in range(seeds)]

    def gain_of(task: str, settings: dict[str, Any], threads: str, seeds: int) -> Estimate:
        return Estimate.of([
            ours.get(zipfvec, task, seed, threads, settings | arguments.ours) - score
            for seed, score in enumerate(reference(task, settings, seeds), 1)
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
