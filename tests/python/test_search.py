"""The exact search, against a plain sort in double precision."""

import numpy as np
import pytest

from zipfvec.vectors import search


@pytest.mark.parametrize("layout", ["packed", "padded", "columns", "float64", "float16"])
@pytest.mark.parametrize(("rows", "columns", "count"), [(5, 3, 1), (3000, 37, 1), (3000, 37, 300)])
def test_nearest_equals_sorting(monkeypatch, layout, rows, columns, count):
    monkeypatch.setattr(search, "_NUMBERS_AT_ONCE", 9000)
    random = np.random.default_rng(0)
    wide = random.normal(size=(rows, columns + 2)).astype(np.float32)
    vectors = {
        "packed": wide[:, :columns].copy(),
        "padded": wide[:, 1:-1],
        "columns": np.asfortranarray(wide[:, :columns]),
    }.get(layout)
    vectors = wide[:, :columns].astype(layout) if vectors is None else vectors
    queries = search.unit(random.normal(size=(count, columns)))
    excluded = random.integers(rows, size=(count, 1))
    truth = queries @ search.unit(vectors.astype(float)).T
    np.testing.assert_allclose(search.cosines(vectors, queries[0]), truth[0], atol=2e-3)
    np.put_along_axis(truth, excluded, -np.inf, 1)
    found, scores = search.nearest(vectors, queries, 4, excluded=excluded)
    np.testing.assert_allclose(scores, -np.sort(-truth)[:, :4], atol=2e-3)
    np.testing.assert_allclose(np.take_along_axis(truth, found, 1), scores, atol=2e-3)


def test_ties_zeros_and_too_few_rows():
    vectors = np.array([[0, 0], [1e30, 0], [2, 0], [-1e-30, 0]], np.float32)
    found, scores = search.nearest(vectors, np.array([[1.0, 0]]), 5)
    assert sorted(found[0, :2]) == [1, 2]
    assert found[0, 2:].tolist() == [0, 3, -1]
    np.testing.assert_allclose(scores[0], [1, 1, 0, -1, -np.inf], rtol=1e-6)
    assert (
        search.nearest(np.ones((900, 2), np.float32), np.eye(2), 3)[0].tolist() == [[0, 1, 2]] * 2
    )
