"""Time the library's other jobs beside their peers, in interleaved rounds.

python bench/answers.py tokenize RAW_TEXT
python bench/answers.py phrases TEXT
python bench/answers.py embed VECTORS TEXT
python bench/answers.py exact VECTORS        (or approximate, load or analogies)
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from records import folder
from zipfvec import LineSentence, Phrases, datasets, evaluation
from zipfvec.corpus.tokenizer import tokenize
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors
from zipfvec.vectors.embedding import WEIGHTS


def race(calls: dict[str, Callable[[], Any]], rounds: int = 3) -> dict[str, Any]:
    """Prints each call's time over the first's, and returns what each gave."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    results = {}
    for _, (name, call) in product(range(rounds), calls.items()):
        start = time.perf_counter()
        results[name] = call()
        seconds[name].append(time.perf_counter() - start)
    first = next(iter(seconds.values()))
    rows = [
        [name, f"{median(s):.3f}", f"{median(np.divide(s, first)):.2f}"]
        for name, s in seconds.items()
    ]
    print(table(["call", "seconds", "relative"], rows))
    return results


def tokenizers(path: str) -> None:
    from gensim.utils import simple_preprocess

    texts = Path(path).read_text("utf-8", "replace").split("\n\n")
    counts = race({
        "zipfvec": lambda: sum(len(tokenize(text)) for text in texts),
        "simple_preprocess": lambda: sum(len(simple_preprocess(text)) for text in texts),
    })  # fmt: skip
    print("Tokens:", counts)


def embedding(vectors: str, path: str) -> None:
    wv = load_vectors(vectors)
    with Path(path).open(encoding="utf-8") as lines:
        texts = [tokens for tokens in map(str.split, islice(lines, 10_000)) if tokens]
    theirs = wv.to_gensim()
    race({
        "embed": lambda: wv.embed(texts),
        "get_mean_vector": lambda: [wv.get_mean_vector(text) for text in texts],
        "gensim's get_mean_vector": lambda: [theirs.get_mean_vector(text) for text in texts],
    })  # fmt: skip
    parts, rows = [datasets.fetch(name) for name in ("stsb-dev", "stsb-test")], []
    for weights, whiten in product(WEIGHTS, (False, True)):
        results = [
            evaluation.sentence_similarity(wv, p, weights=weights, whiten=whiten) for p in parts
        ]
        rows.append([weights, whiten, *(f"{100 * result.spearman:.1f}" for result in results)])
    print(table(["weights", "whitened", "dev", "test"], rows))


def _some_keys(wv: Any, count: int) -> tuple[np.ndarray, list[Any]]:
    rows = np.random.default_rng(1).choice(len(wv), count, replace=False)
    return rows, [wv.index_to_key[row] for row in rows]


def _print_recall(found: np.ndarray, exact: np.ndarray) -> None:
    shared = [np.isin(a, b) for a, b in zip(exact, found, strict=True)]
    print(f"Recall at 10: {np.mean(shared):.3f}")


def exact(vectors: str) -> None:
    import faiss

    wv = load_vectors(vectors)
    (rows, keys), units = _some_keys(wv, 8192), wv.get_normed_vectors()
    index = faiss.IndexFlatIP(wv.vector_size)
    index.add(units)
    results = race({
        "neighbours": lambda: wv.neighbours(keys)[0],
        "IndexFlatIP": lambda: index.search(units[rows], 11)[1][:, 1:],
    })  # fmt: skip
    _print_recall(*results.values())


def approximate(vectors: str) -> None:
    wv, start = load_vectors(vectors), time.perf_counter()
    _, keys = _some_keys(wv, 2048)
    wv.neighbours(keys[:1], exact=False)
    print(f"{len(wv):,} keys; the index took {time.perf_counter() - start:.0f} s")
    results = race({
        "exact=False": lambda: wv.neighbours(keys, exact=False)[0],
        "exact": lambda: wv.neighbours(keys)[0],
    })  # fmt: skip
    _print_recall(*results.values())
    race({
        "50 keys, one by one": lambda: [wv.neighbours(k, exact=False) for k in keys[:50]],
        "exact, one by one": lambda: [wv.neighbours(k) for k in keys[:50]],
    })  # fmt: skip


def loading(vectors: str) -> None:
    import gensim

    wv, path = load_vectors(vectors), str(folder("answers") / "vectors")
    for binary, header in ((True, True), (False, True), (False, False)):
        wv.save_word2vec_format(path, binary=binary, write_header=header)
        print(options := {"binary": binary, "no_header": not header})
        race({
            kind.__module__: partial(kind.load_word2vec_format, path, **options)
            for kind in (type(wv), gensim.models.KeyedVectors)
        })  # fmt: skip


def analogies(vectors: str) -> None:
    theirs, questions = (wv := load_vectors(vectors)).to_gensim(), str(datasets.fetch("google"))
    print(race({
        "zipfvec": lambda: wv.evaluate_word_analogies(questions)[0],
        "gensim": lambda: theirs.evaluate_word_analogies(questions)[0],
    }))  # fmt: skip


def phrases(path: str) -> None:
    import gensim

    sentences = list(LineSentence(path))
    print(race({
        "zipfvec": lambda: len(Phrases(sentences).export_phrases()),
        "gensim": lambda: len(gensim.models.Phrases(sentences).export_phrases()),
    }))  # fmt: skip


def main() -> None:
    jobs = {"tokenize": tokenizers, "embed": embedding, "load": loading}
    jobs |= {job.__name__: job for job in (exact, approximate, analogies, phrases)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("files", nargs="+")
    arguments = parser.parse_args()
    jobs[arguments.job](*arguments.files)


if __name__ == "__main__":
    main()
