"""Real MPI jobs on this machine."""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from support import as_text, community_purity, planted_edges, program, run, succeed, topic_purity
from zipfvec import Corpus, FastText, Node2Vec, Word2Vec, _core

pytestmark = pytest.mark.skipif(
    not Path(program("mpiexec")).exists(), reason="needs `pip install mpi4py mpich`"
)
SMALL = ("--vector-size", 20, "--sample", 0, "--epochs", 10, "--quiet")
PRELUDE = """
import os, sys, zlib, zipfvec
from mpi4py.MPI import COMM_WORLD as comm
lines = list(zipfvec.LineSentence("corpus.txt"))
settings = dict(vector_size=20, sample=0, sg=1, epochs=10, workers=1, comm=comm)
"""


def job(ranks, script):
    return run("mpiexec", "-n", ranks, sys.executable, "-c", PRELUDE + script)


def train(ranks, *arguments):
    return (
        "mpiexec",
        "-n",
        ranks,
        program("zipfvec"),
        "train",
        *arguments,
        "--mpi",
        "--save",
        "model",
        *SMALL,
    )


def assert_like_one_process(model):
    together = Word2Vec.load("model")
    assert together.wv.index_to_key == model.wv.index_to_key
    assert together.wv.expandos["count"].tolist() == model.wv.expandos["count"].tolist()
    assert topic_purity(together.wv) > 0.95


@pytest.mark.parametrize("options", [("--sg", 1), ("--hs", 1, "--nce", 3, "--rounds", 20)])
def test_ranks_split_a_file(corpus, model, options):
    assert (
        json.loads(succeed(*train(3, corpus, "--json", *options)))["noise_rate"] == model.noise_rate
    )
    assert_like_one_process(model)


def test_ranks_share_subwords_and_positions(corpus):
    succeed(*train(2, corpus, "--model", "fasttext", "--position-weights", "--min-n", 2))
    together = FastText.load("model")
    assert topic_purity(together.wv) > 0.95
    assert together.wv.most_similar("t3wx")[0][0].startswith("t3")
    assert abs(together.positions - 1).max() > 0.01


def test_ranks_share_a_graphs_walks(corpus):
    np.savetxt("edges.txt", planted_edges(), "%d")
    succeed(*train(3, "edges.txt", "--model", "node2vec", "--walks", 3))
    together, alone = Node2Vec.load("model").wv, Node2Vec("edges.txt", walks=3, epochs=10).wv
    assert together.expandos["count"].tolist() == alone.expandos["count"].tolist()
    assert community_purity(together) > 0.95
    failed = job(2, "zipfvec.Node2Vec([(0, 1), (1, 2), (comm.rank, 3)], comm=comm)")
    assert failed.returncode and "the ranks have different graphs" in failed.stderr
    assert "not standard input" in run(*train(2, "-", "--model", "node2vec"), input="1 2").stderr


def test_ranks_take_edges_in_any_container(corpus):
    script = """
import numpy, pandas, pathlib, scipy.sparse
pairs = [(0, 1), (1, 2), (2, 3)]
pathlib.Path(name := f"{comm.rank}.txt").write_text("0 1\\n1 2\\n2 3\\n")
matrix = scipy.sparse.eye(4, k=1)
for edges in pairs, iter(pairs), numpy.array(pairs), pandas.DataFrame(pairs), matrix, (name,):
    model = zipfvec.Node2Vec(edges, walks=2, comm=comm)
    assert model.edge_count == 3
    assert len(set(comm.allgather(zlib.crc32(model.wv.vectors.tobytes())))) == 1
"""
    result = job(2, script)
    assert result.returncode == 0, result.stderr


def test_uneven_and_empty_shares(sentences, model):
    Path("a.gz").write_bytes(gzip.compress(as_text(sentences[:1400]).encode()))
    Path("b.gz").write_bytes(gzip.compress(as_text(sentences[1400:]).encode()))
    succeed(*train(3, "a.gz", "b.gz"))
    assert_like_one_process(model)


def test_rounds_set_the_number_of_exchanges(corpus):
    script = """
from zipfvec.distributed import MpiTeam
teams = [MpiTeam(comm, rounds) for rounds in (2, 8)]
for team in teams:
    zipfvec.Word2Vec(lines[comm.rank :: 2], **settings | dict(comm=team))
assert 3 < teams[1].bytes_exchanged / teams[0].bytes_exchanged <= 4
"""
    result = job(2, script)
    assert result.returncode == 0, result.stderr


def test_ranks_end_with_the_same_vectors(corpus):
    script = """
model = zipfvec.Word2Vec(lines[comm.rank :: 2], **settings)
assert len(set(comm.allgather(zlib.crc32(model.wv.vectors.tobytes())))) == 1
assert model.corpus_total_words == 15_000
"""
    result = job(2, script)
    assert result.returncode == 0, result.stderr


@pytest.mark.skipif(_core.kernels() == ["baseline"], reason="it has only floats")
def test_ranks_widen_their_16_bit_rows_together_within_an_epoch(corpus):
    script = """
from zipfvec.distributed import MpiTeam
model = zipfvec.Word2Vec(**settings | dict(comm=None, precision="int16", alpha=0.1))
model.build_vocab(lines[comm.rank :: 2], comm=comm)
model.wv.vectors[-1] = 5.3333  # A little more leaves less than a third of the range.
model.train(lines[comm.rank :: 2], epochs=1, comm=MpiTeam(comm, 20))
assert (model.wv.vectors * 2**11 % 1 == 0).all()
assert len(set(comm.allgather(zlib.crc32(model.wv.vectors.tobytes())))) == 1
"""
    result = job(2, script)
    assert result.returncode == 0, result.stderr


def test_frozen_rows_keep_their_bits_when_ranks_change_to_16_bits(corpus):
    script = """
model = zipfvec.Word2Vec(**settings | dict(comm=None, vector_size=100, sg=0))
model.build_vocab(lines[comm.rank :: 4], comm=comm)
model.freeze(frozen := model.wv.index_to_key[-5:])
before = model.wv[frozen]
model.train(lines[comm.rank :: 4] * 10, epochs=1, comm=comm)
assert (model.wv[frozen] == before).all()
assert zipfvec.kernel() == "baseline" or (model.wv.vectors[0] * 2**12 % 1 == 0).all()
"""
    result = job(4, script)
    assert result.returncode == 0, result.stderr


def test_an_error_on_every_rank_is_one_line():
    Path("empty").touch()
    result = run(*train(2, "empty"))
    assert result.returncode != 0
    assert result.stderr.count("it is empty") == 1


def test_an_error_on_one_rank_ends_the_job(corpus):
    result = job(2, "zipfvec.Word2Vec(lines if comm.rank == 0 else [[None]], **settings)")
    assert result.returncode != 0
    assert "rank 1 failed" in result.stderr


def test_a_killed_rank_ends_the_job_which_resumes(corpus):
    script = """
class Kill(zipfvec.CallbackAny2Vec):
    def on_epoch_begin(self, model):
        comm.Barrier()
        if comm.rank == 1 and len(model.losses) == {epoch}:
            os.kill(os.getpid(), 9)
zipfvec.Word2Vec(corpus_file="corpus.txt", callbacks=[Kill()], checkpoint="{name}", **settings)
"""
    assert job(2, script.format(epoch=3, name="killed")).returncode != 0
    assert len(Word2Vec.load("killed").losses) == 3
    for epoch, name in ((0, "killed"), (-1, "whole")):  # A resumed run never sees epoch 0.
        assert job(2, script.format(epoch=epoch, name=name)).returncode == 0
    resumed, whole = Word2Vec.load("killed"), Word2Vec.load("whole")
    assert resumed.wv.vectors.tobytes() == whole.wv.vectors.tobytes()
    assert (resumed.syn1neg.tobytes(), resumed.losses) == (whole.syn1neg.tobytes(), whole.losses)


def test_the_rarest_rows_are_exchanged(corpus):
    script = """
import numpy as np
words = np.arange(140_000).reshape(-1, 10)
own = np.repeat(words[comm.rank :: 2], 2, axis=0)
model = zipfvec.Word2Vec(vector_size=4, min_count=1, sample=0, workers=1, precision='float32')
model.build_vocab(own, comm=comm)
start = model.wv.vectors.copy()
model.train(own, epochs=2, comm=comm)
assert (model.wv.vectors != start).any(axis=1).all()  # Half of them on the other rank alone.
weights = model.wv.vectors.tobytes() + model.syn1neg.tobytes()
assert len(set(comm.allgather(zlib.crc32(weights)))) == 1
"""
    result = job(2, script)
    assert result.returncode == 0, result.stderr


@pytest.mark.skipif(_core.Settings().thread_count < 2, reason="needs two cores")
def test_a_rank_bound_to_one_core_is_told():
    script = """
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
assert zipfvec.Word2Vec(lines, comm=comm, min_count=1).workers == 1
"""
    Path("corpus.txt").write_text("a b\n")
    result = job(1, script)
    assert result.returncode == 0, result.stderr
    assert "--bind-to none" in result.stderr


def test_communicators_are_freed():
    script = """
model = zipfvec.Word2Vec([["a", "b"]] * 5, vector_size=2, epochs=1, workers=1)
for _ in range(1100):
    model.build_vocab([["a", "b"]] * 5, comm=comm)
"""
    Path("corpus.txt").touch()
    result = job(1, script)
    assert result.returncode == 0, result.stderr


def test_ranks_split_a_file_with_the_models_tokenizer():
    Path("corpus.txt").write_text("Oak, Elm, Ash. fir yew\n" * 101)
    Word2Vec(Corpus.from_text("corpus.txt"), sample=0).save("model")
    script = """
model = zipfvec.Word2Vec.load("model")
print(model.train(corpus_file="corpus.txt", epochs=1, comm=comm)[0])
"""
    assert job(2, script).stdout.count("505") == 2
