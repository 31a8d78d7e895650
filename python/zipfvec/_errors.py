"""Bad input is a ValueError. Where gensim raises another type, ours is of that type too."""


class CutShortError(ValueError, EOFError):
    """A file ends before all that it promised."""


class NothingToTrainError(ValueError, RuntimeError):
    """A corpus gives no example to learn from."""


class WrongKindError(ValueError, AttributeError):
    """A file holds another class than the one asked for."""
