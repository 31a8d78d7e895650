"""The loop over epochs, which every model shares."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from zipfvec import _core
from zipfvec._types import PathLike
from zipfvec.corpus.feed import Feed
from zipfvec.training.checkpoint import Checkpoint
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
    with model._turn.changing:
        run.callbacks = list(run.callbacks)
        run.feed.begin(bool(run.callbacks))
        model.stop_training = False
        method = model._begin_training(run)
        if run.checkpoint is None:
            model._run = None
            return _train_from(0, model, run, method, lambda: None)
        checkpoint = Checkpoint(model, run)
        first_epoch = checkpoint.resume()
        try:
            method = model._begin_training(run)
            return _train_from(first_epoch, model, run, method, checkpoint.save)
        finally:
            checkpoint.note_progress()


def _train_from(
    first_epoch: int, model: Any, run: Run, method: _core.Method, save: Callable[[], None]
) -> tuple[int, int]:
    def call(hook: str) -> None:
        for callback in run.callbacks:
            getattr(callback, hook, lambda model: None)(model)

    team, words = run.team, run.team.totals(run.feed.corpus).words
    earlier_epochs, own_rates = len(model.losses) - first_epoch, (model.alpha, model.min_alpha)

    def schedule() -> _core.Run:
        """As in gensim, a rate that a callback sets on the model replaces the run's."""
        first = run.first_rate if model.alpha == own_rates[0] else model.alpha
        last = run.last_rate if model.min_alpha == own_rates[1] else model.min_alpha
        if (model.alpha, model.min_alpha) != own_rates:
            last = min(first, last)
            model._checked(alpha=first, min_alpha=last)
        return _core.Run(run.epochs, first, last, earlier_epochs)

    trained = read = 0
    model.running_training_loss = 0.0
    call("on_train_begin")
    shown = model.progress if team.leads else False
    with closing(Progress(words, first_epoch, run.epochs, shown)) as progress:
        for epoch in range(first_epoch, run.epochs):
            if team.any(model.stop_training):
                break
            call("on_epoch_begin")
            corpus = run.feed.next_epoch()
            tally = _train_epoch(model, method, team, corpus, schedule().epoch(epoch), progress)
            trained, read = trained + tally.kept_words, read + team.totals(corpus).tokens
            progress.end_epoch(tally)
            save()
            call("on_epoch_end")
    model.train_count += 1
    model._note("train", msg=f"trained on {trained} of {read} words")
    call("on_train_end")
    return trained, read


def _train_epoch(
    model: Any,
    method: _core.Method,
    team: Team,
    corpus: _core.Corpus,
    epoch: _core.Pass,
    progress: Progress,
) -> _core.Tally:
    with model._turn.steady:
        start, model.wv.norms = time.perf_counter(), None
        try:
            with model._epoch(method) as trainer:
                tally = team.train(trainer, corpus, epoch, progress.update)
        except _core.DivergenceError:
            model.wv._diverged = True
            raise
        model.total_train_time += time.perf_counter() - start
        model.losses.append(mean_loss(tally))
        model.running_training_loss += tally.loss
        return tally
