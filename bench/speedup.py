"""The installed zipfvec against a rival, on whole jobs, interleaved, with each kernel.

The data come from the folder ZIPFVEC_DATA, as for quality.py.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean, median

from contenders import command, run_python
from measure import measure, run_process
from tasks import text_file
from workloads import WORKLOADS
from zipfvec import _core
from zipfvec.io.figures import table

RIVALS = {"floats": "zipfvec", "gensim": "gensim"}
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


def compared(seconds: list[list[float]]) -> list[str]:
    """`seconds` has the rival's time and zipfvec's for each round."""
    ratios = [theirs / ours for theirs, ours in seconds]
    times = [f"{median(column):.2f}" for column in (*zip(*seconds, strict=True), ratios)]
    return [*times, f"{min(ratios):.2f} to {max(ratios):.2f}"]


def training(arguments: argparse.Namespace) -> str:
    rows, rival = [], RIVALS.get(arguments.rival, f"zipfvec:{arguments.rival}")
    for name, kernel in product(arguments.jobs, arguments.kernels):
        job = replace(WORKLOADS[name], precision=arguments.precision)
        theirs = replace(job, precision="float32") if arguments.rival == "floats" else job
        pair = (f"{rival}@{kernel}", theirs), (f"zipfvec@{kernel}", job)
        beside = command(*pair[0], Path("out"), 0)  # Which names the commit that HEAD~1 is today.
        runs = [[measure(*each, 1 + n, beside) for each in pair] for n in range(arguments.repeats)]
        columns = list(zip(*runs, strict=True))
        times = compared([[run.seconds for run in pair] for pair in runs])
        memory = [f"{max(run.peak_mb for run in column):.0f}" for column in columns]
        scores = [f"{mean(run.score for run in column):.1f}" for column in columns]
        rows.append([name, kernel, *times, *memory, *scores])
    return table(("job", "kernel", *TIMES, "rival's MB", "MB", "rival's score", "score"), rows)


def reading(arguments: argparse.Namespace) -> str:
    seconds: dict[int, list[list[float]]] = {keys: [] for keys in arguments.keys}
    for keys, _ in product(arguments.keys, range(arguments.repeats)):
        program = READ_ARRAY.format(keys=keys)
        pair = run_python(program, arguments.rival), run_python(program)
        seconds[keys].append([run_process(each)[0] for each in pair])
    rows = [[keys, *compared(rounds)] for keys, rounds in seconds.items()]
    return table(("distinct among 50M ids", *TIMES), rows)


def continued(arguments: argparse.Namespace) -> str:
    program = TRAIN_ON.format(text=text_file("english-2m"))
    peaks = [run_process(run_python(program, commit))[1] for commit in (arguments.rival, "")]
    return table(("rival's MB, training on", "MB"), [[f"{peak:.0f}" for peak in peaks]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rival", help="A commit, gensim, or floats: this build without 16 bits")
    parser.add_argument("--jobs", nargs="*", choices=WORKLOADS, default=list(WORKLOADS)[:5])
    parser.add_argument("--precision", default="auto")
    fastest = _core.kernels()[:-1] or _core.kernels()
    parser.add_argument("--kernels", nargs="+", choices=_core.kernels(), default=fastest)
    parser.add_argument(
        "--keys", nargs="*", type=int, default=[10_000, 100_000, 1_000_000],
        help="How many distinct ids each integer array has",
    )  # fmt: skip
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(training(arguments))
    if arguments.rival not in RIVALS:
        print(f"\n{reading(arguments)}\n\n{continued(arguments)}")


if __name__ == "__main__":
    main()
