"""Run zipfvec beside its peers, interleaved, and report time, memory and analogy score."""

from __future__ import annotations

import argparse
import dataclasses
import platform
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import Any

from contenders import ARCHITECTURES, Job
from measure import Run, analogy_score, measure
from zipfvec import Corpus, datasets, kernel, plots
from zipfvec.io.figures import table, to_json
from zipfvec.io.outputs import write_text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument(
        "--contenders", nargs="+", default=["zipfvec", "word2vec.c", "gensim", "fasttext"],
        help="Also gensim-list, zipfvec-list, zipfvec-python, 'zipfvec FLAGS' or a binary's path. "
        "zipfvec's names may go on with :COMMIT and @KERNEL. Times are relative to the first.",
    )  # fmt: skip
    parser.add_argument("--architectures", nargs="+", choices=ARCHITECTURES, default=ARCHITECTURES)
    parser.add_argument("--threads", nargs="+", type=int, default=[2], help="Several make a sweep")
    for name in ("epochs", "size", "negative", "hs", "min_count", "window", "sample", "max_n"):
        default = getattr(Job, name)
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--questions", help="An analogy file (default Google's)")
    parser.add_argument(
        "--work", type=Path, default=Path("results/peers"), help="Finished runs here are reused"
    )
    return parser.parse_args()


def summarize(runs: list[Run], reference: list[Run], tokens: int, questions: str) -> dict[str, Any]:
    job, seconds = runs[0].job, [run.seconds for run in runs]
    return {
        "contender": runs[0].contender,
        "job": dataclasses.asdict(job),
        "seconds": seconds,
        "relative_time": median(
            run.seconds / base.seconds for run, base in zip(runs, reference, strict=True)
        ),
        "words_per_second": tokens * job.epochs / median(seconds),
        "peak_mb": max(run.peak_mb for run in runs),
        "analogy": mean(analogy_score(run, questions) for run in runs),
    }


def as_table(results: list[dict[str, Any]]) -> str:
    header = ("model", "threads", "program", "seconds", "range", "relative", "M words/s", "peak MB")
    rows = [
        (
            *(r["job"]["architecture"], r["job"]["threads"], r["contender"]),
            f"{median(r['seconds']):.2f}",
            f"{min(r['seconds']):.2f} to {max(r['seconds']):.2f}",
            *(f"{r['relative_time']:.2f}", f"{r['words_per_second'] / 1e6:.2f}"),
            *(f"{r['peak_mb']:.0f}", f"{r['analogy']:.1f}"),
        )
        for r in results
    ]
    return table((*header, "analogy"), rows)


def as_plot(results: list[dict[str, Any]]) -> Any:
    axes = plots.new_axes("Million words a second, whole process (analogy score)", "")
    labels = [
        f"{r['contender']}, {r['job']['architecture']}, {r['job']['threads']} threads"
        for r in results
    ]
    colours = ["C0" if r["contender"].startswith("zipfvec") else "0.6" for r in results]
    bars = axes.barh(labels, [r["words_per_second"] / 1e6 for r in results], color=colours)
    axes.bar_label(bars, [f" ({r['analogy']:.1f})" for r in results])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    return axes.figure


def main() -> None:
    arguments = parse_arguments()
    questions = arguments.questions or str(datasets.fetch("google"))
    fields = {field.name for field in dataclasses.fields(Job)} - {"threads"}
    settings = {name: value for name, value in vars(arguments).items() if name in fields}
    tokens = Corpus.read(corpus_file=arguments.corpus, min_count=arguments.min_count).tokens
    cases = list(product(arguments.architectures, arguments.threads, arguments.contenders))
    runs: dict[tuple[str, int, str], list[Run]] = {case: [] for case in cases}
    for repeat, (architecture, threads, contender) in product(range(arguments.repeats), cases):
        job = Job(architecture=architecture, threads=threads, **settings)
        runs[architecture, threads, contender].append(
            measure(contender, job, repeat, arguments.work)
        )
    results = [
        summarize(runs[case], runs[(case[0], *cases[0][1:])], tokens, questions) for case in cases
    ]
    machine = {"platform": platform.platform(), "kernel": kernel()}
    write_text(arguments.work / "results.json", to_json({"machine": machine, "results": results}))
    plots.save(as_plot(results), arguments.work / "results.png")
    print(as_table(results))


if __name__ == "__main__":
    main()
