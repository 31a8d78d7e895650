"""Measure Node2Vec on the graphs in ZIPFVEC_DATA, and on generated ones.

`peers` needs node2vec and PecanPy. They take NumPy 1, so name their venv's Python with --python.
Compile both venvs' bytecode first, as pip does: start-up counts.
"""

import argparse
import os
import sys
import time
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from experiments import run_experiments
from measure import run_process
from records import find_program, folder
from tasks import data, node_classes, node_labels
from zipfvec import Corpus, KeyedVectors, Node2Vec
from zipfvec.io.figures import table

_WORK = folder("", "graphs")
_MODEL, _SEEDS = _WORK / "model.zipfvec", (1, 2, 3)
_GENERATED = {"generated": (8000, 38_000), "large": (1_000_000, 20_000_000)}


class Graph(NamedTuple):
    path: Path
    nodes: np.ndarray
    labels: np.ndarray

    @property
    def edges(self) -> np.ndarray:
        return np.loadtxt(self.path, int)

    def micro_f1(self, wv: Any, seed: int = 1) -> float:
        rows = wv[self.nodes.astype(str)]
        numbered = KeyedVectors.from_vectors(list(map(str, range(len(rows)))), rows)
        return node_classes(self.labels, seed, numbered)


def generated(name: str) -> Graph:
    """Degrees have a long tail. Four edges in ten are kept inside one of 20 classes."""
    (nodes, edges), random, path = _GENERATED[name], np.random.default_rng(0), _WORK / f"{name}.txt"
    if not path.exists():
        busy = (1 + random.pareto(2, nodes // 20)).cumsum()
        targets = 20 * busy.searchsorted(busy[-1] * random.random(edges))
        sources = np.arange(edges) % nodes
        targets += np.where(random.random(edges) < 0.4, sources, random.permutation(sources)) % 20
        np.savetxt(path, np.c_[sources, targets], "%d")
    scored = np.arange(min(nodes, 20_000))
    return Graph(path, scored, np.eye(20, dtype=bool)[scored % 20])


@cache
def graph(name: str) -> Graph:
    if name in _GENERATED:
        return generated(name)
    nodes = np.unique(np.loadtxt(path := data(f"graphs/{name}-edges.txt"), int))
    return Graph(path, nodes, node_labels(name, nodes))


def timed(call: Any, *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return call(*arguments, **options), time.process_time() - start


def mean_row(name: str, runs: list[list[float]]) -> list[str]:
    return [name, *(f"{mean:.2f}" for mean in np.mean(runs, axis=0))]


def quality(arguments: argparse.Namespace) -> str:
    """With no setting given."""
    rows = []
    for name in arguments.graphs:
        runs = []
        for seed in _SEEDS:
            model, seconds = timed(Node2Vec, graph(name).path, seed=seed)
            links = model.evaluate()
            areas = 100 * links.model.value, 100 * links.adamic_adar.value
            runs.append([graph(name).micro_f1(model.wv, seed), *areas, seconds])
        rows.append(mean_row(name, runs))
    return table(["graph", "Micro-F1", "AUC", "Adamic-Adar's", "CPU seconds"], rows)


def update(arguments: argparse.Namespace) -> str:
    """A tenth of the nodes come later."""
    rows = []
    for name in arguments.graphs:
        own, edges, runs = graph(name), graph(name).edges, []
        for seed in _SEEDS:
            late = np.random.default_rng(seed).permutation(own.nodes)[::10]
            is_late = np.isin(edges, late).any(axis=1)
            model, (afresh, whole) = Node2Vec(edges[~is_late]), timed(Node2Vec, edges, seed=seed)
            _, seconds = timed(model.update, edges[is_late])
            scores = [own.micro_f1(each.wv, seed) for each in (model, afresh)]
            runs.append([*scores, seconds, whole])
        rows.append(mean_row(name, runs))
    return table(["graph", "Micro-F1", "afresh", "CPU seconds", "afresh"], rows)


def walks(arguments: argparse.Namespace) -> str:
    """The share of the job's CPU time: the median of rounds in turn. Reading is not walking."""
    biases, rows = [(1, 1), (0.25, 0.25), (0.25, 4), (4, 0.25), (4, 4)], []
    for name in arguments.graphs:
        edges = graph(name).edges
        weighted = np.c_[edges, 0.1 + np.random.default_rng(0).pareto(2, len(edges))]
        for kind, given in ("plain", edges), ("weighted", weighted):
            shares = np.empty((3, len(biases)))
            for place in np.ndindex(shares.shape):
                p, q = biases[place[1]]
                model, whole = timed(Node2Vec, given, p=p, q=q)
                walking = timed(Corpus.from_graph, given, model.walks, p=p, q=q)[1]
                shares[place] = (walking - timed(Corpus.from_graph, given, 1, 2)[1]) / whole
            rows.append([name, kind, *(f"{share:.0%}" for share in np.median(shares, axis=0))])
    return table(["graph", "edges", *(f"p={p}, q={q}" for p, q in biases)], rows)


_PEERS = {
    "zipfvec": """
from zipfvec import Node2Vec
wv = Node2Vec(path, p=p, q=q, walks=10, length=80, window=10, workers=2).wv
""",
    "node2vec": """
import networkx, node2vec
walker = node2vec.Node2Vec(networkx.read_edgelist(path), 128, 80, 10, p, q, workers=2, quiet=True)
wv = walker.fit(window=10, min_count=0, epochs=1).wv
""",
    "PecanPy": """
from gensim.models import Word2Vec
from pecanpy import pecanpy
walker = (pecanpy.FirstOrderUnweighted if p == q == 1 else pecanpy.SparseOTF)(p, q, 2)
walker.read_edg(path, False, False, None)
walks = walker.simulate_walks(10, 79)
wv = Word2Vec(walks, vector_size=128, window=10, min_count=0, sg=1, workers=2, epochs=1).wv
""",
}


def whole_process(package: str, python: str, name: str, q: float) -> list[float]:
    """The seconds, peak MB and Micro-F1, from the file of edges to one of vectors."""
    given, out = f"path, p, q = {str(graph(name).path)!r}, 1, {q}", _WORK / "vectors.bin"
    code = f"{given}\n{_PEERS[package]}\nwv.save_word2vec_format({str(out)!r}, binary=True)"
    figures = run_process([python, "-c", code])
    return [*figures, graph(name).micro_f1(KeyedVectors.load_word2vec_format(out, binary=True))]


def peers(arguments: argparse.Namespace) -> str:
    """On two threads. zipfvec runs before and after each peer, and has its median."""
    rows = []
    for name, q in product(arguments.graphs, (1, 0.5)):
        ours, found = [whole_process("zipfvec", sys.executable, name, q)], {}
        # For blogcatalog, node2vec's tables would have 370 million entries.
        for peer in ["node2vec"] * (name != "blogcatalog") + ["PecanPy"]:
            found[peer] = whole_process(peer, arguments.python, name, q)
            ours.append(whole_process("zipfvec", sys.executable, name, q))
        for package, own in {"zipfvec": (median := np.median(ours, axis=0)), **found}.items():
            rows.append([name, q, package, *(f"{x:.1f}" for x in (*own, own[0] / median[0]))])
            print(*rows[-1], file=sys.stderr)
    return table(["graph", "q", "package", "seconds", "MB", "Micro-F1", "time over ours"], rows)


def trained_by_command(name: str, launcher: list[str], options: list[str]) -> list[str]:
    train = [find_program("zipfvec"), "train", str(graph(name).path), "--model", "node2vec"]
    figures = run_process([*launcher, *train, "-o", str(_MODEL), *options])
    score = graph(name).micro_f1(KeyedVectors.load(_MODEL, mmap="r"))
    return [f"{figure:.1f}" for figure in (*figures, score)]


def scale(arguments: argparse.Namespace) -> str:
    """A million nodes and 20 million edges. Then further edges, each with a new node."""
    figures, model = trained_by_command("large", [], ["--q", "0.5"]), Node2Vec.load(_MODEL)
    for count in 1, 1, 1000, 10_000:  # The first makes room in the loaded tables.
        edges = [(len(model.wv) + n, n) for n in range(count)]
        figures.append(f"{timed(model.update, edges)[1]:.2f}")
    added = (f"CPU seconds for {edges}" for edges in ("a first edge", 1, 1000, 10_000))
    return table(["seconds", "MB", "Micro-F1", *added], [figures])


def ranks(arguments: argparse.Namespace) -> str:
    rows = [
        [
            name,
            count,
            trained_by_command(name, [find_program("mpiexec"), "-n", count], ["--mpi"])[2],
        ]
        for name in arguments.graphs
        for count in "14"
    ]
    return table(["graph", "ranks", "Micro-F1"], rows)


def settings(arguments: argparse.Namespace) -> str:
    """The defaults for each graph, and then settings drawn at random."""
    rows, random = [], np.random.default_rng(arguments.seed)
    choices = {
        "p": [0.25, 1, 4],
        "q": [0.25, 1, 4],
        "length": [10, 40, 80],
        "window": [2, 5, 10],
        "vector_size": [16, 64, 128],
        "negative": [2, 5, 10],
        "alpha": [0.0125, 0.025, 0.05],
    }
    for at, name in enumerate(arguments.graphs * arguments.draws):
        is_drawn = at >= len(arguments.graphs)
        drawn = {key: random.choice(own).item() for key, own in choices.items() if is_drawn}
        models = [Node2Vec(graph(name).path, workers=1, **drawn)]
        with patch.dict(os.environ, ZIPFVEC_INTERLEAVE="1"):
            models.append(Node2Vec(graph(name).path, workers=64, **drawn))
        scores = (f"{graph(name).micro_f1(model.wv):.1f}" for model in models)
        rows.append([name, *(drawn.get(key, "") for key in choices), *scores])
    return table(["graph", *choices, "one worker", "64 interleaved"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", default=["blogcatalog", "cora", "generated"])
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    run_experiments(parser, "graphs", quality, update, walks, peers, scale, ranks, settings)


if __name__ == "__main__":
    main()
