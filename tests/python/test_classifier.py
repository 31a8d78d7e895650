"""Classifier, against a plain reference and planted answers."""

import datetime
import io
import math
import re
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import COPIES, planted_tickets, through_a_file
from zipfvec import Classifier, KeyedVectors, evaluation
from zipfvec.classifying import calibration, tables, tuning
from zipfvec.classifying.tables import Tuning
from zipfvec.corpus.labelled import labelled

TEXTS, LABELS = planted_tickets(600)
ASKED, ANSWERS = planted_tickets(400, seed=1)
FIXTURES = Path(__file__).with_name("fixtures")
ODD = ["The card, the LOST card!", "卡丢了怎么办", "Zahlung für März", "", "x"]


@pytest.fixture(scope="module")
def sorter():
    return Classifier(TEXTS + ODD * 2, LABELS + [0, 1, 2, 3, 0] * 2, workers=1)


def right(model, texts, labels):
    return np.mean([a == b for a, b in zip(model.predict(texts), labels, strict=True)])


def fnv(text, start=0xCBF29CE484222325):
    for byte in text.encode():
        start = (start ^ byte) * 0x100000001B3 % 2**64
    return start


def key_of(*hashes):
    total = 0
    for each in hashes:
        total = (total * 0x9E3779B97F4A7C15 + each) % 2**64
    high, low = divmod(total * 0x9E3779B97F4A7C15, 2**64)
    return (high ^ low) >> 32 & ~1


def plain_features(text):
    """The keys of the words with their phrases, and of the runs, as the manual describes them."""
    folded = unicodedata.normalize("NFKD", text.lower())
    words = re.findall(r"[\u4e00-\u9fff]|[a-z0-9\u0300-\u036f]+|\S", folded)
    unspaced = ["\u4e00" <= word <= "\u9fff" for word in words]
    hashes = [fnv("\x01" * flag + word) for flag, word in zip(unspaced, words, strict=True)]
    phrases = [*zip(hashes), *pairwise([fnv(""), *hashes, fnv("")] if words else [])]
    phrases += [(a, 0, b) for a, b in zip([fnv(""), *hashes], hashes[1:64], strict=False)]
    for size in (3, 4):
        starts = range(len(words) - size + 1)
        phrases += [hashes[at : at + size] for at in starts if all(unspaced[at : at + size])]
    padded = [f" {word} " for word in words if len(word) > 1]
    runs = [w[at : at + n] for w in padded for n in range(2, 6) for at in range(len(w) - n + 1)]
    return Counter(key_of(*each) for each in phrases), Counter(key_of(fnv(r)) | 1 for r in runs)


def plain_sum(model, text):
    """Each label's score, less its offset."""
    weights, first = model.weights, model.weights["meanings"].shape[1]
    places = {key: at for at, key in enumerate(weights["feature_keys"].tolist())}
    rows, total = weights["feature_rows"][first:].astype(float), 0
    for counts, length in zip(plain_features(text), (0.76, 0.65), strict=True):
        known = [places[key] for key in counts if key in places]
        own = weights["rarities"][known] * np.array(
            [1 + math.log(counts[k]) for k in counts if k in places]
        )
        total += length * own / (np.linalg.norm(own) or 1) @ rows[known]
    return total @ weights["vectors"].T if weights.size else total


def plain_probabilities(model, text):
    shares = model.weights.counts / Tuning.of(model.weights).texts
    scores = plain_sum(model, text) + (1.4 if model.weights.size else 1.15) * (2 * shares - 1)
    low, middle, high, _ = model.weights["curve"]
    logits = np.interp(
        scores, [-10.7, -0.7, 0, 10], [-0.7 * middle - 10 * low, -0.7 * middle, 0, 10 * high]
    )
    return np.exp(logits) / np.exp(logits).sum()


@pytest.mark.parametrize(
    "text", [ASKED[0], " ".join(ASKED[:3] * 300), *ODD[:3], "lost 怎么办卡 cards"]
)
def test_probabilities_and_pushes_are_the_plain_references(sorter, text):
    found = sorter.predict_proba([text])[0]
    np.testing.assert_allclose(found, plain_probabilities(sorter, text), atol=1e-4)
    pushes = [push for _, push in sorter.explain(text)]
    assert sum(pushes) == pytest.approx(plain_sum(sorter, text)[found.argmax()], abs=1e-3)
    assert pushes == sorted(pushes, reverse=True)


def test_the_features_are_those_of_two_texts_with_their_idf():
    texts, labels = planted_tickets(1000)
    having = Counter(key for text in texts for group in plain_features(text) for key in group)
    weights = Classifier(texts, labels).weights
    found = dict(zip(weights["feature_keys"].tolist(), weights["rarities"].tolist(), strict=True))
    assert found == {
        k: round(12 * (1 + math.log(1001 / (n + 1)))) for k, n in having.items() if n > 1
    }


def test_it_finds_planted_labels_and_names_their_words(sorter):
    assert right(sorter, ASKED, ANSWERS) > 0.99
    assert sorter.held_out > 0.95 and sorter.held_out.interval[0] < sorter.held_out
    by_label = [
        {w for t, own in zip(TEXTS, LABELS, strict=True) if own == n for w in t.split()}
        for n in range(4)
    ]
    for text in ASKED[:20]:
        word, push = sorter.explain(text.upper())[0]
        assert word.isupper() and push > 0
        assert sum(word.lower() in words for words in by_label) == 1
    assert sorter.explain(ASKED[0], (ANSWERS[0] + 1) % 4)[-1][1] < 0


@pytest.mark.parametrize(
    "text",
    [
        "ZAHLUNG FU\u0308R MA\u0308RZ",
        "\ufeffZah\xadlung\xa0für\r\nMärz ",
        "\uff3aahlung für März\ud800",
    ],
)
def test_a_texts_form_does_not_matter(sorter, text):
    assert np.array_equal(*sorter.predict_proba([text, "Zahlung für März"]))


@given(st.lists(st.text(st.characters(), max_size=30) | st.none(), max_size=4))
def test_any_text_gets_probabilities(sorter, texts):
    found = sorter.predict_proba(texts)
    assert found.dtype == np.float32 and found.shape == (len(texts), 4)
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


def test_a_text_with_nothing_known_gets_the_shares():
    model = Classifier(["ab"] * 3 + ["cd"], list("xxxy"), sample_weight=[1, 1, 1, 2])
    np.testing.assert_allclose(model.predict_proba(["", None, "жук ☃"]), [[0.6, 0.4]] * 3)
    assert model.held_out is None and model.predict(["cd", "ab", ""]) == list("yxx")


@pytest.mark.parametrize("noise", [0.2, 0.6, 1])
def test_probabilities_and_held_out_tell_how_noisy_the_labels_are(noise):
    model = Classifier(*planted_tickets(6000, noise=noise), workers=1)
    ceiling = 1 - 0.75 * noise
    assert model.predict_proba(ASKED).max(axis=1).mean() == pytest.approx(ceiling, abs=0.06)
    assert model.held_out == pytest.approx(ceiling, abs=0.06)
    assert noise == 1 or Tuning.of(model.weights).stages < 3


def test_the_reported_texts_choose_nothing(monkeypatch):
    texts, labels = planted_tickets(1500, noise=0.3)
    outcomes, outcome = [], tuning.Trials.outcome

    def spy(trials):
        outcomes.append((trials._parts == 0, outcome(trials)))
        return outcomes[-1][1]

    monkeypatch.setattr(tuning.Trials, "outcome", spy)
    honest = Classifier(texts, labels, workers=1)
    swapped, reported = np.array(labels), outcomes[0][0]
    swapped[reported] = np.roll(swapped[reported], 1)
    spoilt = Classifier(texts, swapped, workers=1)
    assert reported.sum() > 100 and honest.held_out > 0.65 and spoilt.held_out < 0.4
    assert np.array_equal(honest.weights["curve"], spoilt.weights["curve"])


def test_a_trial_knows_no_feature_of_its_held_out_texts(monkeypatch):
    sizes, start = [], tuning.Run.__init__

    def spy(run, descent, chosen, answers, *rest):
        own = np.array(TEXTS)[answers.weights > 0]
        sizes.append(len(own))
        assert {*chosen.keys} == {
            k for text in own for group in plain_features(text) for k in group
        }
        start(run, descent, chosen, answers, *rest)

    monkeypatch.setattr(tuning.Run, "__init__", spy)
    monkeypatch.setattr(tuning, "_ENOUGH_TEXTS", 1)
    Classifier(TEXTS, LABELS)
    assert sizes[0] < 520 and sizes[1:] == [600]


def test_copies_of_a_text_do_not_flatter():
    texts, labels = planted_tickets(500, noise=1)
    assert Classifier(texts * 8, labels * 8).held_out < 0.45


@pytest.mark.parametrize(
    "names",
    [
        ["two words", "__label__x", "Ünï\n\udcff", " nan"],
        [10**30, -1, 0, 7],
        [7, "7", 2.5, b"7"],
        [datetime.date(2020, 1, n) for n in (1, 2, 3, 4)],
        [False, True, False, True],
    ],
)
@pytest.mark.parametrize("copied", COPIES)
def test_labels_come_back_as_they_went_in(names, copied):
    model = copied(Classifier(TEXTS[:99], [names[n] for n in LABELS[:99]]))
    assert repr(model.predict(TEXTS[:20])) == repr([names[n] for n in LABELS[:20]])


def test_sorted_texts_and_a_label_of_one_text():
    texts, labels = planted_tickets(3000, 30)
    labels, texts = zip(*sorted(zip(labels, texts, strict=True)), strict=True)
    model = Classifier([*texts, "zebra stripes"], [*labels, 99])
    assert right(model, *planted_tickets(500, 30, seed=1)) > 0.98
    assert model.predict(["a zebra with stripes"]) == [99]


def test_weights_decide_between_texts_that_disagree():
    others = [(label + 1) % 4 for label in LABELS]
    for scale in (1e-30, 1, 1e30):
        weights = scale * np.repeat([1, 9], len(TEXTS))
        model = Classifier(TEXTS * 2, LABELS + others, sample_weight=weights)
        assert right(model, ASKED, (np.array(ANSWERS) + 1) % 4) > 0.97


def test_weights_decide_between_two_texts():
    for weights, label in (([1, 5], "y"), ([5, 1], "x")):
        assert Classifier(["ab", "ab"], ["x", "y"], None, weights).predict(["ab"]) == [label]


def test_one_heavy_text_leaves_the_others_learnt():
    model = Classifier(TEXTS, LABELS, sample_weight=[1e300] + [1] * 599)
    assert right(model, ASKED, ANSWERS) > 0.98


def test_copies_that_disagree_score_alike_in_any_order():
    texts, labels = planted_tickets(3000)
    pairs = sorted(
        (own, text) for text, n in zip(texts, labels, strict=True) for own in (n, n, n, 0)
    )
    labels, texts = zip(*pairs, strict=True)
    assert Classifier(texts, labels).held_out == pytest.approx(0.81, abs=0.08)


def test_a_text_of_no_weight_is_left_out():
    plain = Classifier(TEXTS, LABELS, workers=1)
    padded = Classifier(ASKED + TEXTS, [9] * 400 + LABELS, None, [0] * 400 + [3] * 600, workers=1)
    assert np.array_equal(plain.predict_proba(ASKED), padded.predict_proba(ASKED))


def joined(count, seed):
    """Each text is none to three tickets, and has their labels."""
    texts, labels = planted_tickets(3 * count, 8, seed)
    spans = [slice(3 * n, 3 * n + n % 4) for n in range(count)]
    return [" ".join(["hello", *texts[s]]) for s in spans], [sorted({*labels[s]}) for s in spans]


def test_with_lists_it_chooses_how_many_labels():
    model, (texts, lists) = Classifier(*joined(2000, 0)), joined(200, 1)
    found = model.predict(texts)
    assert np.mean([sorted(a) == b for a, b in zip(found, lists, strict=True)]) > 0.9
    assert found[0] == [] and model.predict_proba(texts[3:4]).sum() == pytest.approx(
        len(lists[3]), abs=0.5
    )
    assert Classifier(TEXTS, [[n] for n in LABELS]).predict(["", ASKED[0]])[1] == [ANSWERS[0]]


@pytest.mark.parametrize("fewest", [0, 1])
def test_the_cut_gives_the_highest_micro_f1(fewest):
    random = np.random.default_rng(0)
    truth = random.random((60, 7)) < 0.2
    scores = (truth - 1 + 0.6 * random.normal(size=truth.shape)).astype("f4")

    def f1(cut):
        found = (scores >= cut) | (scores == scores.max(axis=1, keepdims=True)) & bool(fewest)
        return 2 * (found & truth).sum() / (found.sum() + truth.sum())

    cut = calibration.best_cut(calibration.Scored(scores, truth, np.ones(60)), fewest)
    assert f1(cut) == max(map(f1, scores.flat))


def test_labels_that_are_seldom_right_are_left_out_of_lists():
    texts, labels = planted_tickets(3000)
    lists = [[label, "odd"][: 1 + (n % 10 == 0)] for n, label in enumerate(labels)]
    found = Classifier(texts, lists, workers=1).predict(ASKED)
    assert np.mean([own == [label] for own, label in zip(found, ANSWERS, strict=True)]) > 0.95


@pytest.mark.parametrize("shards", [1, 4])
def test_a_deterministic_run_is_the_same_on_any_threads(shards):
    given = planted_tickets(6000, noise=0.2)
    runs = [(1, 1), (5, 1), (1, 2)]
    one, five, other = (
        Classifier(
            *given, deterministic=True, shards=shards, workers=workers, seed=seed
        ).predict_proba(ASKED)
        for workers, seed in runs
    )
    assert np.array_equal(one, five) and not np.array_equal(one, other)


def test_64_interleaved_workers_learn_as_one_does(monkeypatch, caplog):
    given, asked = planted_tickets(70_000, 40, noise=0.5), planted_tickets(1000, 40, seed=1)
    monkeypatch.setenv("ZIPFVEC_INTERLEAVE", "1")
    with caplog.at_level("INFO", "zipfvec"):
        assert right(Classifier(*given, workers=64), *asked) > 0.99
    assert "64 threads at work" in caplog.text


def test_threads_and_batches_give_the_same_answers(sorter):
    texts, copy = (ASKED + ODD) * 30, through_a_file(sorter)
    copy.workers = 3
    alone = np.vstack([sorter.predict_proba([text]) for text in ASKED + ODD] * 30)
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(copy.predict_proba, [texts, iter(texts), np.array(texts)]):
            assert np.array_equal(found, alone)


@pytest.fixture
def few_columns(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_NUMBERS", 0)


def test_many_labels_share_their_columns(few_columns):
    model, (texts, labels) = Classifier(*planted_tickets(4000, 200)), planted_tickets(300, 200, 1)
    assert model.weights["feature_rows"].shape[1] == 128
    assert right(model, texts, labels) > 0.97
    found = model.predict_proba(texts[:1])[0]
    np.testing.assert_allclose(found, plain_probabilities(model, texts[0]), atol=1e-4)
    assert right(through_a_file(model.compressed(0.5)), texts, labels) > 0.95


@pytest.mark.parametrize(("known", "labels"), [(3, 4), (120, 140)])
def test_an_update_learns_new_labels_and_keeps_the_old(few_columns, known, labels):
    pairs = list(zip(*planted_tickets(30 * labels + 600, labels), strict=True))
    model = Classifier(*zip(*(pair for pair in pairs if pair[1] < known), strict=True))
    model.update(*zip(*(pair for pair in pairs if pair[1] >= known), strict=True))
    assert model.labels == list(range(labels))
    assert right(through_a_file(model), *planted_tickets(500, labels, seed=1)) > 0.97


def test_an_update_of_one_label_does_not_swamp_the_others():
    model, (texts, labels) = Classifier(TEXTS, LABELS), planted_tickets(8000, seed=2)
    # As in real texts, some of the other labels' words come too.
    own = [f"refund {t} {ASKED[n % 400]}" for n, t in enumerate(texts) if labels[n] == 2][:600]
    model.update(own, ["2.0"] * 600)
    assert model.labels == [0, 1, 2, 3] and model.predict(["refund"]) == [2]
    assert right(model, ASKED, ANSWERS) > 0.95


def test_a_new_label_is_learnt_from_small_updates_of_known_words():
    model = Classifier(*planted_tickets(3000), sample_weight=[1000] * 3000, workers=1)
    common = Counter(" ".join(TEXTS).split())
    marks = " ".join(sorted(common, key=common.get)[:4])
    for first in range(0, 30, 5):
        model.update([f"{marks} {text[:6]}" for text in TEXTS[first : first + 5]], ["9"] * 5)
    assert model.predict([marks]) == [9] and right(model, ASKED, ANSWERS) > 0.97


def test_a_few_corrections_take_in_a_large_model():
    model, wrong = Classifier(*planted_tickets(20_000), workers=1), (ANSWERS[0] + 1) % 4
    model.update(ASKED[:1] * 20, [wrong] * 20)
    assert model.predict(ASKED[:1]) == [wrong] and right(model, ASKED, ANSWERS) > 0.9


def test_many_new_labels_leave_the_earlier_ones_their_probability():
    model = Classifier(*planted_tickets(2000, noise=0.2), workers=1)
    before = model.predict_proba(ASKED).max(axis=1).mean()
    model.update([f"{n}" for n in range(100, 200)], range(100, 200))
    assert model.predict_proba(ASKED).max(axis=1).mean() == pytest.approx(before, abs=0.1)


def test_word_vectors_carry_labels_to_unseen_words():
    random = np.random.default_rng(0)
    keys = ["".join(row) for row in random.choice(list("abcdefghijklmnopqrstuvwxyz"), (400, 7))]
    topics = np.arange(400) % 4
    wv = KeyedVectors.from_vectors(
        [k.title() for k in keys], np.eye(4, 10)[topics] + 0.1 * random.normal(size=(400, 10))
    )
    model = Classifier(keys[:80], topics[:80], wv)
    assert right(Classifier(keys[:80], topics[:80]), keys[80:], topics[80:]) < 0.5
    for each in (model, through_a_file(model), through_a_file(model.compressed(0.1))):
        assert right(each, keys[80:], topics[80:]) > 0.9
    assert model.explain(f"{keys[100]} {keys[104]} {keys[101]}")[-1][0] == keys[101]


def test_a_compressed_model_fits_its_size_and_goes_on(sorter):
    for megabytes in (0.02, 0.05, 1):
        sorter.compressed(megabytes).save(file := io.BytesIO())
        assert file.tell() <= megabytes * 1e6
        small = Classifier.load(io.BytesIO(file.getvalue()))
        assert right(small, ASKED, ANSWERS) > 0.98
    small.update(["zebra stripes"] * 5, [9] * 5)
    assert through_a_file(small).predict(["zebra", ASKED[0]]) == [9, ANSWERS[0]]
    with pytest.raises(ValueError, match="no room"):
        sorter.compressed(0.003)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a", "b"], ["x", "x"]), "only one class, the label 'x'"),
        ((["a", "b"], ["x", None]), "index 1 has a missing label"),
        ((["a", "b"], np.array([np.nan, 1])), "index 0 has a missing label"),
        ((["a", "b"], [["x"], ["y", " "]]), "index 1 has a missing label"),
        ((["a", "b"], ["x"]), "2 texts, but 1 labels"),
        ((iter("ab"), iter("xyz")), "more labels than texts"),
        ((["a", "b"], ["x", "y"], None, [1]), "2 texts, but 1 weights"),
        ((["a", "b"], ["x", "y"], None, [1, -1]), "index 1 has the weight -1"),
        ((["a", "b"], ["x", "y"], None, [0, 0]), "every weight is zero"),
        ((["a", "b"], np.eye(2, 3)), "flags in place of labels"),
        ((["a", "b"], [[0, 1], [1, 1]]), "flags in place of labels"),
        ((["a", "b"], ["x", "y"], None, ["1", "1,200"]), "the weight '1,200'"),
        ((["a", "b"], [[0, 1], [1, 0]]), "every text has all of the labels"),
        ((["", " "], ["x", "y"]), "the texts are empty"),
        (([], []), "no texts"),
        ((np.eye(2), ["x", "y"]), "expected raw texts"),
        (("one text", ["x"]), "for one text"),
        ((["a", "b"],), "give the labels"),
    ],
)
def test_bad_input_gets_one_clear_error(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Classifier(*arguments)


def test_a_failed_update_changes_nothing(sorter):
    model = through_a_file(sorter)
    for labels in ([9, None], [[1, 2], [9]]):
        with pytest.raises(ValueError, match=r"missing label|one label to a text"):
            model.update(["a", "b"], labels)
    assert np.array_equal(model.predict_proba(ASKED), sorter.predict_proba(ASKED))


@pytest.mark.parametrize("lists", [False, True])
def test_the_scores_are_scikit_learns(lists):
    metrics = pytest.importorskip("sklearn.metrics")
    known, asked = (
        (joined(99, 0), joined(300, 1))
        if lists
        else (planted_tickets(99, 8), planted_tickets(300, 8, 1, 0.3))
    )
    result = evaluation.classification(model := Classifier(*known), *asked)
    truth, found = asked[1], model.predict(asked[0])
    if lists:
        truth, found = ([[n in own for n in range(8)] for own in each] for each in (truth, found))
    expected = np.transpose(metrics.precision_recall_fscore_support(truth, found))
    np.testing.assert_allclose([[*vars(own).values()] for own in result.labels.values()], expected)
    assert result.micro.f1 == pytest.approx(metrics.f1_score(truth, found, average="micro"))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truth, found, average="macro"))
    assert re.search(rf"\| 3 +\| {100 * expected[3, 0]:.1f} ", str(result))
    if not lists:
        assert result.accuracy == pytest.approx(metrics.accuracy_score(truth, found))
        matrix = [[result.confusion[a, b] for b in range(8)] for a in range(8)]
        assert matrix == metrics.confusion_matrix(truth, found).tolist()


@pytest.mark.parametrize("name", ["classifier-2", "classifier-compressed-2"])
def test_the_first_files_open(name):
    model = Classifier.load(FIXTURES / f"{name}.zipfvec", mmap="r")
    expected = np.load(FIXTURES / "classifier-2.npz")[name]
    np.testing.assert_allclose(model.predict_proba(ODD), expected, atol=1e-5)
    assert model.labels == ["card", 7, "März"]


@pytest.mark.parametrize(
    ("name", "least"), [("banking77", 0.905), ("trec", 0.88), ("cooking", 0.625)]
)
def test_public_sets(data, name, least):
    model = Classifier(data / "labelled" / name / "train.txt.xz", workers=1)
    assert (
        evaluation.classification(model, data / "labelled" / name / "test.txt.xz").accuracy > least
    )


def test_small_updates_teach_a_new_kind_of_news(data):
    (batch, *_) = labelled(data / "labelled" / "news" / "train.txt.xz")
    pairs = list(zip(batch.texts, batch.labels, strict=True))
    sports, others = ([p for p in pairs if (p[1] == "Sports") == flag] for flag in (True, False))
    model = Classifier(*zip(*others[:2000], strict=True), workers=1)
    for first in range(10):
        model.update(*zip(*sports[first:100:10], strict=True))
    assert right(model, *zip(*sports[100:], strict=True)) > 0.6
    assert right(model, *zip(*others[2000:], strict=True)) > 0.8
