"""Out-of-core runs on a corpus repeated many times, and streams through the counter."""

from __future__ import annotations

import argparse
import re
import subprocess
import time
from collections.abc import Iterable
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from contenders import find_program
from zipfvec import datasets, evaluation
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors


def stream(pieces: Iterable[bytes], flags: str) -> tuple[str, float, float]:
    """Pipe text to zipfvec-train. Returns its log, its seconds and its peak resident MB."""
    command = [
        find_program("time"),
        "-f",
        "peak %M",
        find_program("zipfvec-train"),
        "-train",
        "-",
        "-debug",
        "1",
    ]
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
    for copies in arguments.copies:
        for memory in arguments.memory:
            flags = f"-output {folder}/v -binary 1 -negative 10 -sample 1e-4"
            flags += f" -min-count {10 * copies} -memory {memory} -iter {arguments.epochs}"
            log, seconds, peak = stream(repeat(text, copies), flags)
            words = int(re.findall(r"train file: (\d+)", log)[0])
            score = evaluation.analogy(
                load_vectors(f"{folder}/v"), datasets.fetch("google")
            ).accuracy
            rows.append(
                (
                    copies,
                    memory,
                    f"{seconds:.1f}",
                    re.findall(r"training ([\d.]+)", log)[0],
                    f"{arguments.epochs * words / seconds / 1e6:.2f}",
                    f"{peak:.0f}",
                    f"{100 * score:.1f}",
                )
            )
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
