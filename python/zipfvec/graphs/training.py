"""From a graph to its nodes' input and output rows, by skip-gram on walks."""

import zlib
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.corpus.inputs import Reading
from zipfvec.corpus.walks import Walking, WalkSettings, by_falling_count
from zipfvec.graphs.tables import degrees
from zipfvec.training.progress import Progress
from zipfvec.training.ranks import Ranks
from zipfvec.training.settings import for_core
from zipfvec.training.tables import NO_TREE
from zipfvec.vectors.rearranging import with_room

_MOST_IDS_HELD = 1 << 25
"""On a rank. More walks than that are taken and trained on in rounds."""
_TRIAL_WALKS = 20_000


def noise_weights(counts: Array) -> Array:
    return np.sqrt(counts)


def _density(graph: _core.Graph) -> float:
    """The fourth root of the mean degree, among the nodes that have edges."""
    return float(len(graph.targets) / np.count_nonzero(degrees(graph))) ** 0.25


def usual_window(graph: _core.Graph) -> int:
    """In a dense graph, a few steps lead nearly anywhere."""
    return int(np.clip(round(12 / _density(graph)), 3, 10))


def usual_walks(graph: _core.Graph, settings: WalkSettings, reading: Reading) -> int:
    """Dense graphs need more steps for each node, and large ones can afford fewer."""
    walking = Walking(graph, settings, reading)
    steps = max(min(560 * _density(graph), 1e8 / walking.nodes), 400, 100_000 / walking.nodes)
    length = walking.take(0, _TRIAL_WALKS).counts().sum() / _TRIAL_WALKS  # Dead ends shorten them.
    return int(np.ceil(steps / max(length, 4)))


@dataclass
class Training:
    values: dict[str, Any]
    """Word2vec's settings."""
    walk_settings: WalkSettings
    reading: Reading
    ranks: Ranks
    progress: bool | None

    def _require_one_graph(self, graph: _core.Graph) -> None:
        parts = (graph.starts, graph.targets, graph.weights) if self.ranks.size > 1 else ()
        if len(set(self.ranks.gathered(tuple(zlib.crc32(part.data) for part in parts)))) > 1:
            raise ValueError("the ranks have different graphs: give each one all the edges")

    def run(self, graph: _core.Graph) -> tuple[Array, Floats, Floats]:
        """How often the walks have each node; and the inputs and outputs."""
        self._require_one_graph(graph)
        ranks, own = self.ranks, self.walk_settings
        walking = Walking(graph, own, self.reading)
        ids = walking.count * (own.length + 1) // ranks.size
        rounds = min(1 + ids // _MOST_IDS_HELD, own.walks)  # The first has every node.
        epochs, parts = self.values["epochs"] * rounds, rounds * ranks.size

        def walks_of(epoch: int) -> _core.Walks:
            part = epoch * ranks.size + ranks.rank
            return walking.take(walking.count * part // parts, walking.count * (part + 1) // parts)

        walks = walks_of(0)
        counts = ranks.sum(walks.counts().astype(np.int64))
        order, places = by_falling_count(counts)  # The trainer expects the busiest rows first.
        settings = for_core(self.values)
        sampling = for_core(self.values | {"seed": self.values["seed"] + ranks.rank})
        tables = list[Any](_core.word2vec_shapes(settings, len(counts), 0))
        _core.require_memory(3 * tables[0].bytes, f"{len(counts):,} nodes")
        noise = noise_weights(counts[order])
        method = _core.Word2Vec(sampling, counts[order], noise, NO_TREE, _core.Subwords())
        trainer, run = (
            _core.Trainer(method, [], False),
            _core.Run(epochs, settings.first_rate, 0, 0),
        )
        shown = self.progress if ranks.leads else False
        with closing(Progress(int(counts.sum()), 0, epochs, shown, "Round")) as progress:
            for epoch in range(epochs):
                corpus = (walks_of(epoch) if epoch else walks).encode(places, self.reading.workers)
                if not epoch:
                    trainer.load(tables, corpus, run.epoch(0))
                progress.end_epoch(ranks.train(trainer, corpus, run.epoch(epoch), progress.update))
                del corpus
        trainer.store(True)
        trained = [trainer.array(0), trainer.array(1)]
        shape = trained[0].shape
        del trainer
        rows = [trained.pop(0).take(places, 0, with_room(shape), "clip") for _ in range(2)]
        return counts * epochs, rows[0], rows[1]
