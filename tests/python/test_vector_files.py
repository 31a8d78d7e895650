import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from support import vectors_of
from zipfvec import KeyedVectors
from zipfvec.models.keyedvectors import load_vectors

ROW = struct.pack("<2f", 0.1, 0.2)


def load(content, **options):
    Path("file").write_bytes(content)
    return KeyedVectors.load_word2vec_format("file", **options)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"2 2\na 0.1 0.2\nb 0.1 0.2\n", {}),
        (b"\xef\xbb\xbf2 2\r\na 0.1 0.2 \r\nb\t1e-1  +.2\r\n\r\n\n", {}),
        (b"2 2\ra 0.1 0.2\rb 0.1 0.2", {}),
        (b"a 0.1 0.2\nb 0.1 0.2\n", {"no_header": True}),
        (b"2 2\na " + ROW + b"\nb " + ROW + b"\n", {"binary": True}),
        (b"2 2\na " + ROW + b"b " + ROW, {"binary": True}),
    ],
)
def test_every_layout_gives_the_same_vectors(content, options):
    for wv in (load(content, **options), load_vectors("file")):
        assert wv.index_to_key == ["a", "b"]
        np.testing.assert_array_equal(wv.vectors, np.float32([[0.1, 0.2]] * 2))


def test_cut_characters_stay_distinct():
    assert len(load(b"2 1\nab\xe4\xb8 1\nab\xe5\xad 2\n")) == 2


def test_text_keys_may_hold_spaces():
    assert load(b"1 2\nnew york 0.1 0.2\n").index_to_key == ["new york"]
    for surplus in (b"66", b"2e-03"):
        with pytest.raises(ValueError, match="line 2 should hold a key and 2 numbers"):
            load(b"1 2\nroute " + surplus + b" 0.1 0.2\n")


@pytest.mark.parametrize("gap", ["", " "])
@pytest.mark.parametrize("before", ["", "fir 1 2 3\n"])
def test_two_rows_on_one_line_are_refused(before, gap):
    Path("v").write_text(f"{before}oak 0.1 -0.2 0.3{gap}elm 0.4 0.5 0.6\nash 1 2 3\n")
    with pytest.raises(ValueError, match="holds two rows"):
        load_vectors("v")


def test_a_key_with_a_few_numbers_is_no_row():
    Path("v").write_text("a 1 2\niphone 11 64gb 1 2\nWindows 3.1 C3 2 1\n")
    assert load_vectors("v").index_to_key == ["a", "iphone 11 64gb", "Windows 3.1 C3"]


def test_the_first_of_a_repeated_key_is_kept():
    with pytest.warns(UserWarning, match="duplicate keys, such as 'a'"):
        wv = load(b"3 1\na 1\na 2\nb 3\n")
    assert wv.vectors.tolist() == [[1], [3]]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"3 1\na 1\nb 2\n", {}, "says 3 rows, but the file holds 2"),
        (b"1 1\na 1\nb 2\n", {}, "says 1 rows, but the file holds 2"),
        (b"1 2\na " + ROW + b"b " + ROW, {"binary": True}, "says 1 rows, but the file holds 2"),
        (b"2 2\na " + ROW + b"b " + ROW[:5], {"binary": True}, "says 2 rows.*1 and part"),
        (b"2 2\na 0.1 0.2\nb 0.1\n", {}, "line 3 should hold a key and 2 numbers"),
        (b"1 2\na 0.1 0.2 0.3\n", {}, "line 2 should hold a key and 2 numbers"),
        (b"1 2\na 0.1 nan\n", {}, "'a' is not finite"),
        (b"1000000000000 300\na ", {}, "line 2|1000000000000 rows"),
        (b"1000000000000 300\na ", {"binary": True}, "1000000000000 rows"),
        (b"a 0.1 0.2\n", {}, "no_header=True"),
        (b"1 2\na 0.1 0.2\n", {"no_header": True}, "is a header"),
        (b"1 2\na 0.1 0.25\n", {"binary": True}, "text format"),
        (b"1 2\na " + ROW, {}, "binary format"),
        (struct.pack("<2i", 793712314, 12), {"binary": True}, "fastText"),
        (pickle.dumps({}), {}, "pickle"),
        (b"", {}, "empty"),
    ],
)
def test_bad_files_are_refused_by_name(content, options, cause):
    with pytest.raises(ValueError, match=f"^file.*({cause})"):
        load(content, **options)


@pytest.mark.parametrize("rows", [{"new york": [1]}, {"": [1]}, {"a": [np.nan]}])
def test_what_would_not_read_back_is_not_written(rows):
    with pytest.raises(ValueError, match=r"white space|not finite"):
        vectors_of(**rows).save_word2vec_format("out")
    assert not list(Path().iterdir())


@given(
    st.lists(
        st.text(st.characters(exclude_characters=" \t\n\r\v\f", codec="utf-8"), min_size=1),
        min_size=3,
        max_size=3,
        unique=True,
    ),
    arrays(np.float32, (3, 5), elements=st.floats(allow_nan=False, allow_infinity=False, width=32)),
    st.booleans(),
)
def test_round_trip_is_exact(keys, vectors, binary):
    KeyedVectors.from_vectors(keys, vectors).save_word2vec_format("out", binary=binary)
    loaded = KeyedVectors.load_word2vec_format("out", binary=binary)
    assert loaded.index_to_key == keys
    np.testing.assert_array_equal(loaded.vectors, vectors)


def test_counts_travel_in_a_vocabulary_file(model):
    model.wv.save_word2vec_format("out", "vocab")
    np.testing.assert_array_equal(
        KeyedVectors.load_word2vec_format("out", "vocab").expandos["count"],
        model.wv.expandos["count"],
    )


def test_projector_files_have_one_line_a_key():
    vectors_of(**{"a\tb": [1, 2], "<script>": [3, 4.5]}).save_projector("out")
    assert Path("out/metadata.tsv").read_text() == "a b\n<script>\n"
    assert Path("out/vectors.tsv").read_text() == "1\t2\n3\t4.5\n"
