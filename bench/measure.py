"""Whole-process measurements, kept in a work folder so that a long series can resume."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from contenders import Job, command, find_program
from tasks import analogies
from zipfvec.models.keyedvectors import load_vectors


@dataclass
class Run:
    contender: str
    job: Job
    seconds: float
    peak_mb: float
    vectors: Path


def run_process(arguments: list[str]) -> tuple[float, float]:
    """Wall seconds and peak resident MB. A process may print `seconds S` to time itself."""
    # GNU time starts the command afresh; a child of Python would inherit Python's peak.
    with NamedTemporaryFile("r") as report:
        timed = [find_program("time"), "-f", "%M", "-o", report.name, *arguments]
        start = time.perf_counter()
        printed = subprocess.run(timed, check=True, stdout=subprocess.PIPE).stdout.split()
        seconds = time.perf_counter() - start
        peak_mb = int(report.read()) * 1024 / 1e6
    return float(printed[1]) if printed[:1] == [b"seconds"] else seconds, peak_mb


def measure(contender: str, job: Job, repeat: int, work: Path) -> Run:
    """Run the job, unless `work` already holds this very run."""
    work.mkdir(parents=True, exist_ok=True)
    identity = json.dumps([contender, asdict(job), repeat])
    record = work / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"
    arguments, vectors = command(contender, job, record.with_suffix(".bin"), seed=repeat + 1)
    if not record.exists():
        os.sync()
        record.write_text(json.dumps(run_process(arguments)))
    seconds, peak_mb = json.loads(record.read_text())
    print(f"{contender}, {job.architecture}: {seconds:.2f} s", file=sys.stderr)
    return Run(contender, job, seconds, peak_mb, vectors)


def score_of(run: Run, score: Callable[[Any], float], name: str = "score") -> float:
    """The score of a run's vectors, which is kept beside them under that name."""
    record = run.vectors.with_suffix(f".{name}")
    if not record.exists():
        record.write_text(str(score(load_vectors(run.vectors))))
    return float(record.read_text())


def analogy_score(run: Run, questions: str) -> float:
    """The analogy total of a run's vectors, in percent."""
    return score_of(run, partial(analogies, Path(questions)), Path(questions).stem)
