"""Measure the Classifier on the labelled texts in ZIPFVEC_DATA, and on generated ones."""

import argparse
import io
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from experiments import run_experiments
from records import find_program, folder
from tasks import data, text_file
from zipfvec import Classifier, KeyedVectors, Word2Vec, evaluation
from zipfvec.corpus.labelled import labelled
from zipfvec.io.figures import table

SETS = ["banking77", "trec", "sst2", "news", "imdb", "chinese", "emotions", "cooking", "lid"]
_PEERS_TOKEN = r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+|\S"


class Part(NamedTuple):
    texts: list[str]
    labels: list[Any]

    @property
    def lists(self) -> list[list[str]]:
        return [own if isinstance(own, list) else [own] for own in self.labels]

    def chosen(self, flags: Any) -> "Part":
        return Part(*(list(compress(each, flags)) for each in self))

    def hit_rate(self, best: Any) -> float:
        return 100 * np.mean([label in own for label, own in zip(best, self.lists, strict=True)])


@cache
def read(name: str, part: str) -> Part:
    batches = list(labelled(data(f"labelled/{name}/{part}.txt.xz")))
    return Part([t for b in batches for t in b.texts], [own for b in batches for own in b.labels])


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def hit_rate(model: Classifier, asked: Part) -> float:
    return asked.hit_rate(best for ((best, _),) in model.rank(asked.texts, 1))


def calibration_error(model: Classifier, asked: Part) -> float:
    """Of the best label's probability, in 15 equal bins."""
    best, chances = zip(*(own[0] for own in model.rank(asked.texts, 1)), strict=True)
    hits = np.array([label in own for label, own in zip(best, asked.lists, strict=True)])
    bins = np.minimum(15 * np.array(chances), 14).astype(int)
    return 100 * np.abs(np.bincount(bins, hits - chances)).sum() / len(hits)


def means(runs: Any) -> list[str]:
    return [f"{mean:.2f}" for mean in np.mean(list(runs), axis=0)]


def tuned_settings(name: str) -> dict[str, Any]:
    """The usual advice for fastText."""
    ngrams = {"minn": 2, "maxn": 4} if name == "lid" else {"wordNgrams": 2}
    return {"lr": 0.5, "epoch": 25, "dim": 50, "thread": 1, **ngrams}


def write_lines(name: str, part: str, path: Path) -> Path:
    """For fastText. By the usual advice the texts are split and lower-cased, but for languages."""
    with path.open("w") as file:
        for text, own in zip(read(name, part).texts, read(name, part).lists, strict=True):
            words = text.split() if name == "lid" else re.findall(_PEERS_TOKEN, text.lower())
            labels = [f"__label__{label}" for label in own]
            print(*labels, *(word for word in words if word != "</s>"), file=file)
    return path


def train_with_fasttext(lines: Path, model: Path, settings: dict[str, Any]) -> float:
    """By its program. Returns the CPU seconds."""
    flags = [str(each) for name, value in settings.items() for each in (f"-{name}", value)]
    command, start = [find_program("fasttext"), "supervised", "-verbose", "0"], cpu_seconds()
    files = ["-input", lines, "-output", model.with_suffix("")]
    subprocess.run([*command, *files, *flags], check=True, stderr=subprocess.DEVNULL)
    model.with_suffix(".vec").unlink()
    return cpu_seconds() - start


def tuned_fasttext(name: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        known, asked = (write_lines(name, part, Path(scratch, part)) for part in ("train", "test"))
        seconds = train_with_fasttext(known, model := Path(scratch, "m.bin"), tuned_settings(name))
        found = subprocess.check_output([find_program("fasttext"), "predict", model, asked])
    return read(name, "test").hit_rate(
        found.decode().replace("__label__", "").splitlines()
    ), seconds


def accuracy(arguments: argparse.Namespace) -> str:
    """With --fasttext, its run stands between those of the seeds."""
    rows = []
    for name in arguments.sets:
        known, asked, runs, peer = read(name, "train"), read(name, "test"), [], []
        for seed in range(1, 1 + arguments.seeds):
            start = cpu_seconds()
            model = Classifier(*known, seed=seed, workers=arguments.workers)
            seconds, result = cpu_seconds() - start, evaluation.classification(model, *asked)
            shares = np.array([result.accuracy, result.micro.f1, model.held_out])
            runs.append([*100 * shares, calibration_error(model, asked), seconds])
            peer = peer or (means([tuned_fasttext(name)]) if arguments.fasttext else ["", ""])
        rows.append([name, *means(runs), *peer])
        print(rows[-1], file=sys.stderr)
    header = ["set", "right", "micro-F1", "held out", "calibration error", "CPU seconds"]
    return table([*header, "fastText", "its CPU seconds"], rows)


def svm(arguments: argparse.Namespace) -> str:
    """Tf-idf of words, pairs and runs of 2 to 5 characters, and a linear SVM for each label."""
    from sklearn import feature_extraction, metrics, multiclass, pipeline, preprocessing, svm

    rows, tfidf = [], feature_extraction.text.TfidfVectorizer
    for name in arguments.sets:
        known, asked, start = read(name, "train"), read(name, "test"), cpu_seconds()
        names = preprocessing.MultiLabelBinarizer().fit(known.lists + asked.lists)
        features = pipeline.make_union(
            tfidf(token_pattern=_PEERS_TOKEN, ngram_range=(1, 2), sublinear_tf=True),
            tfidf(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        )
        model = pipeline.make_pipeline(
            features, multiclass.OneVsRestClassifier(svm.LinearSVC(C=0.5))
        )
        model.fit(known.texts, names.transform(known.lists))
        seconds, scores = cpu_seconds() - start, model.decision_function(asked.texts)
        with_best = (scores > 0) | (scores == scores.max(axis=1, keepdims=True))
        truth = names.transform(asked.lists)
        f1 = [
            100 * metrics.f1_score(truth, given, average="micro")
            for given in (scores > 0, with_best)
        ]
        rows.append(
            [name, *means([[asked.hit_rate(names.classes_[scores.argmax(axis=1)]), *f1, seconds]])]
        )
        print(rows[-1], file=sys.stderr)
    return table(["set", "right", "micro-F1", "with its best label", "CPU seconds"], rows)


def word_vectors(arguments: argparse.Namespace) -> str:
    """The preset's, from Wikipedia. Each seed takes another 200 texts of `news`."""
    path = Path(arguments.vectors or folder("") / "wikipedia.zipfvec")
    if not path.exists():
        Word2Vec(corpus_file=text_file("wiki50"), preset="best").wv.save(path)
    both, rows = (None, KeyedVectors.load(path)), []
    for name, few in [("news", 200), *((name, 0) for name in arguments.sets)]:
        known, asked, runs = read(name, "train"), read(name, "test"), []
        for seed in range(1, 1 + arguments.seeds):
            given = known.chosen(np.arange(seed * few) >= (seed - 1) * few) if few else known
            runs.append([hit_rate(Classifier(*given, each, seed=seed), asked) for each in both])
        rows.append([name, len(given.texts), *means(runs)])
    return table(["set", "texts", "alone", "with vectors"], rows)


def answers(arguments: argparse.Namespace) -> str:
    """The speed of a freshly loaded model, in turn on one thread and two, and its size."""
    rows = []
    for name in arguments.sets:
        model, asked = Classifier(*read(name, "train")), read(name, "test")
        model.save(file := io.BytesIO())
        megabytes, speeds = sum(len(text.encode()) for text in asked.texts) / 1e6, []
        for workers in [1, 2] * 3:
            loaded = Classifier.load(io.BytesIO(file.getvalue()))
            loaded.workers, start = workers, time.perf_counter()
            loaded.predict(asked.texts)
            speeds.append(megabytes / (time.perf_counter() - start))
        rates = hit_rate(model, asked), hit_rate(model.compressed(1), asked)
        figures = *np.median(np.reshape(speeds, (3, 2)), axis=0), file.tell() / 1e6, *rates
        rows.append([name, *means([figures])])
    return table(["set", "MB a second", "on 2 threads", "file's MB", "right", "at 1 MB"], rows)


def sharing(arguments: argparse.Namespace) -> str:
    """The ranks run the command, and so split the training file."""
    rows, path = [], folder("") / "ranks.zipfvec"
    for name in arguments.sets:
        known, asked, runs = read(name, "train"), read(name, "test"), []
        for seed in range(1, 1 + arguments.seeds):
            models = [Classifier(*known, seed=seed, workers=1)]
            with patch.dict(os.environ, ZIPFVEC_INTERLEAVE="1"):
                models.append(Classifier(*known, seed=seed, workers=64))
            train = f"train --model classifier --mpi --workers 1 --quiet --seed {seed} -o".split()
            files = path, data(f"labelled/{name}/train.txt.xz")
            command = [find_program("mpiexec"), "-n", "4", find_program("zipfvec"), *train, *files]
            subprocess.run(command, check=True, capture_output=True)
            runs.append([hit_rate(each, asked) for each in (*models, Classifier.load(path))])
        rows.append([name, *means(runs)])
        print(rows[-1], file=sys.stderr)
    return table(["set", "1 worker", "64 interleaved", "4 ranks"], rows)


def updates(arguments: argparse.Namespace) -> str:
    """An update brings a fifth of the texts, or else all texts of a tenth of the labels."""
    rows = []
    for name in arguments.sets:
        known, asked = read(name, "train"), read(name, "test")
        afresh = Classifier(*known)
        rows.append([name, f"{hit_rate(afresh, asked):.1f}"])
        late = set(afresh.labels[2::10])
        fifth, of_late = (
            np.arange(len(known.texts)) % 5 == 0,
            [late & {*own} for own in known.lists],
        )
        for flags in fifth, np.array(of_late, bool):
            model = Classifier(*known.chosen(~flags))
            before = hit_rate(model, asked)
            model.update(*known.chosen(flags))
            rows[-1].append(f"{before:.1f}, {hit_rate(model, asked):.1f}")
    return table(["set", "afresh", "before and after texts", "before and after labels"], rows)


def generated(count: int, labels: int, seed: int) -> Iterator[str]:
    """Lines of 12 words by Zipf's law, 3 of them among a label's own 8, and an order's number."""
    random = np.random.default_rng(0)
    letters = random.integers(ord("a"), ord("z") + 1, (1_000_000, 7), np.uint8)
    words = np.array([row.tobytes().decode() for row in letters], object)
    own, random = random.integers(500, len(words), (labels, 8)), np.random.default_rng(seed)
    for first in range(0, count, 100_000):
        chosen = random.integers(labels, size=min(count - first, 100_000))
        ids = (len(words) ** random.random((len(chosen), 12))).astype(int) - 1
        ids[:, :3] = own[chosen[:, None], random.integers(8, size=(len(chosen), 3))]
        texts, orders = words[random.permuted(ids, axis=1)], random.integers(10**8, size=len(ids))
        for label, text, order in zip(chosen, texts, orders, strict=True):
            yield f"__label__{label} {' '.join(text)} {order}\n"


def scale(arguments: argparse.Namespace) -> str:
    known, asked = (folder("", "generated") / f"labelled-{part}.txt" for part in ("train", "test"))
    for seed, (path, count) in enumerate([(known, arguments.texts), (asked, 10_000)], 1):
        with path.open("w") as file:
            file.writelines(generated(count, arguments.labels, seed))
    start = time.perf_counter()
    model = Classifier(known, workers=arguments.workers, progress=True)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    known.unlink()
    return (
        f"{arguments.texts:,} texts, {len(model.labels):,} labels: {seconds:.0f} s, "
        f"{peak * 1024 / 1e9:.1f} GB, {evaluation.classification(model, asked).accuracy:.1%} right"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--fasttext", action="store_true", help="Run its program too")
    parser.add_argument("--vectors", help="In place of the preset's")
    parser.add_argument("--texts", type=int, default=10_000_000)
    parser.add_argument("--labels", type=int, default=20)
    experiments = accuracy, svm, word_vectors, answers, sharing, updates, scale
    run_experiments(parser, "classifier", *experiments)


if __name__ == "__main__":
    main()
