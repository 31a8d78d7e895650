"""What each table is. How it follows its keys, is checked, stored and rotated comes from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# The spaces that every model has. Any other name, such as "labels", is a list of keys of its own.
KEYS, DIMENSIONS = "keys", "dimensions"
OUTPUTS = "outputs"
"""The keys, and then one for each row of ``special_vectors``."""
NODES = "nodes"
"""Of the tree over the outputs, whose shape is in the table ``tree``."""

# Who holds a table. A model's KIND names that class alone.
VECTORS, MODEL = "wv", "model"


@dataclass(frozen=True)
class TableKind:
    rows: str | None = None
    """The space that indexes its rows, if one does."""
    columns: str | None = None
    refers_to: str | None = None
    """Its entries are rows of this space. One that is removed becomes -1, or leaves a mere list."""
    fill: Any = 0
    """What a new key gets."""
    trains: bool = False
    """It is then float32, and part of what identifies a checkpoint's run."""
    rotates: bool = False
    is_lock: bool = False
    """0 freezes a row and 1 frees it. One entry may stand for all."""
    is_stored: bool = True
    holder: str | Callable[[Any], str] = MODEL
    """Whose file and copies have it. A function decides by the weights."""


TABLES: dict[str, TableKind] = {}
"""By their names in docs/formats.md. Checkpoints depend on the order of those that train."""


def declare(name: str, rows: str | None = None, columns: str | None = None, **traits: Any) -> None:
    """`TableKind` says what the arguments mean."""
    kind = TableKind(rows, columns, **traits)
    if name in ("state", "set_rows") or TABLES.setdefault(name, kind) != kind:
        raise ValueError(f"the name {name} is taken")


def held_by(weights: Any, *holders: str) -> list[str]:
    kinds = ((name, kind.holder) for name, kind in TABLES.items())
    return [n for n, held in kinds if (held if isinstance(held, str) else held(weights)) in holders]


def _part_of_words(weights: Any) -> str:
    return VECTORS if weights.ngrams else MODEL


def _added_context(weights: Any) -> str:
    return _part_of_words(weights) if weights.context_share else MODEL


declare("vectors", KEYS, DIMENSIONS, trains=True, rotates=True, holder=VECTORS)
declare("inputs", KEYS, DIMENSIONS, trains=True, rotates=True, holder=_part_of_words)
declare("ngrams", None, DIMENSIONS, trains=True, rotates=True, holder=VECTORS)
declare("special_vectors", None, DIMENSIONS, trains=True, rotates=True)
declare("hidden", trains=True)
declare("syn1neg", OUTPUTS, DIMENSIONS, trains=True, rotates=True, holder=_added_context)
declare("syn1", NODES, DIMENSIONS, trains=True, rotates=True)
declare("positions", None, DIMENSIONS, trains=True)
declare("tree")
declare("noise_weights", OUTPUTS)
declare("digests", KEYS, is_stored=False, holder=_part_of_words)
declare("unlisted", KEYS, fill=False, holder=VECTORS)  # Keys that are no answer to a query.
declare("vectors_lockf", KEYS, fill=1, is_lock=True, holder=VECTORS)
declare("vectors_vocab_lockf", KEYS, fill=1, is_lock=True, holder=VECTORS)
declare("vectors_ngrams_lockf", is_lock=True, holder=VECTORS)

SUBWORD_LOCKS = ("vectors_vocab_lockf", "vectors_ngrams_lockf")
