"""A hit rate that knows how sure it is."""

from __future__ import annotations

from zipfvec.evaluation.scores import Accuracy


class Rate(float):
    """A share of some ``questions``, from 0 to 1. It prints with its 95% `interval`."""

    questions: int

    def __new__(cls, share: float, questions: int = 0) -> Rate:
        self = super().__new__(cls, share)
        self.questions = questions
        return self

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's. It is NaN for a file of an earlier release."""
        return Accuracy(self * self.questions, self.questions, self.questions).interval

    def __repr__(self) -> str:
        low, high = self.interval
        return f"{self:.3f}" + f" ({low:.3f} to {high:.3f})" * bool(self.questions)

    def __str__(self) -> str:
        return str(float(self))
