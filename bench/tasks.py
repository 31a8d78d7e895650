"""Jobs on public data: each gives sentences, settings, and a score of vectors in percent.

The data come from the folder ZIPFVEC_DATA, laid out as docs/quality.md describes.
"""

import lzma
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from records import folder
from workloads import QUICK
from zipfvec import KeyedVectors, datasets, evaluation
from zipfvec.io.outputs import write_text


@dataclass(frozen=True)
class Job:
    sentences: list[list[str]]
    score: Callable[[Any], float]
    settings: dict[str, Any] = field(default_factory=dict)


def data(name: str) -> Path:
    if "ZIPFVEC_DATA" not in os.environ:
        raise SystemExit("set ZIPFVEC_DATA: see docs/quality.md")
    return Path(os.environ["ZIPFVEC_DATA"], name)


@cache
def _lines(name: str, count: int | None = None) -> list[list[str]]:
    """The start of a text that is packed as one xz file or several."""
    files = sorted(data(name).glob("*.txt.xz"))
    lines = (line for file in files for line in lzma.open(file, "rt", encoding="utf-8"))  # noqa: SIM115
    words: dict[str, str] = {}
    return [[words.setdefault(w, w) for w in line.split()] for line in islice(lines, count)]


def _similarity(wv: Any) -> float:
    """Pearson's r over three sets, each weighted by the pairs that it could answer."""
    results = [evaluation.similarity(wv, datasets.fetch(n)) for n in ("men", "mturk771", "ws353")]
    return 100 * np.average([r.pearson for r in results], weights=[r.answered for r in results])


def analogies(questions: Path, wv: Any) -> float:
    return 100 * evaluation.analogy(wv, questions).accuracy


def google(wv: Any) -> float:
    return analogies(datasets.fetch("google"), wv)


def text_file(name: str) -> Path:
    """A task's sentences or all of `wiki50`, written out once. Any other name is a path."""
    if name != "wiki50" and name not in TASKS:
        return Path(name)
    if not (path := folder("", build="texts") / f"{name}.txt").exists():
        sentences = _lines(name) if name == "wiki50" else TASKS[name](1).sentences
        write_text(path, "".join(" ".join(line) + "\n" for line in sentences))
    return path


def short_english(lines: int, seed: int) -> Job:
    """Each seed takes another stretch of the text."""
    first = (seed - 1) * lines % 208_000
    return Job(_lines("wiki50", 208_000 if first else lines)[first : first + lines], _similarity)


def english(seed: int) -> Job:
    return Job(_lines("wiki50", 208_000), google, QUICK.settings)


def german(seed: int) -> Job:
    return Job(
        _lines("german"), partial(analogies, data("german/syntactic.questions")), {"epochs": 2}
    )


def short_german(lines: int, seed: int) -> Job:
    """Each seed takes another stretch of the text."""
    whole = german(seed)
    first = (seed - 1) * lines % (len(whole.sentences) - lines)
    return Job(whole.sentences[first : first + lines], whole.score)


def node_labels(name: str, names: np.ndarray) -> np.ndarray:
    """For each of a graph's nodes, whether it has each class."""
    nodes, classes = np.loadtxt(data(f"graphs/{name}-labels.txt"), int).T
    labels = np.zeros((len(names), len(set(classes))), bool)
    labels[np.searchsorted(names, nodes), np.unique(classes, return_inverse=True)[1]] = True
    return labels


def node_classes(labels: np.ndarray, seed: int, wv: Any) -> float:
    """Micro-F1 with half of the nodes known. Each node gets as many classes as it really has."""
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    vectors, random = wv[list(map(str, range(len(labels))))], np.random.default_rng(seed)
    right = total = 0
    for _ in range(3):
        known, asked = np.array_split(random.permutation(len(labels)), 2)
        with threadpool_limits(1):
            odds = np.transpose(
                [
                    LogisticRegression(max_iter=300)
                    .fit(vectors[known], members[known])
                    .decision_function(vectors[asked])
                    if members[known].any()
                    else np.full(len(asked), -np.inf)
                    for members in labels.T
                ]
            )
        truth = np.take_along_axis(labels[asked], np.argsort(-odds), axis=1)
        right += truth[np.arange(labels.shape[1]) < truth.sum(axis=1, keepdims=True)].sum()
        total += truth.sum()
    return 100 * right / total


def graph(name: str, seed: int) -> Job:
    """DeepWalk: ten uniform walks of 40 nodes from each node."""
    names, ends = np.unique(np.loadtxt(data(f"graphs/{name}-edges.txt"), int), return_inverse=True)
    ends = ends.reshape(-1, 2)
    sources, targets = np.unique(np.vstack([ends, ends[:, ::-1]]), axis=0).T
    starts = np.searchsorted(sources, np.arange(len(names) + 1))
    random, walks = np.random.default_rng(seed), np.empty((10 * len(names), 40), int)
    walks[:, 0] = np.arange(len(walks)) // 10
    for before, after in pairwise(walks.T):
        after[:] = targets[random.integers(starts[before], starts[before + 1])]
    labels = node_labels(name, names)
    keys = np.array(list(map(str, range(len(names)))), object)
    settings = {"vector_size": 128, "window": 10, "epochs": 1, "min_count": 0}
    return Job(
        keys[random.permutation(walks)].tolist(), partial(node_classes, labels, seed), settings
    )


def _hit_rate(pairs: list[tuple[str, str]], wv: Any) -> float:
    """How often a purchase is among the ten nearest items of the one before it."""
    items = KeyedVectors.from_vectors(wv.index_to_key, wv.vectors)
    answers = items.most_similar_batch(items.index_to_key)
    near = {item: dict(found) for item, found in zip(items, answers, strict=True)}
    return 100 * np.mean([after in near.get(before, ()) for before, after in pairs])


def retail(seed: int) -> Job:
    """The last three purchases of each customer with six or more are held out."""
    sentences, pairs = [], []
    for items in map(str.split, data("sessions/retail.txt").read_text().splitlines()):
        sentences.append(items[:-3] if len(items) >= 6 else items)
        pairs += [(a, b) for a, b in pairwise(items[len(sentences[-1]) - 1 :]) if a != b]
    return Job(sentences, partial(_hit_rate, pairs))


TASKS: dict[str, Callable[[int], Job]] = {
    "english-20k": partial(short_english, 420),
    "english-200k": partial(short_english, 4200),
    "english-2m": partial(short_english, 41_600),
    "english-10m": english,
    "german-200k": partial(short_german, 3800),
    "german-2m": partial(short_german, 38_000),
    "german": german,
    "blogcatalog": partial(graph, "blogcatalog"),
    "cora": partial(graph, "cora"),
    "retail": retail,
}
