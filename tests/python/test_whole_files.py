"""A good file is never replaced by a bad one, and one that changes is never read as a mixture."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import program, vectors_of
from zipfvec import DivergenceError, KeyedVectors, Word2Vec, _core
from zipfvec.io import model_file
from zipfvec.io.reading import open_bytes

FORMAT_2 = Path(__file__).resolve().with_name("fixtures") / "format-2.zipfvec"
VALUES = [("a", 1), {1: {2}}, b"\xff", {"$tuple": [1]}, frozenset("a"), "caf\udce9", None]


@pytest.fixture
def small(sentences):
    return Word2Vec(sentences, vector_size=8, epochs=1, workers=1)


def test_a_diverged_model_is_not_written_until_it_starts_afresh(small, sentences):
    with pytest.raises(DivergenceError):
        small.train(sentences, start_alpha=500)
    for write in (
        small.save,
        small.wv.save,
        small.wv.save_word2vec_format,
        small.wv.save_projector,
    ):
        with pytest.raises(DivergenceError):
            write("out")
    assert not Path("out").exists()
    small.build_vocab(sentences)
    small.save("out")


@pytest.mark.parametrize(
    "damage",
    [
        lambda m: m.wv.index_to_key.pop(),
        lambda m: m.wv.index_to_key.reverse(),
        lambda m: m.wv.expandos.update(colour=np.zeros(3)),
        lambda m: m.wv.expandos.pop("count"),
        lambda m: m.syn1neg.fill(np.inf),
        lambda m: setattr(m, "syn1neg", m.syn1neg[:, :3]),
        lambda m: setattr(m, "vector_size", 9),
        lambda m: setattr(m, "window", -1),
    ],
)
def test_an_inconsistent_model_leaves_the_earlier_file(small, damage):
    small.save("model")
    earlier = Path("model").read_bytes()
    damage(small)
    with pytest.raises(ValueError, match="nothing is saved"):
        small.save("model")
    assert Path("model").read_bytes() == earlier


def test_attributes_keep_their_types():
    wv = KeyedVectors.from_vectors(range(len(VALUES)), np.ones((len(VALUES), 2)))
    for key, value in enumerate(VALUES):
        wv.set_vecattr(key, "value", value)
    wv.save("vectors")
    for path in ("vectors", FORMAT_2):
        assert KeyedVectors.load(path).expandos["value"].tolist() == VALUES


def test_large_attributes_stay_out_of_the_header():
    wv = vectors_of(a=[1])
    wv.set_vecattr("a", "text", "x" * 3_000_000)
    wv.save("vectors")
    assert int.from_bytes(Path("vectors").read_bytes()[:8], "little") < 10_000
    assert len(KeyedVectors.load("vectors").get_vecattr("a", "text")) == 3_000_000


@pytest.mark.parametrize(
    "write",
    [lambda wv: wv.save_projector("."), lambda wv: wv.save_word2vec_format("v", "/dev/full")],
)
def test_outputs_of_several_files_change_together(write):
    wv = KeyedVectors.from_vectors([f"{n:0100}" for n in range(100)], np.ones((100, 2)))
    wv.expandos["count"] = np.ones(100, int)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(OSError, match="large"):
            write(wv)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.raises(OSError, match="space"):
        wv.save_word2vec_format("v", "/dev/full")
    assert not list(Path().iterdir())


def test_a_load_during_a_save_gives_the_old_model():
    vectors_of(a=[1]).save("vectors")
    with model_file.opened("vectors", None) as stored:
        vectors_of(b=[2]).save("vectors")
        assert (stored.keys(), stored.tensors["vectors"].tolist()) == (["a"], [[1]])


def test_a_file_that_is_rewritten_in_place_is_refused():
    Path("file").write_text("old" * 9)
    with pytest.raises(ValueError, match="changed while"), open_bytes("file"):
        Path("file").write_text("new")


@pytest.mark.parametrize("binary", [False, True])
def test_a_vector_file_that_is_cut_while_it_loads_is_refused(monkeypatch, binary):
    wv = KeyedVectors.from_vectors(map(str, range(20_000)), np.ones((20_000, 100)))
    wv.save_word2vec_format("vectors", binary=binary)
    read_vectors = _core.read_vectors

    def cutting_after_the_first_piece(read, *layout):
        def cutting(size):
            piece = read(min(size, 1 << 16))
            os.truncate("vectors", 5000)
            return piece

        return read_vectors(cutting, *layout)

    monkeypatch.setattr(_core, "read_vectors", cutting_after_the_first_piece)
    with pytest.raises(ValueError, match="vectors"):
        KeyedVectors.load_word2vec_format("vectors", binary=binary)


@pytest.mark.parametrize("closed", ["2>&-", ">&- 2>&- <&-"])
@pytest.mark.parametrize(
    "command",
    [
        "zipfvec-train -train corpus.txt -size 4 -output out",
        "zipfvec train corpus.txt --vectors out",
    ],
)
def test_closed_standard_streams_are_harmless(corpus, command, closed):
    name, _, arguments = command.partition(" ")
    subprocess.run(f"'{program(name)}' {arguments} {closed}", shell=True, check=True)
    assert "t0w0" in KeyedVectors.load_word2vec_format("out")
