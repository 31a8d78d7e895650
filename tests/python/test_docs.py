"""The examples in the docs run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import zipfvec
from support import as_text
from zipfvec import Word2Vec, datasets, fasttext
from zipfvec.vectors.declared import TABLES

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WORDS = {"t0w0": "king", "t0w1": "man", "t0w2": "woman", "t0w3": "the", "t0w4": "queen"}


def write_tables(text):
    bodies = [" ".join(words).capitalize() + "!<br />" for words in text]
    pd.DataFrame({"id": range(len(text)), "body": bodies}).to_csv("reviews.csv", index=False)
    tickets = pd.read_csv("reviews.csv").assign(
        topic=[w[0][:2] if w[0][1].isdigit() else "t0" for w in text]
    )
    tickets[100:].to_csv("tickets.csv", index=False)
    tickets[:100].to_csv("new-tickets.csv", index=False)
    lines = "__label__" + tickets["topic"] + " " + tickets["body"] + "\n"
    Path("train.txt").write_text("".join(lines[100:]))
    Path("test.txt").write_text("".join(lines[:100]))
    events = [(who, item, at) for who, items in enumerate(text) for at, item in enumerate(items)]
    log = pd.DataFrame(events, columns=["customer", "item", "time"])
    log.sample(frac=1, random_state=0).to_csv("purchases.csv", index=False)
    random, nodes = np.random.default_rng(0), np.arange(200)
    edges = [(node, node // 50 * 50 + other) for node in nodes for other in random.choice(50, 4)]
    np.savetxt("edges.txt", [*edges, (0, 50), (100, 150)], "%d")
    np.savetxt("labels.txt", np.stack([nodes, nodes // 50], axis=1), "%d")


def write_test_sets():
    """The public ones are stand-ins, so that nothing is downloaded."""
    pairs = "king queen 9\nman woman 8\nthe t1w1 1\nking t2w1 2\n"
    questions = [f"{n}) the _____ man" for n in (1, 2)]
    sets = {
        "ws353": pairs,
        "men": pairs,
        "google": ": family\nman woman king queen\n",
        "msr-completion": "".join(f"{q}\n a) king\n b) t1w1\n\n" for q in questions),
        "msr-completion-answers": "1) [a] king\n2) [a] king\n",
    }
    files = {f"data/{datasets.describe(name).location}": text for name, text in sets.items()}
    files |= {"pairs.txt": pairs, "pairs.csv": pairs.replace(" ", ","), "toefl.ans": "1 a\n"}
    files |= {"toefl.qst": "1. king\na. queen\nb. t1w1\n"}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def users_folder(sentences, monkeypatch):
    text = [[WORDS.get(word, word) for word in sentence] for sentence in sentences]
    Path("text.txt").write_text(as_text(text[100:]))
    Path("held-out.txt").write_text(as_text(text[:100]))
    Path("books").mkdir()
    shutil.copy("text.txt", "books")
    write_tables(text)
    write_test_sets()
    model = Word2Vec(text, vector_size=20, workers=1)
    model.wv.save_word2vec_format("vectors.bin", binary=True)
    for name in ("model", "old", "new"):
        model.save(f"{name}.zipfvec")
    monkeypatch.setenv("ZIPFVEC_DATA", "data")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(zipfvec, "patch_fasttext", partial(sys.modules.update, fasttext=fasttext))
    with patch.dict(TABLES):
        yield
    sys.modules.pop("fasttext", None)


def commands_in(block):
    """Those that use the product. Installing it, and the benchmarks, take too long for a test."""
    lines = block.replace("\\\n", "").splitlines()
    return [
        line.removeprefix("build/") for line in lines if re.match(r"(build/)?zipfvec|mpiexec", line)
    ]


def examples_on(page):
    blocks = BLOCK.findall(PAGES[page].read_text())
    return [
        (kind, b) for kind, b in blocks if kind == "python" or (kind == "sh" and commands_in(b))
    ]


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https://)([^#)]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (path, anchor)
    for path in re.findall(r"[` ]((?:\w+/)+\w+\.(?:py|cpp|h))\b", text):
        assert any((ROOT / top / path).exists() for top in ("", "cpp", "python/zipfvec")), path


@pytest.mark.parametrize("page", filter(examples_on, PAGES))
def test_examples_run(page, sentences, users_folder):
    if "mpi4py" in "".join(block for _, block in examples_on(page)):
        pytest.importorskip("mpi4py.MPI")
    names = {}
    for kind, block in examples_on(page):
        if kind == "python":
            exec(block, names)
        for command in commands_in(block) if kind == "sh" else ():
            done = subprocess.run(command, shell=True, capture_output=True, text=True)
            assert done.returncode == 0, f"{command}\n{done.stderr}"
    for name in names.keys() & {"model", "shop"}:
        assert page in ("classifying.md", "fasttext.md") or len(names[name].wv) > 50
    if page == "classifying.md":
        assert names["result"].accuracy > 0.95
    if page == "fasttext.md":
        assert names["model"].test("test.txt")[1] > 0.95
    if page == "raw-text.md":
        topics = np.array([words[0][1] for words in sentences])
        assert np.mean(topics == topics[names["reviews"]["most like"]]) > 0.95
    if page == "recommending.md":
        assert names["shop"].held_out["recommender"] > 0.8
    if page == "graphs.md":
        assert names["accuracy"] > 0.95
    if page == "tutorial.md":
        assert "sockets" in dict(names["model"].wv.most_similar("socket", topn=20))
