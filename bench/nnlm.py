"""Measure the NNLM. Every perplexity is on text that it did not train on."""

import argparse
import math
import re
import subprocess
import time
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from experiments import run_experiments
from records import find_program
from zipfvec import NNLM, Corpus, LineSentence, Word2Vec, completion, datasets, evaluation
from zipfvec.corpus.prepare import prepare
from zipfvec.evaluation.scores import credit
from zipfvec.io.figures import table

Text = list[list[str]]
HOLMES_HELD_OUT = 4000


def split(arguments: argparse.Namespace, lines: int) -> tuple[Text, Text]:
    """The corpus's first lines, and the next 2,000."""
    if arguments.corpus is None:
        raise SystemExit("this experiment needs --corpus")
    text = list(islice(LineSentence(arguments.corpus), lines + 2000))
    return text[:lines], text[lines:]


def perplexity(arguments: argparse.Namespace) -> str:
    train, held_out = split(arguments, 60_000)
    rows = []
    for objective in ("nce", "hs", "softmax"):
        start = time.perf_counter()
        model = NNLM(train, max_final_vocab=5000, objective=objective)
        seconds = time.perf_counter() - start
        rows.append(
            (objective, len(model.wv), f"{seconds:.0f}", f"{model.perplexity(held_out):.1f}")
        )
    return table(("objective", "words", "seconds", "perplexity"), rows)


def speed(arguments: argparse.Namespace) -> str:
    from torch_nnlm import train_epoch

    train, held_out = split(arguments, 8000)
    rows = []
    for objective in ("softmax", "nce"):
        runs = []
        for _ in range(3):
            model = NNLM(train, max_final_vocab=5000, min_count=1, objective=objective, epochs=1)
            ours = model.total_train_time, model.perplexity(held_out)
            runs.append((*ours, *train_epoch(model, train, held_out)))
        ratio = median(run[2] / run[0] for run in runs)
        rows.append((objective, *(f"{x:.1f}" for x in (*np.median(runs, axis=0), ratio))))
    return table(
        ("objective", "seconds", "perplexity", "PyTorch s", "its perplexity", "ratio"), rows
    )


def noise(arguments: argparse.Namespace) -> str:
    train, held_out = split(arguments, 208_000)
    rows = []
    for policy in ("unigram", "power:0.75", "sub-l2"):
        model = NNLM(train, min_count=10, epochs=2, noise=policy)
        analogy = 100 * evaluation.analogy(model.wv, datasets.fetch("google")).accuracy
        figures = model.total_train_time, model.perplexity(held_out), analogy
        rows.append((policy, *(f"{figure:.1f}" for figure in figures)))
    return table(("noise", "seconds", "perplexity", "analogy"), rows)


def cost(arguments: argparse.Namespace) -> str:
    """One thread, hierarchical softmax and no sub-sampling, as the formulas assume."""
    train, _ = split(arguments, 20_000)
    shared = {"epochs": 1, "workers": 1}
    settings = shared | {"hs": 1, "negative": 0, "sample": 0, "window": 2, "shrink_windows": False}
    runs = [
        (
            NNLM(train, objective="hs", **shared),
            *(Word2Vec(train, sg=sg, **settings) for sg in (0, 1)),
        )
        for _ in range(3)
    ]
    lm = runs[0][0]
    n, d, h, depth = lm.window, lm.vector_size, lm.hidden_size, math.log2(len(lm.wv))
    formulas = {
        "NNLM": n * d + n * d * h + h * depth,
        "CBOW": n * d + d * depth,
        "skip-gram": n * (d + d * depth),
    }
    rows = []
    for (name, operations), models in zip(formulas.items(), zip(*runs, strict=True), strict=True):
        seconds = median(model.total_train_time for model in models)
        rows.append((name, f"{operations:.0f}", f"{1e9 * seconds / lm.corpus_total_words:.0f}"))
    return f"{len(lm.wv)} words\n" + table(("model", "Q", "ns a word"), rows)


def holmes_model(work: Path) -> tuple[NNLM, Path, Path]:
    """The books as paragraphs, with the last ones held out. A finished checkpoint is reused."""
    train, held_out = work / "holmes-train.txt", work / "holmes-held-out.txt"
    if not held_out.exists():
        prepare(datasets.fetch("holmes"), train, paragraphs=True)
        lines = train.read_bytes().splitlines(keepends=True)
        train.write_bytes(b"".join(lines[:-HOLMES_HELD_OUT]))
        held_out.write_bytes(b"".join(lines[-HOLMES_HELD_OUT:]))
    return NNLM(corpus_file=train, epochs=3, checkpoint=work / "nnlm.zipfvec"), train, held_out


def holmes(arguments: argparse.Namespace) -> str:
    """IRSTLM's modified Kneser-Ney trigram, unpruned, predicts the very same tokens."""
    model, train, held_out = holmes_model(arguments.work)
    for source in (train, held_out):
        with source.with_suffix(".marked").open("w") as file:
            for line in source.read_text().splitlines():
                words = [word if word in model.wv else "UNKNOWN" for word in line.split()]
                print("<s>", *words, "</s>", file=file)
    with train.with_suffix(".marked").open("a") as file:
        # IRSTLM refuses a vocabulary without words seen once. These are under 0.05% of the text.
        print("<s>", *(f"ONCE{n}" for n in range(len(model.wv) // 4)), "</s>", file=file)
    flags = f"-tr={train.stem}.marked -te={held_out.stem}.marked -n=3 -lm=ikn -ps=no"
    command = [find_program("irstlm"), "tlm", *flags.split()]
    log = subprocess.run(command, cwd=arguments.work, check=True, capture_output=True).stdout
    trigram = float(re.findall(rb"PP=([\d.]+)", log)[0])
    rows = [
        ("NNLM", f"{model.perplexity(corpus_file=held_out):.1f}"),
        ("trigram", f"{trigram:.1f}"),
    ]
    return f"{len(model.wv)} words, {model.total_train_time:.0f} s\n" + table(
        ("model", "perplexity"), rows
    )


def complete(arguments: argparse.Namespace) -> str:
    lm, train, _ = holmes_model(arguments.work)
    vectors = Word2Vec(
        Corpus.read(corpus_file=train), sg=1, window=10, negative=20, sample=1e-4,
        checkpoint=arguments.work / "skip-gram.zipfvec",
    )  # fmt: skip
    questions = completion.read_questions(
        datasets.fetch("msr-completion"), datasets.fetch("msr-completion-answers")
    )
    sentence, swm = (
        np.array([[max(c.score, -1e9) for c in row] for row in completion.score_all(m, questions)])
        for m in (lm, vectors)
    )

    def halves(weight: float) -> list[float]:
        mixed = (weight * sentence + (1 - weight) * swm).tolist()
        right = [credit(row, q.answer) for row, q in zip(mixed, questions, strict=True)]
        return [100 * half.mean() for half in np.array_split(right, 2)]

    chosen = max((0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7), key=lambda weight: halves(weight)[0])
    rows = [(weight, *(f"{x:.1f}" for x in halves(weight))) for weight in (1, 0, chosen)]
    return table(("NNLM's weight", "first 520", "last 520"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    run_experiments(parser, "nnlm", perplexity, speed, noise, cost, holmes, complete)


if __name__ == "__main__":
    main()
