"""The parts of `Classifier`. docs/classifying.md describes it."""
