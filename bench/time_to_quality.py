"""Plot analogy score against wall time: one whole CBOW run for each point."""

from __future__ import annotations

import argparse
from pathlib import Path

from contenders import Job
from measure import analogy_score, measure
from zipfvec import datasets, plots
from zipfvec.io.figures import table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--peer-epochs", nargs="+", type=int, default=[2])
    parser.add_argument("--epochs", nargs="+", type=int, default=[1, 2, 4])
    parser.add_argument("--work", type=Path, default=Path("results/time-to-quality"))
    arguments = parser.parse_args()
    series = {
        peer: [(peer, epochs) for epochs in arguments.peer_epochs]
        for peer in ("word2vec.c", "gensim", "fasttext")
    }
    series["zipfvec"] = [("zipfvec", epochs) for epochs in arguments.epochs]
    series["zipfvec -preset best"] = [
        (f"zipfvec -preset best{flags}", 1) for flags in (" -iter 1", " -iter 3", "")
    ]
    runs = {
        name: [
            measure(contender, Job(arguments.corpus, "cbow", epochs), 0, arguments.work)
            for contender, epochs in points
        ]
        for name, points in series.items()
    }
    questions, rows = str(datasets.fetch("google")), []
    axes = plots.new_axes("Seconds, whole process", "Google analogy total")
    for name, points in runs.items():
        scores = [analogy_score(run, questions) for run in points]
        axes.semilogx([run.seconds for run in points], scores, "o-", label=name)
        for run, score in zip(points, scores, strict=True):
            epochs = "" if "preset" in name else run.job.epochs
            rows.append((run.contender, epochs, f"{run.seconds:.1f}", f"{score:.1f}"))
    axes.legend()
    plots.save(axes.figure, arguments.work / "time-to-quality.png")
    print(table(("program", "epochs", "seconds", "analogy"), rows))


if __name__ == "__main__":
    main()
