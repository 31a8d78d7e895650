"""The record from which a comparison resumes."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from zipfvec import noise
from zipfvec._types import PathLike
from zipfvec.corpus import Corpus
from zipfvec.evaluation.suite import Task
from zipfvec.io.fingerprint import fingerprint
from zipfvec.io.outputs import write_text
from zipfvec.io.paths import expand, name_of
from zipfvec.io.reading import exists, read_bytes
from zipfvec.models.fasttext import model_for
from zipfvec.training.state import settings_of


def _contents(task: Task) -> str:
    files = expand(list(filter(None, [task.path, task.answers])))
    return fingerprint(*(np.frombuffer(read_bytes(file), np.uint8) for file in files))


class Journal:
    """Finished runs, on disk, filed under the contents of everything that decides their result."""

    def __init__(self, path: PathLike, corpus: Corpus, tasks: Sequence[Task]) -> None:
        self._path, self._corpus = path, corpus
        self._context = fingerprint(
            corpus.ids, corpus.keys, corpus.counts, [(t.kind, t.name, _contents(t)) for t in tasks]
        )
        try:
            self._runs = dict(json.loads(read_bytes(path))) if exists(path) else {}
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{name_of(path)} is not a record of runs: remove it, or use another folder"
            ) from error

    def _key(self, settings: Mapping[str, Any]) -> str:
        """The settings as given, and a fingerprint that covers the defaults too."""
        model = model_for(**settings)
        weights = None
        if noise.spec_of(model.noise) is None:
            corpus = self._corpus
            weights = noise.distribution(model.noise, corpus.counts, corpus.keys).weights
        resolved = sorted((settings_of(model) | {"workers": None}).items())
        given = {name: value for name, value in settings.items() if name != "progress"}
        return json.dumps(
            [fingerprint(self._context, resolved, weights), given],
            sort_keys=True,
            default=lambda policy: noise.spec_of(policy) or type(policy).__name__,
        )

    def scores(
        self, settings: Mapping[str, Any], run: Callable[[], dict[str, float]]
    ) -> dict[str, float]:
        key = self._key(settings)
        if key not in self._runs:
            self._runs[key] = run()
            write_text(self._path, json.dumps(self._runs, indent=1))
        return self._runs[key]
