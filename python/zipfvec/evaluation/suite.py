"""Test sets given by name or by path, each with its kind of evaluation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from zipfvec import datasets
from zipfvec._types import PathLike
from zipfvec.evaluation.analogies import AnalogyResult, analogy
from zipfvec.evaluation.scores import Accuracy
from zipfvec.evaluation.sentence_pairs import sentence_similarity
from zipfvec.evaluation.synonym_selection import synonyms
from zipfvec.evaluation.word_similarity import SimilarityResult, similarity
from zipfvec.io.paths import local_path
from zipfvec.io.reading import exists

KINDS = ("analogy", "similarity", "synonyms", "sentences")


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    path: PathLike
    answers: PathLike | None = None

    @classmethod
    def of(cls, name_or_path: str, kind: str | None = None) -> Task:
        """A data set's name, or with ``kind`` also a path."""
        if kind and (name_or_path.lower() not in datasets.CATALOGUE or exists(name_or_path)):
            return cls(name_or_path, kind, local_path(name_or_path) or name_or_path)
        dataset = datasets.describe(name_or_path)
        if dataset.kind not in ((kind,) if kind else KINDS):
            raise ValueError(f"{dataset.name} is a {dataset.kind} set, which does not fit here")
        return cls(dataset.name, dataset.kind, datasets.fetch(dataset.name))

    def run(self, wv: Any, method: str = "3cosadd", **options: Any) -> Accuracy | SimilarityResult:
        if self.kind == "analogy":
            return analogy(wv, self.path, method=method, **options)
        if self.kind == "sentences":
            layout = {name: options.get(name) for name in ("encoding", "separator")}
            return sentence_similarity(wv, self.path, **layout)
        if self.kind == "synonyms":
            return synonyms(wv, self.path, self.answers, **options)
        return similarity(wv, self.path, **options)

    def headline(self, wv: Any) -> dict[str, float]:
        """The main figures, in percent."""
        result = self.run(wv)
        if isinstance(result, SimilarityResult):
            correlation = result.spearman if self.kind == "sentences" else result.pearson
            return {self.name: 100 * correlation}
        parts = {self.name: result}
        if (
            isinstance(result, AnalogyResult)
            and result.semantic.answered * result.syntactic.answered
        ):
            parts[f"{self.name} semantic"] = result.semantic
            parts[f"{self.name} syntactic"] = result.syntactic
        return {name: 100 * part.accuracy for name, part in parts.items()}
