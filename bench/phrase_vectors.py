"""Join phrases in two passes, train on the result, and score Google's phrase analogies."""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from contenders import find_program
from zipfvec import Word2Vec, datasets, evaluation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    text = parser.parse_args().corpus
    with TemporaryDirectory() as folder:
        for threshold in ("200", "100"):
            joined = str(Path(folder, threshold))
            flags = ["-train", text, "-output", joined, "-threshold", threshold]
            subprocess.run([find_program("zipfvec-phrase"), *flags], check=True)
            text = joined
        model = Word2Vec(corpus_file=text, preset="best")
    result = evaluation.analogy(model.wv, datasets.fetch("google-phrases"))
    print(f"{result.accuracy:.1%} of the {result.answered} questions covered, of {result.total}")


if __name__ == "__main__":
    main()
