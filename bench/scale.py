"""Out-of-core runs on a corpus repeated many times, and streams through the counter."""

import argparse
import re
import subprocess
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, product, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from contenders import word2vec_flags
from records import find_program
from tasks import google
from workloads import QUICK
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors


def stream(pieces: Iterable[bytes], flags: str) -> tuple[str, float, float]:
    """Pipe text to zipfvec-train. Returns its log, its seconds and its peak resident MB."""
    timed = [find_program("time"), "-f", "peak %M"]
    command = [*timed, find_program("zipfvec-train"), "-train", "-", "-debug", "1"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, *flags.split()], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        for piece in pieces:
            process.stdin.write(piece)
        log = process.communicate()[1].decode()
    if process.returncode:
        raise SystemExit(log)
    return log, time.perf_counter() - start, int(log.split()[-1]) * 1024 / 1e6


def train(arguments: argparse.Namespace, folder: str) -> str:
    """min_count grows with the copies, so that every run has the same vocabulary."""
    text, rows = Path(arguments.corpus).read_bytes(), []
    for copies, memory in product(arguments.copies, arguments.memory):
        job = replace(QUICK, architecture="cbow", min_count=10 * copies, epochs=arguments.epochs)
        flags = f"-output {folder}/v -binary 1 -memory {memory} {' '.join(word2vec_flags(job))}"
        log, seconds, peak = stream(repeat(text, copies), flags)
        speed = arguments.epochs * int(re.findall(r"train file: (\d+)", log)[0]) / seconds / 1e6
        training = float(re.findall(r"training ([\d.]+)", log)[0])
        figures = seconds, training, speed, peak, google(load_vectors(f"{folder}/v"))
        rows.append((copies, memory, *(f"{figure:.1f}" for figure in figures)))
    return table(
        ("copies", "budget MB", "seconds", "training", "M words/s", "peak MB", "analogy"), rows
    )


def distinct_tokens(millions: int) -> Iterable[bytes]:
    for first in range(0, millions * 10**6, 10**6):
        digits = np.arange(first, first + 10**6)[:, None] // 10 ** np.arange(9) % 10 + ord("0")
        yield np.pad(digits.astype(np.uint8), ((0, 0), (0, 1)), constant_values=ord(" ")).tobytes()


def count(arguments: argparse.Namespace, folder: str) -> str:
    """Generated streams whose right counts are known."""
    pieces = 2**32 // 2**20 + 1
    cases = {
        "more than 2^32 of one token": (repeat(b"a " * 2**20, pieces), f"a {pieces * 2**20}"),
        "30M distinct tokens, one of them twice": (
            chain(distinct_tokens(30), [b"000000000"]),
            "000000000 2",
        ),
    }
    rows = []
    for name, (text, expected) in cases.items():
        _, seconds, peak = stream(
            text, f"-save-vocab {folder}/v -min-count 2 -memory {arguments.memory[0]}"
        )
        exact = Path(folder, "v").read_text() == f"</s> 0\n{expected}\n"
        rows.append((name, exact, f"{seconds:.0f}", f"{peak:.0f}"))
    return table(("stream", "exact", "seconds", "peak MB"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", help="The text to repeat; without it, test the counter"
    )
    parser.add_argument("--copies", nargs="+", type=int, default=[1, 10, 20])
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--memory", nargs="+", type=int, default=[200], help="Budgets in MB")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        print((train if arguments.corpus else count)(arguments, folder))


if __name__ == "__main__":
    main()
