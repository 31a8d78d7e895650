from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zipfvec import Corpus, _core, datasets, noise, zipf
from zipfvec.corpus.prepare import prepare

RANKS = np.arange(1, 5001)
COUNTS = (3e6 / RANKS**1.1).astype(int)


@given(
    st.lists(st.integers(1, 10**10), min_size=2, max_size=60),
    st.sampled_from([("sub-l1", "wlse1"), ("sub-l2", "wlse2")]),
)
def test_python_and_cpp_closed_forms_are_equal(counts, names):
    core, python = (
        noise.distribution(policy, counts) for policy in (names[0], noise.Subsampled(names[1]))
    )
    assert core.rate == pytest.approx(python.rate, rel=1e-9)
    np.testing.assert_allclose(core.probabilities, python.probabilities, rtol=1e-9)


def test_wlse1_is_weighted_least_squares():
    counts = np.sort(np.random.default_rng(0).zipf(1.5, 500))[::-1]
    slope, intercept = np.polyfit(np.log(RANKS[:500]), np.log(counts), 1, w=RANKS[:500] ** -0.5)
    fit = zipf.fit(counts, "wlse1")
    assert (fit.beta, np.log(fit.gamma)) == pytest.approx((-slope, intercept))


@pytest.mark.parametrize("method", zipf.METHODS)
def test_the_critical_word_balances_its_information(method):
    fit = zipf.fit(COUNTS, method)
    row = fit.critical_rank - 1
    assert zipf.semantic_information(COUNTS)[row] == pytest.approx(
        zipf.syntactic_information(COUNTS)[row], abs=0.01
    )
    keep = zipf.keep_probability(COUNTS, fit.rate)
    assert keep[row - 5] < 1 == keep[row + 5]
    assert fit.warning is None


def test_mandelbrot_recovers_a_planted_shift():
    fit = zipf.fit(1e7 / (RANKS + 2.7) ** 1.3, "mandelbrot")
    assert (fit.shift, fit.beta) == pytest.approx((2.7, 1.3), rel=1e-3)
    assert fit.predict(fit.critical_count) == pytest.approx(fit.critical_count)


@pytest.mark.parametrize("counts", [np.full(500, 9), np.arange(500, 0, -1) + 1000, [3, 2, 1]])
def test_bad_fits_are_flagged_but_finite(counts):
    for method in zipf.METHODS:
        assert 0 < zipf.fit(counts, method).rate < np.inf
    assert zipf.fit(counts, "wlse1").warning


@pytest.mark.parametrize(
    ("spec", "weights"),
    [
        ("unigram", [16, 4, 1]),
        ("uniform", [1, 1, 1]),
        ("power:0.5", [4, 2, 1]),
        ("power:-1", [1, 4, 16]),
        ("power:500", [1, 0, 0]),
        (f"sub:{1 / 21}", [5, 3, 1]),
        ("file:weights", [0, 3, 1]),
    ],
)
def test_specs(spec, weights):
    Path("weights").write_bytes(b"\xef\xbb\xbfc\t1\r\n\r\nb 3.0\r\nother 9\r\n")
    probabilities = noise.distribution(spec, [16, 4, 1], ["a", "b", "c"]).probabilities
    np.testing.assert_allclose(probabilities, np.divide(weights, sum(weights)), atol=1e-12)
    np.testing.assert_allclose(
        np.bincount(_core.draw_noise(probabilities, 10**5, 1), minlength=3) / 1e5,
        probabilities,
        atol=0.01,
    )


def test_multiples_and_alternatives_are_policies():
    assert noise.distribution("sub-l2*10", COUNTS).rate == pytest.approx(10 * zipf.fit(COUNTS).rate)
    for method in ("search", "mandelbrot"):
        assert noise.distribution(f"sub-{method}", COUNTS).rate == zipf.fit(COUNTS, method).rate


def test_the_papers_rates_on_the_holmes_books(data):
    prepare(datasets.fetch("holmes"), "holmes.txt")
    corpus = Corpus.read(corpus_file="holmes.txt")
    assert (corpus.tokens, len(corpus.keys)) == pytest.approx((41_312_663, 77_204), rel=2e-5)
    for counts, rates in (
        (corpus.counts, [14.623, 14.509]),
        ([corpus.vocabulary.line_ends, *corpus.counts], [13.167, 13.118]),
    ):
        assert [
            round(1e6 * zipf.fit(counts, method).rate, 3) for method in ("wlse1", "wlse2")
        ] == rates
