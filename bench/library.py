"""Time the library's other jobs beside gensim's: loading vectors, analogies and phrases."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import gensim.models

import zipfvec.models
from zipfvec import LineSentence, datasets
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors

LIBRARIES = (zipfvec.models, gensim.models)


def race(name: str, job: Callable[[Any], object], repeats: int) -> list[str]:
    """``job`` takes a library and returns a figure on which the two should agree."""
    seconds: tuple[list[float], ...] = ([], [])
    figures = ["", ""]
    for _ in range(repeats):
        for index, library in enumerate(LIBRARIES):
            start = time.perf_counter()
            figures[index] = str(job(library))
            seconds[index].append(time.perf_counter() - start)
    ours, theirs = map(median, seconds)
    return [name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", help="Vectors to load and evaluate")
    parser.add_argument("corpus", help="Text to find phrases in")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    wv, rows = load_vectors(arguments.vectors), []
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "vectors"))
        for name, binary, header in (
            ("binary", True, True),
            ("text", False, True),
            ("GloVe", False, False),
        ):
            wv.save_word2vec_format(path, binary=binary, write_header=header)
            options = {"binary": binary, "no_header": not header}

            def load(library: Any, options: dict[str, bool] = options) -> int:
                return len(library.KeyedVectors.load_word2vec_format(path, **options))

            rows.append(race(f"load {name} (rows)", load, arguments.repeats))

    tables, questions = (
        dict(zip(LIBRARIES, (wv, wv.to_gensim()), strict=True)),
        str(datasets.fetch("google")),
    )

    def analogies(library: Any) -> float:
        return round(100 * tables[library].evaluate_word_analogies(questions)[0], 2)

    rows.append(race("analogies (accuracy)", analogies, arguments.repeats))
    sentences = list(LineSentence(arguments.corpus))

    def phrases(library: Any) -> int:
        return len(library.Phrases(sentences).export_phrases())

    rows.append(race("phrases (found)", phrases, arguments.repeats))
    print(table(("job", "zipfvec s", "gensim s", "ratio", "zipfvec figure", "gensim figure"), rows))


if __name__ == "__main__":
    main()
