"""Sentence completion: choosing the word for a blank, as in the MSR challenge."""

from zipfvec.evaluation.completion.questions import Question, read_questions
from zipfvec.evaluation.completion.scorers import SCORERS, Candidate, complete, evaluate, score_all

__all__ = ["Question", "read_questions"]
__all__ += ["SCORERS", "Candidate", "complete", "evaluate", "score_all"]
