"""Resuming a run from the model that it saved after its last epoch."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

from zipfvec.io import model_file
from zipfvec.training.progress import logger

_FREE_ON_RESUME = ("workers", "comment", "init_range", "node_range")


def begin_run(model: Any, run: Any) -> int:
    """Take up the run's checkpoint if there is one, and return the epochs already done."""
    model._run = None
    if run.checkpoint is None:
        return 0
    packed = model_file.key_tensors(model.wv.index_to_key)["keys.bytes"]
    totals = run.team.totals(run.feed.corpus)
    identity: dict[str, Any] = {
        k: v for k, v in model._settings().items() if k not in _FREE_ON_RESUME
    } | {
        "epochs": run.epochs,
        "rates": [run.first_rate, run.last_rate],
        "corpus": [totals.tokens, totals.words, totals.sentences],
        "vocabulary": zlib.crc32(model._counts.tobytes(), zlib.crc32(packed.tobytes())),
        "earlier_epochs": len(model.losses),
    }
    model._run = identity
    if not run.team.any(Path(run.checkpoint).exists()):
        return 0
    with model_file.opened(run.checkpoint, [model._KIND]) as stored:
        saved = model._earlier_settings() | (stored.state["run"] or {})
        differing = [name for name, value in identity.items() if saved.get(name, ()) != value]
        if not differing:
            model._adopt(stored)
    if differing:
        raise ValueError(
            f"{run.checkpoint} is the checkpoint of another run, with other {differing[0]}: "
            "remove it, or name another file"
        )
    done = len(model.losses) - identity["earlier_epochs"]
    logger.info("resuming from %s after epoch %d", run.checkpoint, done)
    return done
