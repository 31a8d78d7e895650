"""Resuming a run from the model that it saved after its last epoch."""

import zlib
from typing import Any

import numpy as np

from zipfvec._warnings import warn
from zipfvec.io import model_file
from zipfvec.io.fingerprint import fingerprint
from zipfvec.io.paths import name_of
from zipfvec.io.reading import exists
from zipfvec.training import state
from zipfvec.training.model import Model, Run
from zipfvec.training.progress import logger
from zipfvec.vectors.declared import TABLES
from zipfvec.vectors.weights import Weights

# The last two show in the starting vectors.
_FREE_ON_RESUME = ("workers", "comment", "precision", "init_range", "node_range")
_START = ("earlier_epochs", "starting vectors")


def _fingerprint(weights: Weights) -> str:
    """With sub-words, the words' own rows follow from the other tables."""
    names = [
        n for n in weights.names() if TABLES[n].trains and not (n == "inputs" and weights.ngrams)
    ]
    return fingerprint(*(weights[name] for name in names))


def _differences(identity: dict[str, Any], saved: dict[str, Any]) -> list[str]:
    """A checkpoint of an earlier release records less, and is judged by what it has."""
    differing = [name for name, value in identity.items() if saved.get(name, value) != value]
    return differing if saved else ["settings"]


class Checkpoint:
    """A run is known by the contents of all that shapes its result. The weights hold that record.

    ``others`` shape it besides the settings, the text, the noise and the weights.
    """

    def __init__(self, model: Model, run: Run, others: dict[str, Any]) -> None:
        self._model, self._run, self._others = model, run, others
        self._text = "text" if run.ranks.size == 1 else f"text on {run.ranks.size} ranks"

    def _identity(self) -> dict[str, Any]:
        model, run, weights = self._model, self._run, self._model.weights
        packed, ends = model_file.key_tensors(weights.keys).values()
        totals, own_noise = run.ranks.totals(run.feed.corpus), weights.get("noise_weights")
        others = self._others | {
            "words": ends,
            "noise weights": None if own_noise is None else own_noise.astype(np.float32),
        }
        return {
            **{k: v for k, v in state.settings_of(model).items() if k not in _FREE_ON_RESUME},
            "epochs": run.epochs,
            "rates": [run.first_rate, run.last_rate],
            "corpus": [totals.tokens, totals.words, totals.sentences],
            "vocabulary": zlib.crc32(weights.counts.tobytes(), zlib.crc32(packed.tobytes())),
            **{name: fingerprint(contents) for name, contents in others.items()},
            self._text: fingerprint(run.ranks.gathered(fingerprint(run.feed.corpus))),
            "earlier_epochs": len(model.losses),
            "starting vectors": _fingerprint(weights),
        }

    def resume(self) -> int:
        """Take up the checkpoint if there is one, and return the epochs already done."""
        model, run, name = self._model, self._run, name_of(self._run.checkpoint)
        identity, earlier = self._identity(), model.weights.run
        if not run.ranks.any(exists(run.checkpoint)):
            model.weights.note(run=identity)
            return 0
        with model_file.opened(run.checkpoint, [model.KIND]) as stored:
            other = model.restored(stored)
        saved, weights = other.weights.run or {}, identity["starting vectors"]
        differing = _differences(identity, saved)
        if differing and earlier and earlier.get("reached", weights) == weights:
            # This model is as that run left it, so the run's start is its start.
            identity |= {key: earlier[key] for key in _START if key in earlier}
            differing = _differences(identity, saved)
        if differing == [self._text] and saved["text may vary"] and run.feed.varies():
            differing = []
        if differing:
            raise ValueError(
                f"{name} is the checkpoint of another run, with other {differing[0]}: "
                "remove it, or name another file"
            )
        state.adopt(model, other)
        model.weights.note(run=identity)
        done = len(model.losses) - identity["earlier_epochs"]
        logger.info("resuming from %s after epoch %d", name, done)
        if done >= run.epochs and earlier:
            warn(f"{name} holds this run, finished: to train on, remove it")
        return done

    def note_progress(self) -> None:
        weights = self._model.weights
        reached = {"reached": _fingerprint(weights), "text may vary": self._run.feed.may_vary}
        weights.note(run=(weights.run or {}) | reached)

    def save(self) -> None:
        if self._run.ranks.leads:
            self.note_progress()
            self._model.save(self._run.checkpoint)
