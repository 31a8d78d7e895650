"""Sentence completion: choosing the word for a blank, as in the MSR challenge."""

from zipfvec.evaluation.completion import (
    SCORERS,
    Candidate,
    Question,
    complete,
    evaluate,
    read_questions,
    score_all,
)

__all__ = [
    "SCORERS",
    "Candidate",
    "Question",
    "complete",
    "evaluate",
    "read_questions",
    "score_all",
]
