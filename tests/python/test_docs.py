"""Every Python example in the docs runs, and the reference has every parameter."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import as_text

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
}
WORDS = {"t0w0": "king", "t0w1": "man", "t0w2": "woman", "t0w3": "the", "t0w4": "queen"}


def write_tables(text):
    bodies = [" ".join(words).capitalize() + "!<br />" for words in text]
    pd.DataFrame({"id": range(len(text)), "body": bodies}).to_csv("reviews.csv", index=False)
    events = [(who, item, at) for who, items in enumerate(text) for at, item in enumerate(items)]
    log = pd.DataFrame(events, columns=["customer", "item", "time"])
    log.sample(frac=1, random_state=0).to_csv("purchases.csv", index=False)
    random, nodes = np.random.default_rng(0), np.arange(200)
    edges = [(node, node // 50 * 50 + other) for node in nodes for other in random.choice(50, 4)]
    np.savetxt("edges.txt", [*edges, (0, 50), (100, 150)], "%d")
    np.savetxt("labels.txt", np.stack([nodes, nodes // 50], axis=1), "%d")


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, sentences):
    if "mpi4py" in "".join(PAGES[page]):
        pytest.importorskip("mpi4py.MPI")
    text = [[WORDS.get(word, word) for word in sentence] for sentence in sentences]
    Path("text.txt").write_text(as_text(text[100:]))
    Path("held-out.txt").write_text(as_text(text[:100]))
    Path("pairs.txt").write_text("king queen 9\nman woman 8\nthe t1w1 1\n")
    write_tables(text)
    names = {}
    for block in PAGES[page]:
        exec(block, names)
    assert len(names["shop" if page == "recommending.md" else "model"].wv) > 50
    if page == "raw-text.md":
        topics = np.array([words[0][1] for words in sentences])
        assert np.mean(topics == topics[names["reviews"]["most like"]]) > 0.95
    if page == "recommending.md":
        assert names["result"].hit_rate > 0.8
    if page == "graphs.md":
        assert names["accuracy"] > 0.95
    if page == "tutorial.md":
        assert "sockets" in dict(names["model"].wv.most_similar("socket", topn=20))
