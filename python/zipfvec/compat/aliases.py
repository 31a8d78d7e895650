"""Module paths that stand for other modules: those of earlier releases, and gensim's."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

EARLIER_PATHS = {
    "arguments": ["compat.arguments"],
    "callbacks": ["training.callbacks"],
    "completion": ["evaluation.completion"],
    "completion.questions": ["evaluation.completion.questions"],
    "completion.scorers": ["evaluation.completion.scorers"],
    "distributed": ["training.mpi"],
    "evaluation.gensim_style": ["compat.evaluation"],
    "files": ["io.paths", "io.reading", "io.outputs"],
    "interop": ["compat.word2vec"],
    "keyedvectors": ["models.keyedvectors"],
    "models.callbacks": ["training.callbacks"],
    "nnlm": ["models.nnlm"],
    "phrases": ["models.phrases"],
    "prepare": ["corpus.prepare"],
    "progress": ["training.progress"],
    "queries": ["vectors.queries"],
    "sentences": ["corpus.sentences"],
    "storage": ["io.model_file"],
    "tabulate": ["io.tables"],
    "team": ["training.team", "training.mpi"],
    "trainable": ["models.base", "models.tables", "training.epochs"],
    "vector_files": ["vectors.files", "vectors.projector"],
    "vector_table": ["vectors.table"],
    "vocabulary": ["corpus.vocabulary"],
    "word2vec": ["models.word2vec"],
    "zipf": ["noise.zipf"],
}
"""Each path under ``zipfvec`` that a release had, and the modules that hold its names now."""


class Aliases:
    """An import hook. A path with one target is that module; with several, it has their names."""

    def __init__(self, package: str, paths: Mapping[str, Sequence[str]]) -> None:
        self._targets = {f"{package}.{path}": targets for path, targets in paths.items()}

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        loader: Any = self
        return ModuleSpec(name, loader) if name in self._targets else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        targets = [importlib.import_module(f"zipfvec.{t}") for t in self._targets[module.__name__]]
        if len(targets) == 1:
            sys.modules[module.__name__] = targets[0]
            return
        for target in targets:
            vars(module).update({k: v for k, v in vars(target).items() if not k.startswith("__")})
