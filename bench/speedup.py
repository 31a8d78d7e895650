"""The installed zipfvec against a commit or gensim, on whole jobs, interleaved, with each kernel.

The data come from the folder ZIPFVEC_DATA, as for quality.py.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import geometric_mean, mean, median

from contenders import Job, run_python
from measure import measure, run_process
from tasks import TASKS
from zipfvec import _core
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors

QUICK = Job("english-10m", "skip-gram")
DEFAULTS = Job("german", "cbow", epochs=5, negative=5, min_count=5, sample=1e-3, own_noise=True)
WALKS = replace(
    DEFAULTS, corpus="blogcatalog", architecture="skip-gram", epochs=1, size=128, window=10,
    min_count=0,
)  # fmt: skip
PURCHASES = replace(DEFAULTS, corpus="retail", architecture="skip-gram")
SUBWORDS = replace(DEFAULTS, epochs=3, sample=1e-4, max_n=6)
JOBS = {
    "skip-gram": ("zipfvec", QUICK),
    "cbow": ("zipfvec", replace(QUICK, architecture="cbow")),
    "blogcatalog": ("zipfvec-list", WALKS),
    "german": ("zipfvec-list", DEFAULTS),
    "subwords-skip-gram": ("zipfvec", replace(SUBWORDS, architecture="skip-gram")),
    "subwords-cbow": ("zipfvec", SUBWORDS),
    "tree": ("zipfvec", replace(QUICK, hs=1, negative=0)),
    "blogcatalog-tree": ("zipfvec-list", replace(WALKS, hs=1, negative=0)),
    "retail": ("zipfvec-list", PURCHASES),
    "retail-tree": ("zipfvec-list", replace(PURCHASES, hs=1, negative=0)),
}
"""Each job's corpus is the name of its task."""
IN_THE_MEAN = ("skip-gram", "cbow", "blogcatalog", "german")
TIMES = ("rival's seconds", "seconds", "speed", "range")
READ_ARRAY = """
import time, numpy, zipfvec
ids = numpy.random.default_rng(1).integers({keys}, size=(1_250_000, 40))
start = time.perf_counter()
zipfvec.Corpus.read(ids, min_count=1, workers=2)
print("seconds", time.perf_counter() - start)
"""


def compared(seconds: list[list[float]]) -> tuple[float, list[str]]:
    """`seconds` has the rival's time and zipfvec's for each round."""
    ratios = [theirs / ours for theirs, ours in seconds]
    times = [f"{median(column):.2f}" for column in zip(*seconds, strict=True)]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return median(ratios), [*times, f"{median(ratios):.2f}", spread]


def rival_of(program: str, rival: str) -> str:
    return program.replace("zipfvec", rival) if rival == "gensim" else f"{program}:{rival}"


def training(arguments: argparse.Namespace) -> str:
    rows, ratios = [], {}
    for name in arguments.jobs:
        program, job = JOBS[name]
        task, text = TASKS[job.corpus](1), arguments.work / f"{job.corpus}.txt"
        if not text.exists():
            text.write_text("".join(" ".join(line) + "\n" for line in task.sentences), "utf-8")
        for kernel in arguments.kernels:
            pair = f"{rival_of(program, arguments.rival)}@{kernel}", f"{program}@{kernel}"
            runs = [
                [measure(who, replace(job, corpus=str(text)), n, arguments.work) for who in pair]
                for n in range(arguments.repeats)
            ]
            ratios[name, kernel], times = compared([[run.seconds for run in n] for n in runs])
            scores = [
                f"{mean(task.score(load_vectors(run.vectors)) for run in column):.1f}"
                for column in zip(*runs, strict=True)
            ]
            rows.append([name, kernel, *times, *scores])
    for kernel in arguments.kernels if set(IN_THE_MEAN) <= set(arguments.jobs) else ():
        overall = geometric_mean(ratios[name, kernel] for name in IN_THE_MEAN)
        rows.append(["mean of the four", kernel, "", "", f"{overall:.2f}", "", "", ""])
    return table(("job", "kernel", *TIMES, "rival's score", "score"), rows)


def reading(arguments: argparse.Namespace) -> str:
    seconds: dict[int, list[list[float]]] = {keys: [] for keys in arguments.keys}
    for keys, _ in product(arguments.keys, range(arguments.repeats)):
        program = READ_ARRAY.format(keys=keys)
        pair = run_python(program, arguments.rival), run_python(program)
        seconds[keys].append([run_process(command)[0] for command in pair])
    rows = [[keys, *compared(rounds)[1]] for keys, rounds in seconds.items()]
    return table(("distinct among 50M ids", *TIMES), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rival", help="A commit, or gensim")
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=[*IN_THE_MEAN, "tree"])
    fastest = _core.kernels()[:-1] or _core.kernels()
    parser.add_argument("--kernels", nargs="+", choices=_core.kernels(), default=fastest)
    parser.add_argument(
        "--keys", nargs="*", type=int, default=[10_000, 100_000, 1_000_000],
        help="How many distinct ids each integer array has",
    )  # fmt: skip
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--work", type=Path, default=Path("results/speedup"), help="Finished runs here are reused"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(training(arguments))
    if arguments.rival != "gensim":
        print(f"\n{reading(arguments)}")


if __name__ == "__main__":
    main()
