"""The loop over epochs, which every model shares."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from zipfvec import _core
from zipfvec._types import PathLike
from zipfvec.corpus.feed import Feed
from zipfvec.training.checkpoint import begin_run
from zipfvec.training.progress import Progress, mean_loss
from zipfvec.training.team import Team


@dataclass
class Run:
    """One call of ``train``."""

    feed: Feed
    epochs: int
    first_rate: float
    last_rate: float
    callbacks: Iterable[Any]
    checkpoint: PathLike | None
    team: Team


def train_epochs(model: Any, run: Run) -> tuple[int, int]:
    """Returns the words trained and the tokens read."""
    team, callbacks = run.team, list(run.callbacks)

    def call(hook: str) -> None:
        for callback in callbacks:
            getattr(callback, hook, lambda model: None)(model)

    totals = team.totals(run.feed.corpus)
    run.feed.begin(bool(callbacks))
    model.stop_training = False
    first_epoch = begin_run(model, run)
    method = model._begin_training(run)
    epochs = _core.Run(run.epochs, run.first_rate, run.last_rate, len(model.losses) - first_epoch)
    trained = read = 0
    model.running_training_loss = 0.0
    call("on_train_begin")
    shown = model.progress if team.leads else False
    with closing(Progress(totals.words, first_epoch, run.epochs, shown)) as progress:
        for epoch in range(first_epoch, run.epochs):
            if team.any(model.stop_training):
                break
            call("on_epoch_begin")
            start, corpus = time.perf_counter(), run.feed.next_epoch()
            with model._epoch(method) as trainer:
                tally = team.train(trainer, corpus, epochs.epoch(epoch), progress.update)
            model.total_train_time += time.perf_counter() - start
            model.losses.append(mean_loss(tally))
            model.running_training_loss += tally.loss
            trained, read = trained + tally.kept_words, read + team.totals(corpus).tokens
            progress.end_epoch(tally)
            if run.checkpoint is not None and team.leads:
                model.save(run.checkpoint)
            call("on_epoch_end")
    model.train_count += 1
    call("on_train_end")
    return trained, read
