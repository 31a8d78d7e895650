"""Every timed training job, by name."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Workload:
    """The defaults are the paper's settings, with word2vec.c's noise."""

    corpus: str
    """A file, `wiki50`, or a task whose sentences it is."""
    architecture: str = "skip-gram"
    epochs: int = 1
    vector_size: int = 100
    negative: int = 10
    hs: int = 0
    min_count: int = 10
    window: int = 5
    sample: float = 1e-4
    threads: int = 2
    max_n: int = 0
    """Above 0, the binary and fastText train sub-words, at fastText's rate and their own noise."""
    from_list: bool = False
    """Python's libraries then keep their default noise, and only their call is timed."""
    preset: bool = False
    precision: str = "auto"

    @property
    def sg(self) -> int:
        return int(self.architecture == "skip-gram")

    @property
    def alpha(self) -> float:
        return 0.025 if self.sg and not self.max_n else 0.05

    @property
    def settings(self) -> dict[str, Any]:
        """For `Word2Vec`, whatever its architecture, noise and workers."""
        return {name: getattr(self, name) for name in FLAGS}


FLAGS = {
    "epochs": "-iter", "vector_size": "-size", "negative": "-negative", "hs": "-hs",
    "min_count": "-min-count", "window": "-window", "sample": "-sample",
}  # fmt: skip
QUICK = Workload("english-10m")
PAPER = replace(QUICK, corpus="wiki50", epochs=2)
_GERMAN = Workload("german", "cbow", epochs=5, negative=5, min_count=5, sample=1e-3, from_list=True)
_RETAIL = replace(_GERMAN, corpus="retail", architecture="skip-gram")
_WALKS = replace(_RETAIL, corpus="blogcatalog", epochs=1, vector_size=128, window=10, min_count=0)
_SUBWORDS = replace(_GERMAN, epochs=3, sample=1e-4, max_n=6, from_list=False)
WORKLOADS = {
    "skip-gram": PAPER,
    "cbow": replace(PAPER, architecture="cbow"),
    "blogcatalog": _WALKS,
    "german": _GERMAN,
    "tree": replace(QUICK, hs=1, negative=0),
    "subwords-skip-gram": replace(_SUBWORDS, architecture="skip-gram"),
    "subwords-cbow": _SUBWORDS,
    "preset": replace(PAPER, preset=True),
    "subwords-preset": replace(PAPER, preset=True, max_n=6),
    "quick-skip-gram": QUICK,
    "quick-cbow": replace(QUICK, architecture="cbow", epochs=2),
    "blogcatalog-tree": replace(_WALKS, hs=1, negative=0),
    "retail": _RETAIL,
    "retail-tree": replace(_RETAIL, hs=1, negative=0),
}
