"""Run zipfvec beside its peers, interleaved, and report time, memory and score."""

import argparse
import json
from dataclasses import replace
from statistics import mean, median

from measure import Run, measure
from workloads import WORKLOADS
from zipfvec.io.figures import table


def summary(runs: list[Run], reference: list[Run]) -> list[str]:
    seconds = [run.seconds for run in runs]
    ratios = [run.seconds / base.seconds for run, base in zip(runs, reference, strict=True)]
    times = (f"{median(s):.2f} ({min(s):.2f} to {max(s):.2f})" for s in (seconds, ratios))
    peak, score = max(run.peak_mb for run in runs), mean(run.score for run in runs)
    return [*times, f"{peak:.0f}", f"{score:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--contenders", nargs="+", default=["zipfvec", "word2vec.c", "gensim", "fasttext"],
        help="Also zipfvec-python, 'zipfvec FLAGS' or a binary's path. "
        "zipfvec's names may go on with :COMMIT and @KERNEL. Times are relative to the first.",
    )  # fmt: skip
    usual = ["quick-cbow", "quick-skip-gram"]
    parser.add_argument("--jobs", nargs="+", choices=WORKLOADS, default=usual)
    example = 'What to change in them, such as {"corpus": "my.txt", "threads": 8}'
    parser.add_argument("--with", dest="changes", type=json.loads, default={}, help=example)
    parser.add_argument("--repeats", type=int, default=3)
    arguments, rows = parser.parse_args(), []
    for name in arguments.jobs:
        job, seeds = replace(WORKLOADS[name], **arguments.changes), range(1, 1 + arguments.repeats)
        programs = arguments.contenders
        rounds = [[measure(each, job, seed, programs) for each in programs] for seed in seeds]
        for contender, *runs in zip(programs, *rounds, strict=True):
            rows.append([name, contender, *summary(runs, [each[0] for each in rounds])])
    print(table(("job", "program", "seconds", "times the first's", "peak MB", "score"), rows))


if __name__ == "__main__":
    main()
