"""Draw settings at random, and train with each by default and on floats.

The text has planted topics. The default must find them as floats do, and spread its variance over
the dimensions as they do. The tests run the first few draws.
"""

from __future__ import annotations

import argparse
import logging
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from io import StringIO
from typing import Any, NamedTuple

import numpy as np

from zipfvec import DivergenceError, FastText, KeyedVectors, Word2Vec

TOPICS, WORDS_IN_TOPIC = 20, 30
MOST_WORK = 3e9
"""Multiplications in one epoch's scores. It decides how long a draw's text is."""
PURITY_MARGIN, SPREAD_MARGIN = 0.05, 0.15


class Result(NamedTuple):
    purity: float
    """The share of words whose nearest neighbour has their topic."""
    spread: float
    """The share of the dimensions that would give this spread, if the rest had no variance."""
    is_int16: bool


@dataclass(frozen=True)
class Draw:
    number: int
    settings: dict[str, Any]
    tokens: int
    letters: int
    """Of a word. Without any, there are no sub-words."""
    warm_scale: float | None
    """What the vectors that it starts from are multiplied by."""
    second_rate: float | None

    @classmethod
    def of(cls, number: int) -> Draw:
        random = np.random.default_rng(number)

        def between(least: float, most: float) -> float:
            """Even in the logarithm, with more weight at both ends."""
            share = np.clip(random.uniform(-0.05, 1.1), 0, 1)
            return float(least * (most / least) ** share)

        def sometimes(chance: float) -> bool:
            return bool(random.random() < chance)

        while True:
            size = round(between(1, 64) if sometimes(0.25) else between(64, 2048))
            window, noise, sg = round(between(1, 200)), round(between(1, 300)), sometimes(0.4)
            objectives = [{"negative": noise}] * 3 + [
                {"hs": 1, "negative": 0},
                {"hs": 1, "negative": noise},
                {"nce": noise},
            ]
            settings: dict[str, Any] = dict(objectives[random.integers(len(objectives))])
            rows = 10 * settings.get("hs", 0) + (0 if settings.get("negative") == 0 else noise + 1)
            tokens = min(MOST_WORK / size / (window * rows if sg else window + rows), 60_000)
            if tokens * (window if sg else 1) >= 40_000 and tokens >= 5000:
                break
        settings |= {"vector_size": size, "window": window, "sg": int(sg), "epochs": 3}
        settings |= {"shrink_windows": sometimes(0.75), "sample": 1e-3 * sometimes(0.3)}
        if sometimes(0.4):
            settings |= {"init_range": 0.5, "node_range": 0}  # As the binary starts.
        if sometimes(0.4):
            settings["alpha"] = between(0.005, 0.1)
        if not sg and sometimes(0.3):
            settings |= {"position_weights": 1} if sometimes(0.5) else {"recency": between(0.5, 1)}
        if sometimes(0.15):
            settings |= {"deterministic": True, "shards": 4}
        return cls(
            number,
            settings,
            int(tokens),
            letters=round(between(4, 90)) if sometimes(0.3) else 0,
            warm_scale=between(0.001, 10) if sometimes(0.2) else None,
            second_rate=between(0.002, 0.05) if sometimes(0.2) else None,
        )

    def text(self) -> tuple[list[list[str]], dict[str, int]]:
        """The sentences, and each word's topic, of which its spelling tells nothing."""
        random = np.random.default_rng(self.number)
        letters = random.choice(list("abcdefghijklmnop"), (TOPICS * WORDS_IN_TOPIC, self.letters))
        words = [f"{''.join(row)}{n}" for n, row in enumerate(letters)]
        topic_of = random.permutation(len(words)) % TOPICS
        by_topic = np.array(words, object)[np.argsort(topic_of)].reshape(TOPICS, -1)
        length = min(max(20, 2 * self.settings["window"]), self.tokens // (3 * TOPICS))
        topics = np.tile(np.arange(self.tokens // length)[:, None] % TOPICS, length)
        is_stray = random.random(topics.shape) < 0.3
        topics[is_stray] = random.integers(TOPICS, size=is_stray.sum())
        odds = 1 / np.arange(2, WORDS_IN_TOPIC + 2)
        ranks = random.choice(WORDS_IN_TOPIC, topics.shape, p=odds / odds.sum())
        return by_topic[topics, ranks].tolist(), dict(zip(words, topic_of, strict=True))

    def train(self, precision: str, seed: int) -> Result:
        sentences, topic_of = self.text()
        given = self.settings | {"seed": seed, "workers": 1, "min_count": 1}
        kind = FastText if self.letters else Word2Vec
        model = kind(precision=precision, **given)
        model.build_vocab(sentences)
        if self.warm_scale:
            size = given["vector_size"]
            known = Word2Vec(sentences, vector_size=size, workers=1, precision="float32").wv
            vectors = self.warm_scale * known.vectors
            model.warm_start(KeyedVectors.from_vectors(known.index_to_key, vectors))
        logger, handler = logging.getLogger("zipfvec"), logging.StreamHandler(log := StringIO())
        level = logger.level
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            model.train(sentences, epochs=model.epochs)
            if self.second_rate:
                model.train(sentences, epochs=1, start_alpha=self.second_rate)
        except DivergenceError:
            return Result(0, 0, False)
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
        topics = np.array([topic_of[str(key)] for key in model.wv.index_to_key])
        variances = model.wv.vectors.astype(float).var(axis=0)
        return Result(
            float(np.mean(topics[model.wv.neighbours(topn=1)[0][:, 0]] == topics)),
            float(variances.mean() ** 2 / np.mean(variances**2)),
            "on int16" in log.getvalue(),
        )


class Comparison(NamedTuple):
    draw: Draw
    default: Result
    floats: Result
    holds: bool


def compare(draw: Draw) -> Comparison:
    """Seeds differ too. So where the first falls short, the medians of five decide."""
    runs: dict[str, list[Result]] = {"auto": [], "float32": []}
    for seeds in ([1], [2, 3, 4, 5]):
        for precision, results in runs.items():
            results += [draw.train(precision, seed) for seed in seeds]
        default, floats = (Result(*np.median(each, axis=0).tolist()) for each in runs.values())
        holds = (
            default.purity >= floats.purity - PURITY_MARGIN
            and default.spread >= (1 - SPREAD_MARGIN) * floats.spread
        )
        if holds:
            break
    return Comparison(draw, default, floats, holds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=500)
    parser.add_argument("--first", type=int, default=0)
    arguments, done = parser.parse_args(), []
    numbers = range(arguments.first, arguments.first + arguments.draws)
    with ProcessPoolExecutor(2) as pool:
        for each in pool.map(compare, map(Draw.of, numbers)):
            done.append(each)
            if not each.holds:
                print(each, flush=True)
    fixed = [each for each in done if each.default.is_int16]
    print(f"{sum(each.holds for each in done)} of {len(done)} draws hold")
    if fixed:
        default, floats = np.mean([(e.default.purity, e.floats.purity) for e in fixed], axis=0)
        print(
            f"{len(fixed)} reach 16 bits. Their purity is {default:.3f}, and {floats:.3f} on floats"
        )
    raise SystemExit(not all(each.holds for each in done))


if __name__ == "__main__":
    main()
