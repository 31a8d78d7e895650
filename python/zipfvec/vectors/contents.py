"""One version of a model's keys, counts and tables."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from zipfvec._types import Array
from zipfvec._watched import WatchedDict, WatchedList
from zipfvec.corpus.tokenizer import Tokenizer
from zipfvec.vectors.cache import Cache
from zipfvec.vectors.deferred import Table
from zipfvec.vectors.ngrams import Ngrams


class Contents(NamedTuple):
    """No part is changed once others can see it, but for arrays' numbers and reserved rows."""

    keys: list[Any]
    rows: dict[Any, int]
    attributes: dict[str, Array]
    tables: Mapping[str, Table]
    size: int
    cache: Cache
    lent: dict[str, Any]
    """The users' own copies of the first three, for as long as keys keep their rows."""
    spaces: Mapping[str, list[Any]] = {}
    """Further lists of keys, such as labels."""
    ngrams: Ngrams | None = None
    context_share: float = 0.0
    """Of the output vectors, in ``vectors``."""
    tokenizer: Tokenizer | None = None
    has_model: bool = False
    has_diverged: bool = False
    run: dict[str, Any] | None = None
    """What identifies the run that is checkpointed."""
    numbering: int = 0
    """Rises when keys get other rows."""
    unedited: Any = None
    """The contents before an edit by hand that the tables have yet to follow."""

    @property
    def filled(self) -> int:
        """The rows before the reserved ones. ``rows`` may have lost keys by hand, or aliases."""
        keys = self.keys
        return bisect(keys, False, key=lambda k: k is None) if keys[-1:] == [None] else len(keys)

    @property
    def specials(self) -> int:
        """The outputs that follow those of the keys."""
        return len(self.tables.get("special_vectors", ()))

    @property
    def ngrams_for_new_keys(self) -> Ngrams | None:
        return self.ngrams and replace(self.ngrams, is_laid_out=False)


def numbered(keys: Iterable[Any]) -> dict[str, Any]:
    """The fields ``keys`` and ``rows``. A key of None reserves a row."""
    listed = WatchedList(keys)
    rows = WatchedDict(zip(listed, range(len(listed)), strict=True))
    if None in rows:
        dict.pop(rows, None)
    elif len(rows) != len(listed):
        raise ValueError("a key is listed twice")
    return {"keys": listed, "rows": rows, "lent": {}}
