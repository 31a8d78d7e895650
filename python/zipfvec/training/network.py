"""An NNLM's tables on their way through the core's trainer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from zipfvec import _core
from zipfvec._types import Floats
from zipfvec.training.progress import logger
from zipfvec.vectors.weights import Weights


class Network(Protocol):
    validation_perplexities: list[float]
    stop_training: bool
    stopped_early: bool

    @property
    def weights(self) -> Weights: ...


def outputs_name(weights: Weights) -> str:
    return "syn1" if "syn1" in weights else "syn1neg"


def _names(weights: Weights) -> tuple[str, ...]:
    return "vectors", "special_vectors", "hidden", outputs_name(weights)


def tables_of(model: Network) -> list[Floats]:
    """Copies, for the core: the embeddings with the two special ones, and the two layers."""
    words, special, *layers = (model.weights[name] for name in _names(model.weights))
    return [np.vstack([words, special], dtype="f4"), *(np.array(each, "f4") for each in layers)]


@dataclass
class NetworkTraining:
    """The first epoch that raises the perplexity of ``validation`` is undone, and is the last."""

    model: Network
    method: _core.Method
    validation: _core.Corpus | None
    perplexity: Callable[[_core.Corpus], float]

    def identity(self) -> dict[str, Any]:
        return {"validation text": self.validation}

    @contextmanager
    def epoch(self, corpus: _core.Corpus, epoch: _core.Pass) -> Iterator[_core.Trainer]:
        weights, trainer = self.model.weights, _core.Trainer(self.method, [], False)
        before = {name: weights[name] for name in _names(weights)}
        embeddings, *layers = tables_of(self.model)
        trainer.load([embeddings, *layers], corpus, epoch)
        try:
            yield trainer
        finally:
            trainer.store(True)
            trained = embeddings[:-2], embeddings[-2:], *layers
            weights.put(dict(zip(before, trained, strict=True)))
        if self.validation is not None:
            history = self.model.validation_perplexities
            history.append(self.perplexity(self.validation))
            logger.info("validation perplexity %.2f", history[-1])
            if history[-1] != min(history):
                weights.put(before)
                self.model.stop_training = self.model.stopped_early = True

    def end(self) -> None:
        """Each epoch stores its own rows."""
