"""Reproduce the tables and figure of Jiao, King and Lyu. Each command resumes where it stopped."""

import argparse
from functools import cache
from itertools import product
from pathlib import Path

from experiments import run_experiments
from workloads import PAPER
from zipfvec import Corpus, Word2Vec, completion, datasets, zipf
from zipfvec.compare import compare, summary
from zipfvec.corpus.prepare import prepare
from zipfvec.evaluation.suite import Task
from zipfvec.io.figures import table

SETS = ("google", "rg", "mc", "ws353", "men", "rw", "esl", "wordnet-synonyms")
UNIGRAM_3_4 = "power:0.75"


@cache
def encoded(path: Path, min_count: int) -> Corpus:
    return Corpus.read(corpus_file=path, min_count=min_count)


def holmes(work: Path) -> Corpus:
    if not (work / "holmes.txt").exists():
        prepare(datasets.fetch("holmes"), work / "holmes.txt")
    return encoded(work / "holmes.txt", 5)


def grid(arguments: argparse.Namespace, folder: str, seeds: int, **axes: list[object]) -> str:
    if arguments.corpus is None:
        raise SystemExit("this experiment needs --corpus")
    settings, tasks = PAPER.settings, [Task.of(name) for name in SETS]
    corpus = encoded(arguments.corpus, settings.pop("min_count"))
    seed_list = range(1, 1 + (arguments.seeds or seeds))
    return summary(compare(corpus, axes, tasks, arguments.work / folder, seed_list, **settings))


def table1(arguments: argparse.Namespace) -> str:
    corpus = holmes(arguments.work)
    variants = {
        "as a word": [corpus.vocabulary.line_ends, *corpus.counts],
        "left out": corpus.counts,
    }
    rows = [
        [name, *(f"{1e6 * zipf.fit(counts, method).rate:.3f}" for method in ("wlse1", "wlse2"))]
        for name, counts in variants.items()
    ]
    return f"{corpus.tokens:,} tokens, {len(corpus.keys):,} words\n" + table(
        ["line ends", "wLSE-1", "wLSE-2"], rows
    )


def table2(arguments: argparse.Namespace) -> str:
    return grid(arguments, "table2", 4, sg=[1, 0], noise=[UNIGRAM_3_4, "sub-l1", "sub-l2"])


def table3(arguments: argparse.Namespace) -> str:
    return grid(
        arguments, "table3", 2, nce=[10], noise=[UNIGRAM_3_4, "unigram", "sub:1e-5", "sub-l2"]
    )


def figure3(arguments: argparse.Namespace) -> str:
    negatives = grid(
        arguments, "figure3ab", 1, sg=[1, 0], negative=[2, 5, 15], noise=[UNIGRAM_3_4, "sub-l2"]
    )
    rates = grid(
        arguments,
        "figure3c",
        1,
        sg=[1, 0],
        noise=[f"sub-l2*{multiple}" for multiple in (0.1, 1, 10)],
    )
    return f"{negatives}\n\n{rates}"


def completion_model(work: Path, sg: int, size: int, noise: str) -> Word2Vec:
    """The paper's section 5.5.2. A finished checkpoint is reused as it is."""
    epochs = (5 if sg else 10) * (1 if size == 100 else 2)
    return Word2Vec(
        holmes(work), vector_size=size, sg=sg, window=10 if sg else 5, negative=20, sample=1e-4,
        epochs=epochs, noise=noise, checkpoint=work / f"holmes-{sg}-{size}-{noise}.zipfvec",
    )  # fmt: skip


def msr_questions() -> list[completion.Question]:
    files = datasets.fetch("msr-completion"), datasets.fetch("msr-completion-answers")
    return completion.read_questions(*files)


def table4(arguments: argparse.Namespace) -> str:
    questions = msr_questions()
    columns = [("cm", "all"), ("cms", "all"), ("swm", "all"), ("swm", "test"), ("pmi", "test")]
    rows = []
    for size, sg, noise in product((100, 300), (1, 0), (UNIGRAM_3_4, "sub-l2")):
        model = completion_model(arguments.work, sg, size, noise)
        results = [
            completion.evaluate(model, questions, scorer=name, part=part) for name, part in columns
        ]
        rows.append(
            [
                size,
                "skip-gram" if sg else "CBOW",
                noise,
                *(f"{100 * r.accuracy:.1f}" for r in results),
            ]
        )
    return table(["dimension", "model", "noise", *map(" ".join, columns)], rows)


def gensims_swm(arguments: argparse.Namespace) -> str:
    """CBOW at dimension 300 on an eighth of the books, with gensim's vectors and with zipfvec's."""
    import gensim

    text, questions = arguments.work / "eighth.txt", msr_questions()
    prepare(sorted(datasets.fetch("holmes").iterdir())[::8], text, lossy=True)
    settings = {"vector_size": 300, "negative": 20, "sample": 1e-4, "epochs": 20, "alpha": 0.05}
    settings |= {"corpus_file": str(text), "ns_exponent": 0.75, "workers": 2}
    models = {
        "gensim": Word2Vec.from_gensim(gensim.models.Word2Vec(**settings)),
        "zipfvec": Word2Vec(**settings),
    }
    results = {
        n: completion.evaluate(model, questions, scorer="swm") for n, model in models.items()
    }
    return table(["trainer", "SWM"], [[n, f"{100 * r.accuracy:.1f}"] for n, r in results.items()])


def scorers(arguments: argparse.Namespace) -> str:
    """Each scorer on the first 520 questions, which choose the default."""
    rows, names = [], ("cm", "cms", "swm", "pmi")
    for sg in (1, 0):
        model = Word2Vec(holmes(arguments.work), sg=sg, sample=1e-4, epochs=3)
        results = (
            completion.evaluate(model, msr_questions(), None, n, "development") for n in names
        )
        rows.append(["skip-gram" if sg else "CBOW", *(f"{100 * r.accuracy:.1f}" for r in results)])
    return table(["model", *names], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, help="In place of each experiment's own number")
    run_experiments(parser, "paper", table1, table2, table3, figure3, table4, gensims_swm, scorers)


if __name__ == "__main__":
    main()
