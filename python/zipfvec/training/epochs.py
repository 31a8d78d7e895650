"""The loop over epochs, which every model shares."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from typing import Any, Protocol

from zipfvec import _core
from zipfvec.training.checkpoint import Checkpoint
from zipfvec.training.model import Model, Run
from zipfvec.training.progress import Progress, mean_loss


class Training(Protocol):
    """How one kind of model trains, for one call."""

    def identity(self) -> dict[str, Any]:
        """What shapes the run besides the settings, the text, the noise and the weights."""

    def epoch(self, corpus: _core.Corpus, epoch: _core.Pass) -> AbstractContextManager[Any]:
        """Surrounds an epoch, with the core's trainer."""

    def end(self) -> None: ...


def train_epochs(model: Model, run: Run, begin: Callable[[], Training]) -> tuple[int, int]:
    """Returns the words trained and the tokens read."""
    run.feed.begin(bool(run.callbacks))
    model.stop_training = False
    if run.checkpoint is None:
        model.weights.note(run=None)
        return _train_from(0, model, run, begin(), lambda: None)
    checkpoint = Checkpoint(model, run, begin().identity())
    first_epoch = checkpoint.resume()
    try:
        return _train_from(first_epoch, model, run, begin(), checkpoint.save)
    finally:
        checkpoint.note_progress()


def _train_from(
    first_epoch: int, model: Model, run: Run, training: Training, save: Callable[[], None]
) -> tuple[int, int]:
    def call(hook: str) -> None:
        for callback in run.callbacks:
            getattr(callback, hook, lambda model: None)(model)

    ranks, weights, words = run.ranks, model.weights, run.ranks.totals(run.feed.corpus).words
    earlier_epochs, own_rates = len(model.losses) - first_epoch, (model.alpha, model.min_alpha)
    keys = weights.numbering, len(weights)

    def schedule() -> _core.Run:
        """As in gensim, a rate that a callback sets on the model replaces the run's."""
        first = run.first_rate if model.alpha == own_rates[0] else model.alpha
        last = run.last_rate if model.min_alpha == own_rates[1] else model.min_alpha
        if (model.alpha, model.min_alpha) != own_rates:
            last = min(first, last)
            _core.Settings(alpha=first, min_alpha=last)
        return _core.Run(run.epochs, first, last, earlier_epochs)

    def train(corpus: _core.Corpus, epoch: _core.Pass) -> _core.Tally:
        if (weights.numbering, len(weights)) != keys or model.weights is not weights:
            raise RuntimeError("a callback changed the keys: stop the run, and call train again")
        start = time.perf_counter()
        try:
            with training.epoch(corpus, epoch) as trainer:
                tally = ranks.train(trainer, corpus, epoch, progress.update)
        except _core.DivergenceError:
            weights.note(has_diverged=True)
            raise
        model.total_train_time += time.perf_counter() - start
        model.losses.append(mean_loss(tally))
        model.running_training_loss += tally.loss
        return tally

    trained = read = 0
    model.running_training_loss = 0.0
    call("on_train_begin")
    shown = model.progress if ranks.leads else False
    try:
        with closing(Progress(words, first_epoch, run.epochs, shown)) as progress:
            for epoch in range(first_epoch, run.epochs):
                if ranks.any(model.stop_training):
                    break
                call("on_epoch_begin")
                corpus = run.feed.next_epoch()
                with weights.versions.steady:
                    weights.versions.await_picklers()
                    tally = train(corpus, schedule().epoch(epoch))
                trained, read = trained + tally.kept_words, read + ranks.totals(corpus).tokens
                progress.end_epoch(tally)
                save()
                call("on_epoch_end")
    finally:
        training.end()
    model.train_count += 1
    model.add_lifecycle_event("train", logging.DEBUG, msg=f"trained on {trained} of {read} words")
    call("on_train_end")
    return trained, read
