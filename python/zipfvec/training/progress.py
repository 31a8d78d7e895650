"""A run's progress: a bar in terminals and notebooks, and a log line for each epoch."""

import logging
import time
from typing import Any

from zipfvec import _core
from zipfvec.io.bars import is_shown, progress_bar

logger = logging.getLogger("zipfvec")


def mean_loss(tally: _core.Tally) -> float:
    return tally.loss / max(tally.examples, 1)


class Progress:
    def __init__(
        self,
        epoch_words: int,
        first_epoch: int,
        epochs: int,
        shown: bool | None,
        name: str = "Epoch",
    ) -> None:
        self._epoch_words, self._epoch, self._epochs = epoch_words, first_epoch, epochs
        self._epoch_start, self._name = time.perf_counter(), name
        self._bar: Any = None
        if is_shown(shown):
            done = first_epoch * epoch_words
            self._bar = progress_bar(epochs * epoch_words, " words", True, initial=done)

    def update(self, tally: _core.Tally) -> None:
        """Show the current epoch's work so far."""
        if self._bar is not None and tally.examples:
            self._bar.set_description(
                f"{self._name} {self._epoch + 1}/{self._epochs}", refresh=False
            )
            self._bar.set_postfix_str(f"loss {mean_loss(tally):.4f}", refresh=False)
            self._bar.update(self._epoch * self._epoch_words + tally.words - self._bar.n)

    def end_epoch(self, tally: _core.Tally) -> None:
        self.update(tally)
        self._epoch += 1
        seconds = time.perf_counter() - self._epoch_start
        self._epoch_start += seconds
        logger.info(
            "epoch %d/%d: loss %.4f, %d words in %.1f s, %.0f words/s, %d threads at work, on %s",
            *(self._epoch, self._epochs, mean_loss(tally)),
            *(tally.words, seconds, tally.words / seconds, tally.workers),
            "int16" if tally.is_int16 else "float32",
        )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
