"""Plot analogy score against wall time, for CBOW on the quick workload."""

import argparse
from dataclasses import replace

import numpy as np

from measure import measure
from workloads import WORKLOADS
from zipfvec import plots
from zipfvec.io.figures import table

JOB = WORKLOADS["quick-cbow"]
PRESET = replace(JOB, preset=True)
SERIES = {peer: [(peer, JOB)] for peer in ("word2vec.c", "gensim", "fasttext")} | {
    "zipfvec": [("zipfvec", replace(JOB, epochs=epochs)) for epochs in (1, 2, 6)],
    "zipfvec -preset best": [(f"zipfvec {flags}", PRESET) for flags in ("-iter 1", "-iter 3", "")],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="Each point is the median of three runs")
    picture, rows = parser.parse_args().picture, []
    axes = plots.new_axes("Seconds, whole process", "Google analogy total")
    for name, points in SERIES.items():
        runs = [[measure(*point, seed) for point in points] for seed in (1, 2, 3)]
        seconds, _, scores = np.median(runs, axis=0).T
        axes.semilogx(seconds, scores, "o-", label=name)
        rows += [(name, f"{s:.1f}", f"{score:.1f}") for s, score in np.c_[seconds, scores]]
    axes.legend()
    plots.save(axes.figure, picture)
    print(table(("program", "seconds", "analogy"), rows))


if __name__ == "__main__":
    main()
