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
from measure import measure, run_process, score_of
from tasks import TASKS, google, text_file
from zipfvec import _core
from zipfvec.io.figures import table

QUICK = Job("english-10m", "skip-gram")
PAPER = replace(QUICK, corpus="wiki50", epochs=2)
DEFAULTS = Job("german", "cbow", epochs=5, negative=5, min_count=5, sample=1e-3, own_noise=True)
WALKS = replace(
    DEFAULTS, corpus="blogcatalog", architecture="skip-gram", epochs=1, size=128, window=10,
    min_count=0,
)  # fmt: skip
PURCHASES = replace(DEFAULTS, corpus="retail", architecture="skip-gram")
SUBWORDS = replace(DEFAULTS, epochs=3, sample=1e-4, max_n=6)
JOBS = {
    "skip-gram": ("zipfvec", PAPER),
    "cbow": ("zipfvec", replace(PAPER, architecture="cbow")),
    "blogcatalog": ("zipfvec-list", WALKS),
    "german": ("zipfvec-list", DEFAULTS),
    "subwords-skip-gram": ("zipfvec", replace(SUBWORDS, architecture="skip-gram")),
    "subwords-cbow": ("zipfvec", SUBWORDS),
    "tree": ("zipfvec", replace(QUICK, hs=1, negative=0)),
    "preset": ("zipfvec -preset best", PAPER),
    "subwords-preset": ("zipfvec -preset best -maxn 6", PAPER),
    "floats-skip-gram": ("zipfvec", replace(QUICK, precision="float32")),
    "floats-cbow": ("zipfvec", replace(QUICK, architecture="cbow", epochs=2, precision="float32")),
    "blogcatalog-tree": ("zipfvec-list", replace(WALKS, hs=1, negative=0)),
    "retail": ("zipfvec-list", PURCHASES),
    "retail-tree": ("zipfvec-list", replace(PURCHASES, hs=1, negative=0)),
}
"""Each job's corpus is `wiki50`, or the name of its task."""
IN_THE_MEAN = ("skip-gram", "cbow", "blogcatalog", "german")
TIMES = ("rival's seconds", "seconds", "speed", "range")
READ_ARRAY = """
import time, numpy, zipfvec
ids = numpy.random.default_rng(1).integers({keys}, size=(1_250_000, 40))
start = time.perf_counter()
zipfvec.Corpus.read(ids, min_count=1, workers=2)
print("seconds", time.perf_counter() - start)
"""
TRAIN_ON = """
from zipfvec import Word2Vec
model = Word2Vec(corpus_file="{text}", vector_size=300, min_count=1, epochs=1, workers=2)
model.train(corpus_file="{text}", epochs=1)
"""


def compared(seconds: list[list[float]]) -> tuple[float, list[str]]:
    """`seconds` has the rival's time and zipfvec's for each round."""
    ratios = [theirs / ours for theirs, ours in seconds]
    times = [f"{median(column):.2f}" for column in zip(*seconds, strict=True)]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return median(ratios), [*times, f"{median(ratios):.2f}", spread]


def beside_rival(program: str, rival: str, kernel: str) -> tuple[str, str]:
    name, space, flags = program.partition(" ")
    theirs = name.replace("zipfvec", rival) if rival == "gensim" else f"{name}:{rival}"
    return f"{theirs}@{kernel}{space}{flags}", f"{name}@{kernel}{space}{flags}"


def training(arguments: argparse.Namespace) -> str:
    rows, ratios = [], {}
    for name in arguments.jobs:
        program, job = JOBS[name]
        score = google if job.corpus == "wiki50" else TASKS[job.corpus](1).score
        job = replace(job, corpus=str(text_file(job.corpus, arguments.work)))
        for kernel in arguments.kernels:
            theirs, ours = beside_rival(program, arguments.rival, kernel)
            pair = (theirs, replace(job, precision="")), (ours, job)
            runs = [
                [measure(*each, n, arguments.work) for each in pair]
                for n in range(arguments.repeats)
            ]
            ratios[name, kernel], times = compared([[run.seconds for run in n] for n in runs])
            columns = list(zip(*runs, strict=True))
            memory = [f"{max(run.peak_mb for run in column):.0f}" for column in columns]
            scores = [f"{mean(score_of(run, score) for run in column):.1f}" for column in columns]
            rows.append([name, kernel, *times, *memory, *scores])
    for kernel in arguments.kernels if set(IN_THE_MEAN) <= set(arguments.jobs) else ():
        overall = geometric_mean(ratios[name, kernel] for name in IN_THE_MEAN)
        rows.append(["mean of the four", kernel, "", "", f"{overall:.2f}", *[""] * 5])
    return table(("job", "kernel", *TIMES, "rival's MB", "MB", "rival's score", "score"), rows)


def reading(arguments: argparse.Namespace) -> str:
    seconds: dict[int, list[list[float]]] = {keys: [] for keys in arguments.keys}
    for keys, _ in product(arguments.keys, range(arguments.repeats)):
        program = READ_ARRAY.format(keys=keys)
        pair = run_python(program, arguments.rival), run_python(program)
        seconds[keys].append([run_process(command)[0] for command in pair])
    rows = [[keys, *compared(rounds)[1]] for keys, rounds in seconds.items()]
    return table(("distinct among 50M ids", *TIMES), rows)


def continued(arguments: argparse.Namespace) -> str:
    program = TRAIN_ON.format(text=text_file("english-2m", arguments.work))
    peaks = [run_process(run_python(program, commit))[1] for commit in (arguments.rival, "")]
    return table(("rival's MB, training on", "MB"), [[f"{peak:.0f}" for peak in peaks]])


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
        print(f"\n{reading(arguments)}\n\n{continued(arguments)}")


if __name__ == "__main__":
    main()
