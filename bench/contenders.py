"""The programs under comparison, each as a command line that does the same job."""

import os
import sys
from pathlib import Path

from commits import installed
from records import find_program
from workloads import FLAGS, Workload


def word2vec_flags(job: Workload) -> list[str]:
    given = {"-threads": job.threads, "-cbow": 1 - job.sg, "-alpha": job.alpha}
    given |= {FLAGS[name]: value for name, value in job.settings.items()}
    if job.preset:
        given = {flag: given[flag] for flag in ("-size", "-min-count", "-threads")}
    return [str(part) for pair in given.items() for part in pair]


def zipfvec_flags(job: Workload, seed: int) -> list[str]:
    flags = ["-seed", str(seed), "-maxn", str(job.max_n)]
    flags += [] if job.precision == "auto" else ["-precision", job.precision]
    noise = [] if job.max_n else ["-noise", "power:0.75"]
    return flags + (["-preset", "best"] if job.preset else noise)


def python_program(library: str, job: Workload, output: Path, seed: int) -> str:
    """The same program for gensim and zipfvec. From a list, it prints the time of the call."""
    given = job.settings | {"sg": job.sg, "workers": job.threads, "alpha": job.alpha, "seed": seed}
    given |= {} if job.from_list else {"corpus_file": job.corpus, "ns_exponent": 0.75}
    given |= {"precision": job.precision} if library == "zipfvec" else {}
    lines = f"[line.split() for line in open({job.corpus!r}, encoding='utf-8')]"
    return f"""
import time
from {library}.models import Word2Vec
lines = {lines if job.from_list else None}
start = time.perf_counter()
model = Word2Vec(lines, **{given})
if lines:
    print("seconds", time.perf_counter() - start)
model.wv.save_word2vec_format({str(output)!r}, binary=True)
"""


def fasttext_command(job: Workload, output: Path) -> list[str]:
    """fastText fixes its noise exponent at 0.5."""
    return [
        *(find_program("fasttext"), "skipgram" if job.sg else "cbow"),
        *("-input", job.corpus, "-output", str(output.with_suffix(""))),
        *f"-dim {job.vector_size} -ws {job.window} -neg {max(job.negative, 1)}".split(),
        *f"-t {job.sample} -minCount {job.min_count} -thread {job.threads}".split(),
        *f"-epoch {job.epochs} -lr {job.alpha} -loss {'hs' if job.hs else 'ns'}".split(),
        *f"-maxn {job.max_n} -bucket {2_000_000 if job.max_n else 0} -verbose 0".split(),
    ]


def run_python(program: str, commit: str = "") -> list[str]:
    """The command that runs a program with the commit's package, or with the installed one."""
    if not commit:
        return [sys.executable, "-c", program]
    path = os.pathsep.join([str(installed(commit)), *sys.path])
    # Without -S, the import hook of an editable install would win over the path.
    return ["env", f"PYTHONPATH={path}", sys.executable, "-S", "-c", program]


def command(contender: str, job: Workload, output: Path, seed: int) -> tuple[list[str], Path]:
    """The command for a contender, and the vector file that it leaves.

    A contender is a name, or the path of a binary that takes word2vec.c's flags. zipfvec's names
    may go on with `:COMMIT` and then `@KERNEL`. Flags may follow, and win over the job's.
    """
    name, *flags = contender.split()
    name, _, kernel = name.partition("@")
    name, _, commit = name.partition(":")
    environment = ["env", f"ZIPFVEC_SIMD={kernel}"] if kernel else []
    if name == "fasttext":
        return fasttext_command(job, output), output.with_suffix(".vec")
    if name in ("gensim", "zipfvec-python") or (name == "zipfvec" and job.from_list):
        if flags or job.max_n or job.preset:
            raise SystemExit(f"{name} runs from Python here, without flags, sub-words or a preset")
        program = python_program(name.removesuffix("-python"), job, output, seed)
        return environment + run_python(program, commit), output
    if name == "zipfvec":
        name = str(installed(commit) / "bin/zipfvec-train") if commit else "zipfvec-train"
        flags += zipfvec_flags(job, seed)
    program = find_program("word2vec" if name == "word2vec.c" else name)
    files = ["-train", job.corpus, "-output", str(output), "-binary", "1", "-debug", "0"]
    return [*environment, program, *flags, *word2vec_flags(job), *files], output
