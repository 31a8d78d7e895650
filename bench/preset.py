"""Score candidate settings. Choose by the Google analogies; the other sets only confirm.

python bench/preset.py CORPUS "-iter 6" "-iter 6 -window 8" "-preset best"
"""

from __future__ import annotations

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from contenders import find_program
from measure import run_process
from zipfvec.evaluation.suite import Task
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors

FIXED = "-size 100 -min-count 10 -threads 2 -binary 1 -debug 0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--confirm", action="store_true", help="Score the other sets too")
    parser.add_argument("corpus")
    parser.add_argument("candidates", nargs=argparse.REMAINDER, help="Flags of zipfvec-train")
    arguments = parser.parse_args()
    others = ["msr", "bats", "ws353", "men", "rw", "simlex999"] if arguments.confirm else []
    tasks, rows = [Task.of(name) for name in ("google", *others)], []
    with TemporaryDirectory() as folder:
        output = str(Path(folder, "vectors.bin"))
        command = [find_program("zipfvec-train"), "-train", arguments.corpus, "-output", output]
        for flags in arguments.candidates:
            seconds, _ = run_process([*command, *FIXED.split(), *flags.split()])
            wv = load_vectors(output)
            scores = [task.headline(wv)[task.name] for task in tasks]
            rows.append([flags, *(f"{figure:.1f}" for figure in (seconds, *scores))])
    print(table(["flags", "seconds", *(task.name for task in tasks)], rows))


if __name__ == "__main__":
    main()
