"""The record from which a comparison resumes."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from zipfvec.corpus import Corpus
from zipfvec.evaluation.suite import Task
from zipfvec.io.outputs import write_text


class Journal:
    """Finished runs, on disk, filed under everything that decides their result."""

    def __init__(self, path: Path, corpus: Corpus, tasks: Sequence[Task]) -> None:
        self._path = path
        self._context = [
            corpus.tokens,
            zlib.crc32(corpus.counts.tobytes()),
            [[t.kind, t.name] for t in tasks],
        ]
        try:
            self._runs = dict(json.loads(path.read_text())) if path.exists() else {}
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{path} is not a record of runs: remove it, or use another folder"
            ) from error

    def scores(
        self, settings: Mapping[str, Any], run: Callable[[], dict[str, float]]
    ) -> dict[str, float]:
        decisive = {name: value for name, value in settings.items() if name != "progress"}
        key = json.dumps(
            [self._context, decisive],
            sort_keys=True,
            default=lambda policy: getattr(policy, "__qualname__", str(policy)),
        )
        if key not in self._runs:
            self._runs[key] = run()
            write_text(self._path, json.dumps(self._runs, indent=1))
        return self._runs[key]
