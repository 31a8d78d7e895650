"""Hooks into training."""

from __future__ import annotations

from typing import Any


class CallbackAny2Vec:
    """gensim's callback. Setting ``model.stop_training = True`` ends the run after this epoch."""

    def on_train_begin(self, model: Any) -> None: ...

    def on_epoch_begin(self, model: Any) -> None: ...

    def on_epoch_end(self, model: Any) -> None: ...

    def on_train_end(self, model: Any) -> None: ...


class EarlyStopping(CallbackAny2Vec):
    """Stop once an epoch lowers the loss by less than the share ``tolerance``."""

    def __init__(self, tolerance: float = 0.001) -> None:
        self.tolerance = tolerance

    def on_epoch_end(self, model: Any) -> None:
        if len(model.losses) > 1 and model.losses[-1] > model.losses[-2] * (1 - self.tolerance):
            model.stop_training = True
