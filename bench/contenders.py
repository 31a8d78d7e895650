"""The programs under comparison, each as a command line that does the same job."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from commits import installed

ARCHITECTURES = ("skip-gram", "cbow")


@dataclass(frozen=True)
class Job:
    """One training run. The defaults are the paper's settings with word2vec.c's noise."""

    corpus: str
    architecture: str
    epochs: int = 1
    size: int = 100
    negative: int = 10
    hs: int = 0
    min_count: int = 10
    threads: int = 2
    window: int = 5
    sample: float = 1e-4
    max_n: int = 0
    """Above 0, the binary and fastText train sub-words, at fastText's rate and their own noise."""
    own_noise: bool = False
    """Whether Python's libraries keep their default noise."""
    precision: str = ""
    """For zipfvec's binary, in place of its default."""

    @property
    def skip_gram(self) -> int:
        return int(self.architecture == "skip-gram")

    @property
    def alpha(self) -> float:
        return 0.025 if self.skip_gram and not self.max_n else 0.05


def find_program(name: str) -> str:
    """Look beside this Python first, so that a venv need not be activated."""
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if found is None:
        raise SystemExit(f"{name} is not installed: see docs/performance.md")
    return found


def word2vec_flags(job: Job, output: Path) -> list[str]:
    return [
        *("-train", job.corpus, "-output", str(output)),
        *f"-size {job.size} -window {job.window} -negative {job.negative} -hs {job.hs}".split(),
        *f"-sample {job.sample} -min-count {job.min_count} -threads {job.threads}".split(),
        *f"-iter {job.epochs} -cbow {1 - job.skip_gram} -alpha {job.alpha}".split(),
        *("-binary", "1", "-debug", "0"),
    ]


def zipfvec_command(program: str, job: Job, output: Path, *flags: str) -> list[str]:
    if "-preset" in flags:
        shape = (
            f"-size {job.size} -min-count {job.min_count} -threads {job.threads} -binary 1 -debug 0"
        )
        return [program, *flags, "-train", job.corpus, "-output", str(output), *shape.split()]
    added = ["-maxn", str(job.max_n)] if job.max_n else ["-noise", "power:0.75"]
    added += ["-precision", job.precision] if job.precision else []
    return [program, *flags, *word2vec_flags(job, output), *added]


def python_program(library: str, job: Job, output: Path, seed: int, *, from_list: bool) -> str:
    """The same program for gensim and zipfvec. From a list, it prints the time of the call."""
    module = "gensim.models" if library == "gensim" else library
    source = "sentences=lines" if from_list else f"corpus_file={job.corpus!r}"
    noise = "" if job.own_noise else "ns_exponent=0.75"
    return f"""
import time
from {module} import Word2Vec
lines = [line.split() for line in open({job.corpus!r}, encoding="utf-8")] if {from_list} else None
start = time.perf_counter()
model = Word2Vec({source}, vector_size={job.size}, window={job.window}, hs={job.hs},
    negative={job.negative}, sample={job.sample}, min_count={job.min_count}, sg={job.skip_gram},
    workers={job.threads}, epochs={job.epochs}, alpha={job.alpha}, seed={seed}, {noise})
if {from_list}:
    print("seconds", time.perf_counter() - start)
model.wv.save_word2vec_format({str(output)!r}, binary=True)
"""


def fasttext_command(job: Job, output: Path) -> list[str]:
    """fastText fixes its noise exponent at 0.5."""
    return [
        *(find_program("fasttext"), "skipgram" if job.skip_gram else "cbow"),
        *("-input", job.corpus, "-output", str(output.with_suffix(""))),
        *f"-dim {job.size} -ws {job.window} -neg {max(job.negative, 1)} -t {job.sample}".split(),
        *f"-minCount {job.min_count} -thread {job.threads} -epoch {job.epochs}".split(),
        *f"-lr {job.alpha} -loss {'hs' if job.hs else 'ns'} -verbose 0".split(),
        *f"-maxn {job.max_n} -bucket {2_000_000 if job.max_n else 0}".split(),
    ]


def environment(contender: str) -> list[str]:
    """What goes before a command to give it the contender's kernel."""
    kernel = contender.split()[0].partition("@")[2]
    return ["env", f"ZIPFVEC_SIMD={kernel}"] if kernel else []


def run_python(program: str, commit: str = "") -> list[str]:
    """The command that runs a program with the commit's package, or with the installed one."""
    if not commit:
        return [sys.executable, "-c", program]
    path = os.pathsep.join([str(installed(commit)), *sys.path])
    # Without -S, the import hook of an editable install would win over the path.
    return ["env", f"PYTHONPATH={path}", sys.executable, "-S", "-c", program]


def command(contender: str, job: Job, output: Path, seed: int) -> tuple[list[str], Path]:
    """The command for a contender, and the vector file that it leaves.

    A contender is a name, or the path of a binary that takes word2vec.c's flags. zipfvec's names
    may go on with `:COMMIT` and then `@KERNEL`, and flags may follow the binary's.
    """
    name, *flags = contender.split()
    name, _, commit = name.partition("@")[0].partition(":")
    if name == "zipfvec":
        binary = "zipfvec-train"
        program = str(installed(commit) / "bin" / binary) if commit else find_program(binary)
        arguments = zipfvec_command(program, job, output, *flags, "-seed", str(seed))
        return environment(contender) + arguments, output
    if name in ("gensim", "gensim-list", "zipfvec-python", "zipfvec-list"):
        library, _, source = name.partition("-")
        program = python_program(library, job, output, seed, from_list=source == "list")
        return environment(contender) + run_python(program, commit), output
    if name == "fasttext":
        return fasttext_command(job, output), output.with_suffix(".vec")
    program = find_program("word2vec" if name == "word2vec.c" else contender)
    return [program, *word2vec_flags(job, output)], output
