import copy
import math

import numpy as np
import pytest

from zipfvec import completion
from zipfvec.completion import Question


@pytest.mark.parametrize("scorer", ["cm", "cms", "swm"])
def test_scores_follow_the_papers_equations(model, scorer):
    model = copy.deepcopy(model)
    model.sample = 1e-3
    wv, context = model.wv, ["t0w0", "t0w5", "t1w2"]
    odds = np.exp(model.syn1neg.astype(float) @ wv["t0w3"])

    def term(word):
        ratio = 1e-3 * model.corpus_total_words / wv.get_vecattr(word, "count")
        keep, rank = min(1, ratio**0.5 + ratio), wv.get_index(word) + 1
        return (
            {"cm": 1, "cms": keep, "swm": keep * math.log(rank)}[scorer]
            * odds[wv.get_index(word)]
            / odds.sum()
        )

    (found,) = completion.complete(model, "T0w0, unknown t0w5 ____ t1w2.", ["t0w3"], scorer)
    total = sum(map(term, context))
    assert math.exp(found.score) == pytest.approx(total, rel=1e-4)
    assert dict(found.contributions) == pytest.approx(
        {word: term(word) / total for word in context}, rel=1e-4
    )


def test_pmi_counts_both_directions(model):
    wv, outputs = model.wv, dict(zip(model.wv.index_to_key, model.syn1neg, strict=True))
    (found,) = completion.complete(model, "t0w5 ___ t1w2", ["t0w3"], "pmi")
    assert found.score == pytest.approx(
        sum(
            math.log(wv.get_index(word) + 1)
            * (wv["t0w3"] @ outputs[word] + wv[word] @ outputs["t0w3"])
            for word in ("t0w5", "t1w2")
        ),
        rel=1e-4,
    )


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("scorer", ["cm", "cms", "swm", "pmi"])
def test_the_planted_word_wins_at_any_scale(model, scorer, scale):
    model = copy.deepcopy(model)
    model.wv.vectors *= scale
    ranked = completion.complete(model, "t2w1 t2w4 ___ t2w7", ["unknown", "t5w3", "t2w3"], scorer)
    assert [candidate.word for candidate in ranked] == ["t2w3", "t5w3", "unknown"]
    assert math.isfinite(ranked[1].score)


def test_unknown_words_are_counted_and_ties_are_shared(model):
    questions = [
        Question.parse("t2w1 ___", ["t2w3", "t5w3"], 0),
        Question.parse("t2w1 ___", list("abcd"), 0),
    ]
    result = completion.evaluate(model, questions)
    assert (result.correct, result.total, result.coverage) == (1.25, 2, 0.5)


def test_every_msr_layout_holds_the_same_questions(data):
    def content(questions, answers):
        read = completion.read_questions(data / "msr" / questions, data / "msr" / answers)
        return sorted(
            (
                "".join(filter(str.isalnum, q.before + q.candidates[q.answer] + q.after)),
                sorted(q.candidates),
            )
            for q in read
        )

    expected = content("kaggle/testing_data.csv", "kaggle/test_answer.csv")
    assert len(expected) == 1040
    for layout in ("human", "machine", "lm"):
        for key in ("human", "machine", "lm"):
            assert (
                content(
                    f"original/Holmes.{layout}_format.questions.txt",
                    f"original/Holmes.{key}_format.answers.txt",
                )
                == expected
            )
    with pytest.raises(ValueError, match="key to other questions"):
        content("kaggle/testing_data.csv", "original/Holmes.human_format.answers.txt")


def test_the_published_sample_output_scores_372(data):
    folder = data / "msr/original"
    questions = completion.read_questions(
        folder / "sample.lm_output.txt", folder / "Holmes.lm_format.answers.txt"
    )
    scores = np.array(
        [
            float(line.split()[-1])
            for line in (folder / "sample.lm_output.txt").read_text().splitlines()
        ]
    )
    assert (scores.reshape(-1, 5).argmax(axis=1) == [q.answer for q in questions]).sum() == 372
