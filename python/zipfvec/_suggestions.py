"""The nearest match for a name that was mistyped."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

_MOST_CHOICES = 300_000


def suggestion(typed: object, choices: Iterable[object]) -> str:
    """The end of a message, which is empty if nothing is near."""
    wanted, by_fold = str(typed).lower()[:100], dict[str, str]()
    for choice in map(str, islice(choices, _MOST_CHOICES)):
        by_fold.setdefault(choice.lower(), choice)
    found = get_close_matches(wanted, by_fold, 1)
    return f"; did you mean {by_fold[found[0]]!r}?" if found else ""
