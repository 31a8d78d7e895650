"""The command line of a script that holds several named experiments."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

Experiment = Callable[[argparse.Namespace], str]


def run_experiments(parser: argparse.ArgumentParser, work: str, *experiments: Experiment) -> None:
    by_name = {experiment.__name__: experiment for experiment in experiments}
    parser.add_argument("experiments", nargs="+", choices=by_name)
    parser.add_argument("--corpus", type=Path, help="The text, where it is not the Holmes books")
    parser.add_argument("--work", type=Path, default=Path("results", work))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.experiments:
        print(f"## {name}\n\n{by_name[name](arguments)}\n", flush=True)
