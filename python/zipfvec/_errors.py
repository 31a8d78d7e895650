"""Bad input is a ValueError. Where gensim or fastText raises another type, ours is that too."""

from zipfvec._core import DivergenceError


class CutShortError(ValueError, EOFError):
    """A file ends before all that it promised."""


class NothingToTrainError(ValueError, RuntimeError):
    """A corpus gives no example to learn from."""


class RunawayError(DivergenceError, RuntimeError):
    """Training from fastText's arguments diverged."""


class UnopenedError(OSError, ValueError):
    """A file for one of fastText's calls cannot be opened."""


class WrongKindError(ValueError, AttributeError):
    """A file holds another class than the one asked for."""
