"""Hooks into training."""

from typing import Any


class CallbackAny2Vec:
    """The base of callbacks.

    Setting ``model.stop_training = True`` ends the run after this epoch.
    """

    def on_train_begin(self, model: Any) -> None:
        """Run before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch."""

    def on_train_end(self, model: Any) -> None:
        """Run after the last epoch."""


class EarlyStopping(CallbackAny2Vec):
    """Stops training after an epoch that lowers the loss by less than the share ``tolerance``."""

    def __init__(self, tolerance: float = 0.001) -> None:
        self.tolerance = tolerance

    def on_epoch_end(self, model: Any) -> None:
        """Compare this epoch's loss with the last one's."""
        if len(model.losses) > 1 and model.losses[-1] > model.losses[-2] * (1 - self.tolerance):
            model.stop_training = True
