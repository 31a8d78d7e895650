"""Measure one rank's rates on a large model, and estimate from them what a cluster gains.

The corpus is drawn from Zipf's law. The other ranks are played by copies of this one's messages.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from workloads import QUICK
from zipfvec import Word2Vec, _core
from zipfvec.io.figures import table
from zipfvec.training.mpi import default_rounds
from zipfvec.training.ranks import Ranks, Report

SAMPLED_ROUNDS = 16


class Meter(Ranks):
    """Times an epoch's training, and exchanges in which every row that is due has changed."""

    def __init__(self, ranks: int) -> None:
        self._ranks = ranks
        self.tables: list[np.ndarray] = []
        self.seconds: Counter[str] = Counter()
        self.megabytes: Counter[str] = Counter()

    def _timed(self, name: str, work: Callable[..., Any], *arguments: Any) -> Any:
        start = time.perf_counter()
        result = work(*arguments)
        self.seconds[name] += time.perf_counter() - start
        return result

    def train(
        self, trainer: _core.Trainer, corpus: _core.Corpus, epoch: _core.Pass, report: Report
    ) -> _core.Tally:
        self._trainer, self._pass = trainer, (corpus, epoch)
        return self._timed("training", trainer.train, corpus, epoch, report)

    def epoch(self, rounds: int, rate: float) -> tuple[float, float]:
        """A rank's seconds of packing and merging in an epoch, and the megabytes that it sends."""
        self.seconds, self.megabytes = Counter(training=self.seconds["training"]), Counter()
        self._trainer.load([*self.tables, None, None, None], *self._pass)
        replica = self._timed("once", _core.Replica, self._trainer, True)
        exchange = self._timed("once", _core.Exchange, replica, 0, self._ranks, rounds)
        for name in ["once"] + ["rounds"] * SAMPLED_ROUNDS:
            for weights in self.tables:
                weights += 0.02 * (1 + np.abs(weights[:, :1]))
            self._trainer.load([*self.tables, None, None, None], *self._pass)
            message, sizes = self._timed(name, exchange.pack, 1, rate, name == "once")
            self._timed(name, exchange.combine, np.tile(message[: sizes[0]], self._ranks))
            self._timed(name, exchange.apply, message.copy(), 1)
            self.megabytes[name] += 2 * message.nbytes / 1e6
        seconds, megabytes = (
            total["once"] + total["rounds"] * rounds / SAMPLED_ROUNDS
            for total in (self.seconds, self.megabytes)
        )
        return seconds, megabytes


def zipf_corpus(words: int, tokens: int) -> np.ndarray:
    """Every word is in it."""
    drawn = words ** np.random.default_rng(1).random(tokens)
    return np.append(drawn.astype(int), np.arange(words) + 1).reshape(-1, 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1_000_000, help="A multiple of 100")
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--sg", type=int, default=1)
    parser.add_argument("--machines", type=int, default=32)
    parser.add_argument("--cores", type=int, default=32, help="Of each machine")
    parser.add_argument("--gigabits", type=float, nargs="+", default=[100, 25, 10])
    parser.add_argument("--tokens", type=float, nargs="+", default=[1e8, 3e8, 1e9, 3e9, 1e10])
    arguments = parser.parse_args()
    corpus, meter = zipf_corpus(arguments.words, 9_000_000), Meter(arguments.machines)
    settings = QUICK.settings | {"vector_size": arguments.size, "min_count": 1}
    model = Word2Vec(corpus, sg=arguments.sg, comm=meter, **settings)
    meter.tables = [model.wv.vectors, model.syn1neg]
    scale = model.workers / arguments.cores
    per_token, rows, costs = meter.seconds["training"] / corpus.size * scale, [], {}
    for tokens in arguments.tokens:
        rounds = default_rounds(int(tokens), arguments.machines)
        if rounds not in costs:
            costs[rounds] = meter.epoch(rounds, model.alpha / 2)
        alone, merging, gigabytes = (
            tokens * per_token,
            costs[rounds][0] * scale,
            costs[rounds][1] / 1e3,
        )
        training = alone / arguments.machines
        gains = [
            alone / (merging + max(training, 8 * gigabytes / speed)) for speed in arguments.gigabits
        ]
        figures = alone, training, merging, gigabytes, *gains
        rows.append([f"{tokens:.0e}", rounds, *(f"{figure:.1f}" for figure in figures)])
    header = "tokens", "rounds", "s alone", "s training", "s merging", "GB sent"
    print(table([*header, *(f"gain at {speed:g} Gb/s" for speed in arguments.gigabits)], rows))


if __name__ == "__main__":
    main()
