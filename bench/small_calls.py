"""Time `train` on a few sentences, for a model of a million words, beside gensim."""

import argparse
import logging
import time
from statistics import median

import gensim.models
import numpy as np

import zipfvec
from zipfvec.io.figures import table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--tokens", type=int, nargs="+", default=[20, 1000, 100_000])
    parser.add_argument("--repeats", type=int, default=21)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    counts = {f"w{rank}": 5 + 10**7 // rank for rank in range(1, arguments.words + 1)}
    models = [library.Word2Vec(workers=2) for library in (zipfvec, gensim.models)]
    for model in models:
        model.build_vocab_from_freq(counts)
    random, rows = np.random.default_rng(0), []
    for tokens in arguments.tokens:
        seconds: list[list[float]] = [[], []]
        for _ in range(arguments.repeats):
            ranks = (arguments.words ** random.random((tokens // 20, 20))).astype(int)
            text = [[f"w{rank}" for rank in line] for line in ranks.tolist()]
            for model, times in zip(models, seconds, strict=True):
                start = time.perf_counter()
                model.train(text, total_examples=len(text), epochs=1)
                times.append(time.perf_counter() - start)
        ours, theirs = (1000 * median(times) for times in seconds)
        rows.append([tokens, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"])
    print(table(("tokens", "zipfvec ms", "gensim ms", "speed"), rows))


if __name__ == "__main__":
    main()
