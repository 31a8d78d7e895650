"""How well scores tell a graph's hidden edges from pairs that have none."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.io.figures import table


@dataclass(frozen=True)
class Auc:
    """How often an edge scores higher than a pair without one, from 0 to 1. Chance has 0.5."""

    value: float
    interval: tuple[float, float]
    """At 95%, by DeLong's method. It is no narrower than one edge's share on each side."""

    @classmethod
    def of(cls, edges: Array, others: Array) -> "Auc":
        """From the scores of the two kinds. A tie counts a half."""

        def beaten(scores: Array, rivals: Array) -> Array:
            ranked = np.sort(rivals)
            below, up_to = (ranked.searchsorted(scores, side) for side in ("left", "right"))
            return (below + up_to) / (2 * len(rivals))

        shares = beaten(edges, others), beaten(others, edges)
        value = float(shares[0].mean())
        variance = sum(own.var() / max(len(own) - 1, 1) for own in shares)
        margin = max(1.96 * float(np.sqrt(variance)), 1 / len(edges))
        return cls(value, (max(value - margin, 0), min(value + margin, 1)))


@dataclass(frozen=True, repr=False)
class LinksResult:
    """It prints as a table."""

    model: Auc
    adamic_adar: Auc
    """Of the index that counts two nodes' common neighbours, and the rarer ones more."""
    edges: int
    """That were scored, against as many pairs that were drawn evenly from those without an edge."""
    known: int
    """Edges that were passed over because the model has them."""
    unknown: int
    """Those passed over because one of their nodes has no edge in the model."""

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        scores = {"model": self.model, "adamic_adar": self.adamic_adar}
        found = {name: {"auc": own.value, "interval": own.interval} for name, own in scores.items()}
        return found | {"edges": self.edges, "known": self.known, "unknown": self.unknown}

    def __repr__(self) -> str:
        rows = [
            (name, f"{100 * own.value:.1f}", " to ".join(f"{100 * x:.1f}" for x in own.interval))
            for name, own in (("the model", self.model), ("Adamic-Adar", self.adamic_adar))
        ]
        return (
            f"{table(('score', 'AUC', '95% interval'), rows)}\n"
            f"On {self.edges:,} hidden edges, and as many pairs without one."
            + f" {self.known:,} were not hidden, and are left out." * bool(self.known)
            + f" {self.unknown:,} with a new node are left out." * bool(self.unknown)
        )
