"""Hooks into training."""

from __future__ import annotations

from typing import Any


class CallbackAny2Vec:
    """The base of callbacks.

    Setting ``model.stop_training = True`` ends the run after this epoch.
    """

    def on_train_begin(self, model: Any) -> None:
        """Run before the first epoch.

        Parameters
        ----------
        model
            The model in training.
        """

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch.

        Parameters
        ----------
        model
            The model in training.
        """

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch.

        Parameters
        ----------
        model
            The model in training.
        """

    def on_train_end(self, model: Any) -> None:
        """Run after the last epoch.

        Parameters
        ----------
        model
            The model in training.
        """


class EarlyStopping(CallbackAny2Vec):
    """A callback that stops training once the loss has stopped falling.

    Parameters
    ----------
    tolerance
        The share by which each epoch must lower the loss.
    """

    def __init__(self, tolerance: float = 0.001) -> None:
        self.tolerance = tolerance

    def on_epoch_end(self, model: Any) -> None:
        """Compare this epoch's loss with the last one's.

        Parameters
        ----------
        model
            The model in training.
        """
        if len(model.losses) > 1 and model.losses[-1] > model.losses[-2] * (1 - self.tolerance):
            model.stop_training = True
