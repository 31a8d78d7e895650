"""Run the README examples of packages built on gensim, on gensim and under `patch_gensim`.

It needs Python 3.11, node2vec, PecanPy, spec2vec and scikit-learn. Each run is a process of its
own, and the two libraries take turns.

The examples keep their settings, on data that gives a score.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import mean, median

import numpy as np

import zipfvec
from tasks import data, node_classes, node_labels
from zipfvec.io.figures import table

SECONDS = Counter()


@contextmanager
def timed(part: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    SECONDS[part] += time.perf_counter() - start


def time_training() -> None:
    """Whichever class the packages will be given, its constructor is what trains."""
    from gensim.models import Word2Vec

    Word2Vec.__init__ = timed("training")(Word2Vec.__init__)


def cora() -> tuple[np.ndarray, np.ndarray]:
    names, ends = np.unique(np.loadtxt(data("graphs/cora-edges.txt"), int), return_inverse=True)
    return ends.reshape(-1, 2), node_labels("cora", names)


def node2vec(seed: int) -> float:
    """With 10 walks a node: the README's 200 are for a graph of 100 nodes."""
    import networkx
    from node2vec import Node2Vec
    from node2vec.edges import HadamardEmbedder

    edges, labels = cora()
    walker = Node2Vec(networkx.Graph(edges.tolist()), 64, 30, 10, workers=2, quiet=True)
    model = walker.fit(window=10, min_count=1, batch_words=4)
    model.wv.most_similar("2")
    model.wv.save_word2vec_format("vectors.txt")
    model.save("model")
    assert HadamardEmbedder(keyed_vectors=model.wv)[("1", "2")].shape == (64,)
    return node_classes(labels, seed, model.wv)


def pecanpy(seed: int) -> float:
    from pecanpy import cli

    edges, labels = cora()
    np.savetxt("cora.edg", edges, "%d", "\t")
    sys.argv = "pecanpy --input cora.edg --output cora.emb --mode SparseOTF --workers 2".split()  # noqa: SIM905
    cli.main()
    return node_classes(labels, seed, zipfvec.KeyedVectors.load_word2vec_format("cora.emb"))


def write_spectra(seed: int) -> None:
    """Synthetic: each of 100 families has 50 fragments. A spectrum has 10 of them and 10 strays."""
    random = np.random.default_rng(seed)
    masses = 50 + np.arange(3000) / 10
    families = [random.choice(masses, 50, replace=False) for _ in range(100)]
    for name, count in (("references.mgf", 1500), ("queries.mgf", 200)):
        with Path(name).open("w") as file:
            for number in range(count):
                own = random.choice(families[number % 100], 10, replace=False)
                peaks = np.union1d(own, random.choice(masses, 10))
                file.write(f"BEGIN IONS\nPEPMASS=400\nCHARGE=1+\nFAMILY={number % 100}\n")
                file.writelines(f"{mass:.1f} {random.uniform(20, 100):.0f}\n" for mass in peaks)
                file.write("END IONS\n")


def spec2vec(seed: int) -> float:
    """The share of queries whose best match is of their own family."""
    import gensim
    from matchms import SpectrumProcessor, calculate_scores
    from matchms.filtering.default_pipelines import DEFAULT_FILTERS
    from matchms.importing import load_from_mgf
    from spec2vec import Spec2Vec, SpectrumDocument
    from spec2vec.model_building import train_new_word2vec_model

    write_spectra(seed)
    references, queries = (
        SpectrumProcessor(DEFAULT_FILTERS).process_spectra(list(load_from_mgf(name)))[0]
        for name in ("references.mgf", "queries.mgf")
    )
    documents = [SpectrumDocument(spectrum, n_decimals=2) for spectrum in references]
    train_new_word2vec_model(documents, [10, 20, 30], "references.model", workers=2)
    similarity = Spec2Vec(gensim.models.Word2Vec.load("references.model"), 0.5, 5.0)
    best = calculate_scores(documents, queries, similarity).to_array().argmax(axis=0)
    found = [references[row].get("family") for row in best]
    return 100 * mean(a == b.get("family") for a, b in zip(found, queries, strict=True))


EXAMPLES = {"node2vec": node2vec, "pecanpy": pecanpy, "spec2vec": spec2vec}
LIBRARIES = ("gensim", "zipfvec")


def run_one(example: str, library: str, seed: str) -> None:
    with timed("whole"), tempfile.TemporaryDirectory() as folder, chdir(folder):
        if library == "zipfvec":
            zipfvec.patch_gensim()
        time_training()
        score = EXAMPLES[example](int(seed))
    print("\n" + json.dumps([score, SECONDS["training"], SECONDS["whole"]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", nargs="+", choices=EXAMPLES, default=list(EXAMPLES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        run_one(*arguments.one)
        return
    rows = []
    for example in arguments.examples:
        runs = {library: [] for library in LIBRARIES}
        for seed in range(arguments.rounds):
            for library, results in runs.items():
                command = [sys.executable, __file__, "--one", example, library, str(seed)]
                output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                results.append(json.loads(output.splitlines()[-1]))
        for library, results in runs.items():
            scores, *seconds = zip(*results, strict=True)
            times = (f"{median(each):.2f}" for each in seconds)
            rows.append([example, library, f"{mean(scores):.1f}", *times])
    print(table(["example", "library", "score", "training, s", "whole, s"], rows))


if __name__ == "__main__":
    main()
