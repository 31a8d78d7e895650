import pickle
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from support import as_text, refusal, succeed
from zipfvec import Phrases


@pytest.fixture
def text(sentences):
    return [
        [*words[:5], "new", "york", "times", *words[5:]] if n % 20 == 0 else words
        for n, words in enumerate(sentences)
    ]


def test_scores_follow_word2phrase(text):
    words = Counter(word for line in text for word in line)
    pairs = Counter(pair for line in text for pair in pairwise(line))
    scores = {
        f"{a}_{b}": (n - 5) * words.total() / (words[a] * words[b]) for (a, b), n in pairs.items()
    }
    expected = {phrase: score for phrase, score in scores.items() if score > 8}
    assert len(expected) > 10
    assert Phrases(text, scoring="word2phrase", threshold=8).export_phrases() == pytest.approx(
        expected
    )


def test_binary_joins_in_passes_and_keeps_lines(text):
    text[3] = []
    Path("0").write_text(as_text(text))
    for step in (0, 1):
        succeed("zipfvec-phrase", "-train", step, "-output", step + 1)
    assert Path("1").read_text() == as_text(text).replace("new york", "new_york")
    assert Path("2").read_text() == as_text(text).replace("new york times", "new_york_times")
    assert "named twice" in refusal("zipfvec-phrase", "-train", 0, "-output", 0)


def test_a_scoring_function_and_generators(text):
    phrases = Phrases(
        iter(text),
        threshold=74,
        scoring=lambda bigram_count, worda_count, **_: bigram_count * (bigram_count == worda_count),
    )
    assert phrases[iter(["new", "york", "x"])] == ["new_york", "x"]
    assert list(phrases[iter([["york", "times"], []])]) == [["york_times"], []]


def test_saved_and_pickled_phrases_are_whole(text):
    phrases = Phrases(text, connector_words={"york"})
    assert "new_york_times" in phrases.export_phrases()
    for detector in (phrases, phrases.freeze()):
        detector.save("file")
        for copy in (type(detector).load("file"), pickle.loads(pickle.dumps(detector))):
            assert list(copy[text]) == list(phrases[text])
