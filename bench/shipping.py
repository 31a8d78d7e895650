"""Measure aligning, drift and compression."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from experiments import run_experiments
from records import place
from tasks import analogies, data, text_file
from workloads import PAPER
from zipfvec import FastText, KeyedVectors, Word2Vec, datasets, drift, evaluation
from zipfvec.io.figures import table
from zipfvec.vectors.search import unit


def trained(text: Path, kind: Any = Word2Vec, **settings: Any) -> Path:
    if not (path := place([text, kind, settings]).with_suffix(".zipfvec")).exists():
        kind(corpus_file=text, **settings).wv.save(path)
    return path


def align(arguments: argparse.Namespace) -> str:
    paths = (trained(text_file("wiki50"), seed=seed, **PAPER.settings) for seed in (1, 2))
    one, other = map(KeyedVectors.load, paths)
    before, after = (
        np.median((unit(one.vectors[:10_000]) * unit(wv.vectors[:10_000])).sum(axis=1))
        for wv in (other, other.aligned_to(one))
    )
    return f"Median cosine of the 10,000 commonest words: {before:.2f}, and aligned {after:.2f}"


def planted(arguments: argparse.Namespace) -> str:
    """Twenty pairs of words with counts from 200 to 20,000 are swapped in one half of the text."""
    lines = text_file("wiki50").read_text().splitlines()
    halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    old, new = (Word2Vec(map(str.split, half), **PAPER.settings).wv for half in halves)
    counts, found = Counter(), []
    for wv in (old, new):
        counts.update(dict(zip(wv, wv.expandos["count"].tolist(), strict=True)))
    words = [word for word, _ in counts.most_common() if word in old and word in new]
    falling = -np.array([counts[word] for word in words])
    for seed in range(5):
        wanted = np.geomspace(200, 20_000, 20) * np.random.default_rng(seed).uniform(0.9, 1.1, 20)
        pairs = [words[at : at + 2] for at in np.searchsorted(falling, -wanted)]
        swap = {a: b for pair in pairs for a, b in (pair, pair[::-1])}
        # Swapping two words in a text only swaps the keys of the model that is trained on it.
        swapped = KeyedVectors.from_vectors([swap.get(word, word) for word in new], new.vectors)
        swapped.expandos["count"] = new.expandos["count"]
        found.append(sum(word in swap for word, _ in drift(old, swapped)[:50]))
    return f"Of 40 swapped words, among the first 50, in five draws: {found}"


def english_scores(wv: KeyedVectors) -> list[float]:
    return [
        analogies(datasets.fetch("google"), wv),
        100 * evaluation.similarity(wv, datasets.fetch("men")).pearson,
        100 * evaluation.sentence_similarity(wv, datasets.fetch("stsb-test")).spearman,
    ]


def german_scores(wv: KeyedVectors) -> list[float]:
    """Analogies, and how often a word that lost a letter has its word among ten neighbours."""
    random, words = np.random.default_rng(0), [w for w in wv.index_to_key[:20_000:10] if len(w) > 5]
    typos = {w[: (at := random.integers(1, len(w) - 1))] + w[at + 1 :]: w for w in words}
    typos = {typo: word for typo, word in typos.items() if not wv.has_index_for(typo)}
    found = wv.most_similar_batch(list(typos))
    hits = [word in dict(near) for word, near in zip(typos.values(), found, strict=True)]
    return [analogies(data("german/syntactic.questions"), wv), 100 * np.mean(hits)]


def compressed(path: Path, shares: list[float], score: Any, names: list[str]) -> str:
    """Sizes are shares of the file of float32 vectors."""
    wv, rows, small = KeyedVectors.load(path), [], path.with_suffix(".small")
    for share in (1, *shares):
        if share < 1:
            wv.compressed(share * path.stat().st_size / 1e6).save(small)
        file = small if share < 1 else path
        loaded = KeyedVectors.load(file)
        rows.append(
            [f"{file.stat().st_size / 1e6:.1f}", len(loaded), *(f"{s:.1f}" for s in score(loaded))]
        )
    return table(["MB", "keys", *names], rows)


def english(arguments: argparse.Namespace) -> str:
    path = trained(text_file("wiki50"), preset="best", min_count=10)
    return compressed(path, [1 / 3, 1 / 10], english_scores, ["analogies", "MEN", "STS-B"])


def german(arguments: argparse.Namespace) -> str:
    path = trained(text_file("german"), FastText, preset="best")
    return compressed(path, [1 / 10], german_scores, ["analogies", "misspellings"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    run_experiments(parser, "shipping", align, planted, english, german)
