"""The questions and scorers of `zipfvec.completion`."""
