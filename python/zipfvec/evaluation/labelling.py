"""How well a classifier gives texts their labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from zipfvec._warnings import warn
from zipfvec.corpus.ids import speller
from zipfvec.corpus.labelled import Labelled, labelled
from zipfvec.evaluation.rates import Rate
from zipfvec.io.columns import Layout
from zipfvec.io.figures import table
from zipfvec.io.headers import Name


@dataclass(frozen=True)
class LabelScore:
    """Shares from 0 to 1. One whose count is zero is 0."""

    precision: float
    recall: float
    f1: float
    texts: int
    """That have the label."""

    @classmethod
    def of(cls, hits: int, given: int, texts: int) -> "LabelScore":
        """From the right answers, all answers, and the texts that have the label."""
        return cls(
            hits / max(given, 1), hits / max(texts, 1), 2 * hits / max(given + texts, 1), texts
        )


@dataclass(frozen=True, repr=False)
class ClassificationResult:
    """It prints as a table. `plots.confusion` draws it."""

    accuracy: Rate
    """How often a text's best label is one of its own. It has an ``interval``."""
    labels: dict[Any, LabelScore]
    """Each label that a text had or was given."""
    micro: LabelScore
    """Over all labels of all texts."""
    confusion: Counter[tuple[Any, Any]]
    """The texts for each pair of a true label and the one given: itself, or else the best."""

    @property
    def macro_f1(self) -> float:
        """The mean of the labels' F1."""
        return sum(score.f1 for score in self.labels.values()) / max(len(self.labels), 1)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        return {
            "accuracy": float(self.accuracy),
            "interval": self.accuracy.interval,
            "texts": self.accuracy.questions,
            "micro_f1": self.micro.f1,
            "macro_f1": self.macro_f1,
            "labels": [{"label": label, **asdict(own)} for label, own in self.labels.items()],
        }

    def __repr__(self) -> str:
        rows = [
            (label, *(f"{100 * x:.1f}" for x in (own.precision, own.recall, own.f1)), own.texts)
            for label, own in self.labels.items()
        ]
        low, high = self.accuracy.interval
        return (
            f"{table(('label', 'precision', 'recall', 'F1', 'texts'), rows)}\n"
            f"The best label is right for {self.accuracy:.1%} of {self.accuracy.questions:,} texts "
            f"({100 * low:.1f} to {100 * high:.1f}). Micro-F1 is {100 * self.micro.f1:.1f}, and "
            f"macro-F1 {100 * self.macro_f1:.1f}."
        )


def judged(model: Any, batches: Iterable[Labelled]) -> ClassificationResult:
    known, confusion = dict.fromkeys(model.labels), Counter[tuple[Any, Any]]()
    hits, given, having = Counter[Any](), Counter[Any](), Counter[Any]()
    right, texts, spelt = 0, 0, speller(model.labels)
    for batch in batches:
        answers = model.predict(batch.texts)
        for text, own, found in zip(batch.texts, batch.labels, answers, strict=True):
            own = [spelt(label) for label in (own if batch.has_lists else [own])]
            found = found if isinstance(found, list) else [found]
            best = found[0] if found else model.rank([text], 1)[0][0][0]
            right, texts = right + (best in own), texts + 1
            for counter, labels in (hits, set(own) & set(found)), (given, found), (having, own):
                counter.update(labels)
            confusion.update((label, label if label in found else best) for label in own)
    if not texts:
        raise ValueError("there are no texts to score")
    if unknown := [label for label in having if label not in known]:
        warn(f"the model never gives {len(unknown):,} of these labels, such as {unknown[0]!r:.60}")
    met = (label for label in (*known, *unknown) if given[label] or having[label])
    scores = {label: LabelScore.of(hits[label], given[label], having[label]) for label in met}
    micro = LabelScore.of(hits.total(), given.total(), having.total())
    return ClassificationResult(Rate(right / texts, texts), scores, micro, confusion)


def classification(
    model: Any,
    texts: Any,
    labels: Any = None,
    *,
    column: Name | None = None,
    label_separator: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> ClassificationResult:
    """Score a `Classifier` on texts that it has not seen. The other arguments are as for its own.

    A label that the model lacks counts as missed, with a warning.
    """
    layout = Layout(encoding, separator)
    return judged(model, labelled(texts, labels, None, column, label_separator, layout))
