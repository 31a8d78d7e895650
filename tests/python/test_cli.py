import json
from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, succeed, topic_purity, vectors_of
from zipfvec import KeyedVectors, Word2Vec, plots
from zipfvec.io.figures import table

PAIRS = "t0w1 t0w2 9\nt1w1 t1w2 8\nt0w1 t1w2 1\nt2w1 t3w1 2\nt4w1 t5w1 1\n"


def figures(*arguments):
    return json.loads(succeed("zipfvec", *arguments, "--json"))


def is_png(path):
    return Path(path).read_bytes().startswith(b"\x89PNG")


def test_demo():
    result = figures("demo")
    assert result["tokens"] > 100_000
    assert 0 < result["rate"] < 0.01
    assert {"three", "four"} & set(result["neighbours"]["two"])


def test_train_query_convert_and_evaluate(corpus):
    trained = figures(
        "train",
        corpus,
        "--vectors",
        "v.bin",
        "--save",
        "m.zipfvec",
        "--sg",
        "--vector-size",
        20,
        "--sample",
        0,
        "--epochs",
        3,
        "--plot-loss",
        "loss.png",
    )
    assert len(trained["losses"]) == 3
    wv = KeyedVectors.load_word2vec_format("v.bin", binary=True)
    assert topic_purity(wv) > 0.95
    for source, target, *options in (
        ("m.zipfvec", "a.txt.gz"),
        ("a.txt.gz", "glove", "--to", "glove"),
        ("glove", "b.zipfvec"),
    ):
        succeed("zipfvec", "convert", source, target, *options)
    np.testing.assert_array_equal(KeyedVectors.load("b.zipfvec").vectors, wv.vectors)

    expected = wv.most_similar(["t1w1", "t0w2"], ["t0w1"], topn=1)[0][0]
    assert (
        figures("similar", "v.bin", "t1w1", "-", "t0w1", "+", "t0w2", "--plot", "near.png")[0][
            "word"
        ]
        == expected
    )
    session = run(
        "zipfvec", "similar", "v.bin", "--analogy", "-n", 1, input="x y z\n\nt0w1 t1w1 t0w2\nEXIT\n"
    )
    assert session.stdout.split()[1:] == [expected]
    assert "'x' not present" in session.stderr
    assert is_png("loss.png") and is_png("near.png")

    Path("pairs").write_text(PAIRS)
    assert figures("eval", "v.bin", "--similarity", "pairs")["pairs"]["pearson"] > 0.9
    assert figures("complete", "m.zipfvec", "t2w1 ___ t2w4", "t3w1", "t2w2")[0]["word"] == "t2w2"


def test_zipf_warns_of_a_bad_fit_and_plots(corpus):
    result = run(
        "zipfvec",
        "zipf",
        corpus,
        "--word",
        "t0w0",
        "--plot",
        "fit.png",
        "--plot-noise",
        "noise.png",
    )
    assert "fits Zipf's law badly" in result.stderr
    assert "semantic" in result.stdout
    assert is_png("fit.png") and is_png("noise.png")
    assert figures("zipf", corpus)["fits"]["wlse2"]["rate"] == pytest.approx(
        Word2Vec(corpus_file=corpus).noise_rate
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train corpus.txt", "nothing would be written"),
        ("train corpus.txt --vectors no/where", "cannot write no/where"),
        ("train corpus.txt --vectors corpus.txt", "named twice"),
        ("train missing --vectors out", "cannot read missing"),
        ("train corpus.txt --vectors out --window 0", "window must be"),
        ("train corpus.txt --size 3", "unrecognized arguments"),
        ("similar corpus.txt word", "corpus.txt"),
        ("datasets nonesuch", "unknown data set"),
        ("complete corpus.txt", "not a zipfvec model"),
    ],
)
def test_mistake_is_one_line(corpus, arguments, cause):
    assert cause in refusal("zipfvec", *arguments.split())


def test_compare_pairs_its_runs(corpus):
    Path("pairs").write_text(PAIRS)
    cells = figures(
        "compare",
        corpus,
        "--similarity",
        "pairs",
        "--sg",
        "0,1",
        "--noise",
        "uniform,sub-l2*2",
        "--vector-size",
        8,
        "--seeds",
        2,
    )
    assert [list(cell["settings"].values()) for cell in cells] == [
        [0, "uniform"],
        [0, "sub-l2*2"],
        [1, "uniform"],
        [1, "sub-l2*2"],
    ]
    gaps = [
        after["pairs"] - before["pairs"]
        for before, after in zip(cells[2]["runs"], cells[3]["runs"], strict=True)
    ]
    assert cells[3]["differences"]["pairs"] == pytest.approx(
        {"mean": np.mean(gaps), "margin": 12.7062 * abs(gaps[0] - gaps[1]) / 2}, rel=1e-4
    )
    assert "Paired differences from noise uniform" in Path("results/results.md").read_text()
    assert is_png("results/1-pairs.png")


def test_users_words_stay_text():
    words = ["<script>", "=1+1", "$x$", r"$\broken{$", "caf\udce9"]
    plots.save(
        plots.neighbourhood(vectors_of(**dict(zip(words, np.eye(5), strict=True))), words),
        "plot.svg",
    )
    assert "<script>" not in Path("plot.svg").read_text()
    assert table(["word"], [["a|b\x1b"]]).splitlines()[-1] == r"| a\|b\x1b |"
