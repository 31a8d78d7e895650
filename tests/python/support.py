"""Planted corpora and installed programs, for all tests."""

import copy
import io
import pickle
import re
import string
import subprocess
import sys
from pathlib import Path

import numpy as np

from zipfvec import KeyedVectors

TOPICS, WORDS = 8, 12


def planted_sentences(count=1500, seed=0):
    """Each sentence draws its words from one topic, with Zipf-like frequencies."""
    random = np.random.default_rng(seed)
    odds = 1 / np.arange(2, WORDS + 2)
    draws = random.choice(WORDS, (count, 10), p=odds / odds.sum())
    return [
        [f"t{topic}w{word}" for word in row]
        for topic, row in zip(random.integers(TOPICS, size=count), draws, strict=True)
    ]


def sessions_of(count, first=0, seed=0):
    """Each item is followed by one of the three after it, in a ring of 200."""
    steps = np.random.default_rng(seed).integers(1, 4, (count, 6))
    steps[:, 0] = np.arange(count)
    return (first + steps.cumsum(axis=1) % 200).tolist()


def planted_tickets(count, labels=4, seed=0, noise=0.0):
    """Each has two of its label's five words among six common ones. `noise` relabels a share."""
    random = np.random.default_rng(seed)
    letters = np.random.default_rng(0).choice(list(string.ascii_lowercase), (200 + 5 * labels, 6))
    words, own = np.array(["".join(word) for word in letters]), random.integers(labels, size=count)
    ids = random.integers(200, size=(count, 8))
    ids[:, :2] = 200 + 5 * own[:, None] + random.integers(5, size=(count, 2))
    given = np.where(random.random(count) < noise, random.integers(labels, size=count), own)
    return [" ".join(row) for row in words[random.permuted(ids, axis=1)]], given.tolist()


def planted_edges():
    """Each edge once. Of 300 nodes, each 50 in turn are a community, which 1 edge in 20 leaves."""
    random, sources = np.random.default_rng(0), np.arange(1800) % 300
    targets = sources // 50 * 50 + random.integers(50, size=1800)
    targets[::20] = random.integers(300, size=90)
    edges = np.unique(np.sort(np.c_[sources, targets][sources != targets]), axis=0)
    return random.permutation(random.permuted(edges, axis=1))


def community_purity(wv):
    """The share of each node's five nearest that are of its own community."""
    near = zip(wv.index_to_key, wv.most_similar_batch(wv.index_to_key, topn=5), strict=True)
    return np.mean([int(a) // 50 == int(b) // 50 for a, own in near for b, _ in own])


def labelled_lines(*arguments, **options):
    pairs = zip(*planted_tickets(*arguments, **options), strict=True)
    return [f"__label__{label} {text}" for text, label in pairs]


def topic_purity(wv):
    """The share of words whose three nearest neighbours are all of their own topic."""
    words = [key for key in wv.index_to_key if str(key).startswith("t")]
    return np.mean(
        [all(other[:2] == word[:2] for other, _ in wv.most_similar(word, topn=3)) for word in words]
    )


def threads_at_work(log):
    return int(re.findall(r"(\d+) threads at work", log)[-1])


def as_text(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)


def vectors_of(**rows):
    return KeyedVectors.from_vectors(rows, list(rows.values()))


def through_a_file(thing):
    thing.save(file := io.BytesIO())
    return type(thing).load(io.BytesIO(file.getvalue()))


def through_pickle(thing):
    return pickle.loads(pickle.dumps(thing))


COPIES = [through_a_file, copy.deepcopy, through_pickle]


def program(name):
    return str(Path(sys.executable).with_name(name))


def run(name, *arguments, **options):
    command = [program(name), *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, errors="surrogateescape", timeout=300, **options
    )


def succeed(name, *arguments, **options):
    result = run(name, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(name, *arguments, **options):
    """The one line with which a program fails."""
    result = run(name, *arguments, **options)
    assert result.returncode > 0
    (line,) = result.stderr.splitlines()
    return line


def log_likelihood(theirs, sentence):
    """Of a sentence under a gensim model's tree, plainly. gensim's own table is 2% off."""
    wv, total = theirs.wv, 0.0
    words = [word for word in sentence if word in wv]
    for at, word in enumerate(words):
        near = words[max(at - theirs.window, 0) : at] + words[at + 1 : at + 1 + theirs.window]
        hidden = [wv[other] for other in near]
        if not theirs.sg:
            summed = sum(hidden, np.zeros(wv.vector_size))
            hidden = [summed / max(len(near) * theirs.cbow_mean, 1)]
        signs = 2.0 * wv.get_vecattr(word, "code") - 1
        nodes = theirs.syn1[wv.get_vecattr(word, "point")]
        total -= sum(np.logaddexp(0, signs * (nodes @ vector)).sum() for vector in hidden)
    return total
