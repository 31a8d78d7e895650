"""Measure fastText's classifiers in zipfvec, beside fastText and its faster forks.

It needs fastText's program, and for `prediction` and `memory` fasttext-turbo and fasttext-new.
"""

import argparse
import importlib
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np

from classifier import SETS, cpu_seconds, read, train_with_fasttext, tuned_settings, write_lines
from experiments import run_experiments
from records import folder
from tasks import data
from zipfvec import DivergenceError, fasttext
from zipfvec.io.figures import table

OURS, PEERS = "zipfvec.fasttext", ("fasttext", "fasttext_new")
_WORK = folder("", "fasttext")


def trained(name: str, **settings: Any) -> str:
    """By fastText, on the raw texts."""
    model, known = _WORK / f"{name}.bin", read(name, "train")
    if not model.exists():
        pairs = zip(known.labels, known.texts, strict=True)
        (lines := _WORK / "raw").write_text("".join(f"__label__{a} {b}\n" for a, b in pairs))
        train_with_fasttext(lines, model, {"thread": 1, **settings})
    return str(model)


def jobs() -> dict[str, tuple[str, list[str]]]:
    reviews = read("imdb", "test").texts
    return {
        "filter, on imdb": (trained("imdb", wordNgrams=2), reviews),
        "languages, on 8 MB of imdb": (trained("lid", minn=2, maxn=4, dim=16), reviews[:6200]),
        "lid.176.ftz, on lid": (str(data("fasttext/lid.176.ftz")), read("lid", "test").texts),
    }


def timed_answers(module: str, path: str, texts: list[str], way: str) -> tuple[float, list[str]]:
    """The model is loaded anew, so that it remembers no words."""
    model = importlib.import_module(module).load_model(path)
    model.workers, start = 1 + (way == "two threads"), time.perf_counter()
    if way == "one text a call":
        labels = [model.predict(text)[0] for text in texts]
    else:
        labels = model.predict(texts)[0]
    return time.perf_counter() - start, [own[0] for own in labels]


def prediction(arguments: argparse.Namespace) -> str:
    """A ratio is the median over the rounds, against the peer whose median is faster."""
    os.environ["RAYON_NUM_THREADS"], rows = "1", []
    runs = [(module, way) for way in ("a batch", "one text a call") for module in (*PEERS, OURS)]
    runs.insert(3, (OURS, "two threads"))
    for job, (path, texts) in jobs().items():
        seconds, labels = defaultdict(list), {}
        for module, way in runs * arguments.rounds:
            taken, labels[module, way] = timed_answers(module, path, texts, way)
            seconds[module, way].append(taken)
        megabytes = sum(len(text.encode()) for text in texts) / 1e6
        for way in "a batch", "one text a call", "two threads":
            others = [(OURS, "a batch")] if way == "two threads" else [(p, way) for p in PEERS]
            other, ours = min(others, key=lambda run: median(seconds[run])), (OURS, way)
            speeds = [f"{megabytes / median(seconds[run]):.1f}" for run in (ours, other)]
            ratio = np.median(np.divide(seconds[other], seconds[ours]))
            same = np.mean(np.equal(labels[ours], labels[other]))
            rows.append([job, way, *speeds, other[0], f"{ratio:.2f}", f"{same:.3%}"])
    return table(["job", "way", "MB/s", "the other's", "which is", "ratio", "same labels"], rows)


_MEMORY = """
import importlib, re, sys, time
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 976.6
module = importlib.import_module(sys.argv[1])
before, start = peak(), time.perf_counter()
model = module.load_model(sys.argv[2])
seconds = time.perf_counter() - start
for line in sys.stdin:
    model.predict(line[:-1])
print(f"{seconds:.2f} {peak() - before:.0f} {peak():.0f}")
"""


def memory(arguments: argparse.Namespace) -> str:
    """Of a process that loads a model and answers the job's texts."""
    rows = []
    for job, (path, texts) in jobs().items():
        for module in (OURS, *PEERS):
            command = [sys.executable, "-c", _MEMORY, module, path]
            found = subprocess.check_output(command, input="\n".join(texts) + "\n", text=True)
            rows.append([job, module, *found.split()])
    return table(["job", "module", "seconds to load", "MB for the model", "MB in all"], rows)


def lines_of(name: str) -> list[Path]:
    return [write_lines(name, part, _WORK / part) for part in ("train", "test")]


def our_run(known: Path, asked: Path, settings: dict[str, Any]) -> tuple[float, float]:
    """The precision at 1, and the CPU seconds. Like fastText's program, it saves the model."""
    start = cpu_seconds()
    try:
        fasttext.train_supervised(known, verbose=0, **settings).save_model(_WORK / "model.bin")
    except DivergenceError:
        return np.nan, np.nan
    seconds = cpu_seconds() - start
    return precision(asked), seconds


def their_run(known: Path, asked: Path, settings: dict[str, Any]) -> tuple[float, float]:
    try:
        seconds = train_with_fasttext(known, _WORK / "model.bin", settings)
    except subprocess.CalledProcessError:
        return np.nan, np.nan
    return precision(asked), seconds


def precision(asked: Path) -> float:
    return 100 * fasttext.load_model(_WORK / "model.bin").test(asked)[1]


def training(arguments: argparse.Namespace) -> str:

    figures = []
    for name in arguments.sets:
        given = *lines_of(name), tuned_settings(name)
        figures.append([*our_run(*given), *their_run(*given)])
        print(name, figures[-1], file=sys.stderr)
    figures.append(np.sum(figures, axis=0) / [len(figures), 1, len(figures), 1])
    names = [*arguments.sets, "all"]
    rows = [[name, *(f"{x:.1f}" for x in own)] for name, own in zip(names, figures, strict=True)]
    return table(["set", "right", "CPU seconds", "fastText", "its CPU seconds"], rows)


def settings(arguments: argparse.Namespace) -> str:
    """Drawn at random. NaN stands for a run that diverged."""
    rows, random = [], np.random.default_rng(arguments.seed)
    choices = {
        "loss": ["softmax", "softmax", "hs", "ova", "ns"],
        "lr": [0.1, 0.25, 0.5, 1.0],
        "epoch": [5, 10, 20],
        "dim": [8, 16, 50, 100],
        "wordNgrams": [1, 2, 3],
        "maxn": [0, 0, 4],
        "minCount": [1, 3],
    }
    for _ in range(arguments.draws):
        name = random.choice(["banking77", "trec", "sst2", "emotions", "cooking", "chinese"])
        drawn = {key: random.choice(own).item() for key, own in choices.items()}
        files, given = lines_of(name), drawn | {"minn": drawn["maxn"] // 2, "bucket": 200_000}
        found = [run(*files, given | {"thread": 1})[0] for run in (their_run, our_run)]
        with patch.dict(os.environ, ZIPFVEC_INTERLEAVE="1"):
            found.append(our_run(*files, given | {"thread": 64})[0])
        rows.append([name, *drawn.values(), *(f"{score:.1f}" for score in found)])
    return table(["set", *choices, "fastText", "zipfvec", "on 64 interleaved workers"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--draws", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    run_experiments(parser, "fasttext", prediction, memory, training, settings)


if __name__ == "__main__":
    main()
