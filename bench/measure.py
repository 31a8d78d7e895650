"""The time, memory and score of a whole process."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from contenders import command
from records import find_program, kept, place
from tasks import TASKS, google, text_file
from workloads import Workload
from zipfvec.models.keyedvectors import load_vectors


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    score: float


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


@lru_cache(1)
def _scorer(corpus: str) -> Callable[[Any], float]:
    return TASKS[corpus](1).score if corpus in TASKS else google


def measure(contender: str, job: Workload, seed: int, beside: object = None) -> Run:
    """Only times taken in turn compare, so it runs again for each build and each `beside`."""
    on_file = replace(job, corpus=str(text_file(job.corpus)))
    words = command(contender, on_file, Path("out"), seed)[0]
    files = [on_file.corpus, *filter(shutil.which, words)]  # The text, and the programs.
    changed = [Path(shutil.which(file) or file).stat().st_mtime for file in files]
    record = place([words, changed, seed, beside])

    def run() -> Run:
        arguments, vectors = command(contender, on_file, record.with_suffix(".bin"), seed)
        os.sync()
        result = Run(*run_process(arguments), _scorer(job.corpus)(load_vectors(vectors)))
        for file in record.parent.glob(f"{record.name}.*"):
            file.unlink()
        return result

    print(f"{contender}, {job.architecture}: {(figures := kept(record, run))}", file=sys.stderr)
    return Run(*figures)
