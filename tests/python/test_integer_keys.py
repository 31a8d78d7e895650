"""Integer keys give the same corpus however they are held, checked against plain Python."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest

from zipfvec import Corpus


def assert_reads_as(held, lists, **reading):
    corpus = Corpus.read(held, min_count=1, **reading)
    assert dict(zip(corpus.keys, corpus.counts, strict=True)) == Counter(chain(*lists))
    assert list(corpus) == [line for line in lists if line]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "i4", "u4", "i8", "u8", ">i4"])
def test_every_type_to_its_limits(dtype):
    limits = np.iinfo(dtype)
    lists = [[limits.min, 0, 1], [limits.max, limits.max - 1, 0]]
    assert_reads_as(np.array(lists, dtype), lists)
    assert_reads_as(list(np.array(lists, dtype)), lists)
    assert_reads_as(lists, lists)


@pytest.mark.parametrize("shape", [(3000, 37), (2, 70_000), (4, 32_768)])
def test_rows_that_span_blocks(shape):
    ids = np.random.default_rng(0).integers(-500, 5000, shape)
    for held in (ids, np.asfortranarray(ids), ids[::-1, ::2], ids << 40, list(ids)):
        assert_reads_as(held, [row.tolist() for row in held], workers=3)


def test_a_mapped_file_beyond_the_memory_budget():
    np.save("ids.npy", np.random.default_rng(0).integers(60_000, size=(4000, 50), dtype="i4"))
    ids = np.load("ids.npy", mmap_mode="r")
    assert_reads_as(ids, ids.tolist(), workers=2, memory_mb=1)


def test_integers_among_other_keys():
    lists = [[1, "1", 1, 2**70, -(2**63), 2], [], ["a", 2, 2**70], [2, 1]]
    assert_reads_as([*lists[:1], np.array([], int), lists[2], np.array(lists[3])], lists)


@pytest.mark.parametrize(
    "held", [np.ma.masked_equal([[1, 2, 0]], 0), np.ones((2, 2), bool), np.ones((2, 2))]
)
def test_arrays_of_other_things_are_refused(held):
    with pytest.raises(TypeError, match="must be a str or an int"):
        Corpus.read(held)


def test_words_that_differ_in_one_byte_or_in_length():
    words = [
        "a" * n + end + "a" * m for n in range(14) for m in range(14) for end in ("", "\0", "é")
    ]
    lists = [[word for word in words if word]]
    assert_reads_as(lists, lists)
