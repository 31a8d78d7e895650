"""Every Python example in the docs runs."""

import re
from pathlib import Path

import pytest

from support import as_text

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
}
WORDS = {"t0w0": "king", "t0w1": "man", "t0w2": "woman", "t0w3": "the", "t0w4": "queen"}


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, sentences):
    if "mpi4py" in "".join(PAGES[page]):
        pytest.importorskip("mpi4py.MPI")
    text = [[WORDS.get(word, word) for word in sentence] for sentence in sentences]
    Path("text.txt").write_text(as_text(text[100:]))
    Path("held-out.txt").write_text(as_text(text[:100]))
    Path("pairs.txt").write_text("king queen 9\nman woman 8\nthe t1w1 1\n")
    names = {}
    for block in PAGES[page]:
        exec(block, names)
    assert len(names["model"].wv) > 50
