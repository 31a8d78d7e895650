"""Score the default precision beside floats, on the runs that 16 bits could harm.

Each run has one worker, and two run at once.
The data come from the folder ZIPFVEC_DATA, as for quality.py.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from measure import run_process
from records import find_program, kept, place
from tasks import TASKS, google, text_file
from workloads import PAPER
from zipfvec import FastText, KeyedVectors, Word2Vec
from zipfvec.io.figures import table

WIDE = PAPER.settings | {"vector_size": 300}
FASTTEXT = "-size 300 -minn 3 -maxn 6 -alpha 0.05 -sample 1e-4 -iter 5 -noise power:0.5"


def whole_text(kind: type[Word2Vec] = Word2Vec, **settings: Any) -> float:
    return google(kind(corpus_file=text_file("wiki50"), **{"min_count": 10} | settings).wv)


def little_text(**settings: Any) -> float:
    job = TASKS["english-200k"](settings["seed"])
    return job.score(Word2Vec(job.sentences, epochs=50, **settings).wv)


def german_subwords(**settings: Any) -> float:
    """At fastText's rate, where a few n-grams outgrow every word."""
    model = FastText(corpus_file=text_file("german"), alpha=0.05, sample=1e-4, **settings)
    return TASKS["german"](1).score(model.wv)


def flags_on(text: str, flags: str, precision: str, seed: int, workers: int) -> float:
    """The flags of another program's script, on 10 million tokens."""
    with TemporaryDirectory() as folder:
        output = Path(folder, "vectors.bin")
        fixed = f"-precision {precision} -seed {seed} -threads {workers} -binary 1 -debug 0"
        files = ["-train", str(text_file(text)), "-output", str(output)]
        run_process([find_program("zipfvec-train"), *files, *flags.split(), *fixed.split()])
        return TASKS[text](1).score(KeyedVectors.load_word2vec_format(output, binary=True))


def fine_tuned(precision: str, **settings: Any) -> float:
    job = TASKS["english-2m"](settings["seed"])
    model = Word2Vec(job.sentences, precision="float32", **settings)
    model.precision = precision
    model.train(job.sentences, epochs=5, start_alpha=0.001)
    return job.score(model.wv)


def warm_started(scale: float, precision: str, **settings: Any) -> float:
    job = TASKS["english-2m"](settings["seed"])
    known = Word2Vec(job.sentences, precision="float32", **settings).wv
    model = Word2Vec(precision=precision, **settings)
    model.build_vocab(job.sentences)
    model.warm_start(KeyedVectors.from_vectors(known.index_to_key, scale * known.vectors))
    model.train(job.sentences, epochs=5)
    return job.score(model.wv)


english = partial(flags_on, "english-10m")
CASES: dict[str, tuple[Callable[..., float], int]] = {
    "cbow": (partial(whole_text, **PAPER.settings), 3),
    "skip-gram": (partial(whole_text, **PAPER.settings, sg=1), 3),
    "cbow-300": (partial(whole_text, **WIDE), 3),
    "skip-gram-300": (partial(whole_text, **WIDE, sg=1), 3),
    "20-epochs": (partial(whole_text, **PAPER.settings | {"epochs": 20}), 1),
    "preset": (partial(whole_text, preset="best"), 3),
    "subword-preset": (partial(whole_text, FastText, preset="best"), 1),
    "subwords": (partial(german_subwords, epochs=3), 2),
    "subwords-skip-gram": (partial(german_subwords, epochs=3, sg=1), 2),
    # demo-word.sh, and its like for analogies, classes and accuracy.
    "demo-word": (partial(english, "-size 200 -window 8 -negative 25 -sample 1e-4 -iter 15"), 2),
    "demo-phrases": (
        partial(english, "-size 200 -window 10 -negative 25 -sample 1e-5 -iter 15"),
        2,
    ),
    "demo-big-model": (
        partial(english, "-size 500 -window 10 -negative 10 -sample 1e-5 -iter 3 -min-count 10"),
        3,
    ),
    "fasttext-skip-gram-300": (partial(flags_on, "german", f"-cbow 0 {FASTTEXT}"), 1),
    "fasttext-cbow-300": (partial(flags_on, "german", f"-cbow 1 {FASTTEXT}"), 1),
    "50-epochs": (little_text, 6),
    "50-epochs-skip-gram": (partial(little_text, sg=1), 6),
    "fine-tuned": (fine_tuned, 1),
    "warm": (partial(warm_started, 1), 1),
    "warm-large": (partial(warm_started, 3), 1),
    "warm-small": (partial(warm_started, 0.01), 1),
}
"""Each with its number of seeds."""


def score(case: str, precision: str, seed: int) -> float:
    run = partial(CASES[case][0], precision=precision, seed=seed, workers=1)
    return kept(place([case, precision, seed]), run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    cases = parser.parse_args().cases
    for name in ("wiki50", "english-10m", "german"):
        text_file(name)
    with ProcessPoolExecutor(2) as pool:
        runs = {
            (case, precision): [
                pool.submit(score, case, precision, 1 + n) for n in range(CASES[case][1])
            ]
            for case in cases
            for precision in ("float32", "auto")
        }
    means = {key: mean(run.result() for run in seeds) for key, seeds in runs.items()}
    rows = [
        [case, CASES[case][1], f"{means[case, 'float32']:.2f}", f"{means[case, 'auto']:.2f}"]
        for case in cases
    ]
    print(table(("case", "seeds", "floats", "default"), rows))


if __name__ == "__main__":
    main()
