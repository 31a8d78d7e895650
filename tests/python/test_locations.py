"""A path, a URL or an open file means the same to every reader and writer."""

import functools
import gzip
import hashlib
import http.server
import io
import threading
import time
import types
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import smart_open.transport

from support import as_text, succeed, vectors_of
from zipfvec import Corpus, KeyedVectors, LineSentence, Phrases, Word2Vec, evaluation, noise
from zipfvec.corpus.prepare import prepare
from zipfvec.datasets.downloads import download
from zipfvec.io.outputs import write_text
from zipfvec.models.keyedvectors import load_vectors

TEXT = [["oak", "elm", "ash"]] * 9
TREES = vectors_of(oak=[1, 0], elm=[1, 1], ash=[0, 1], fir=[-1, 1])
FORMATS = {
    "model": (
        lambda to: Word2Vec(TEXT, vector_size=2).save(to),
        lambda at: len(Word2Vec.load(at, mmap="r").wv) == 3,
    ),
    "vectors": (TREES.save, lambda at: len(load_vectors(at)) == 4),
    "binary": (
        functools.partial(TREES.save_word2vec_format, binary=True),
        lambda at: len(load_vectors(at)) == 4,
    ),
    "phrases": (lambda to: Phrases(TEXT).save(to), lambda at: Phrases.load(at).vocab["oak"] == 9),
    "saved corpus": (
        lambda to: Corpus.read(TEXT).save(to),
        lambda at: Word2Vec(corpus_file=at, vector_size=2).corpus_total_words == 27,
    ),
    "prepared text": (
        lambda to: prepare(io.StringIO(as_text(TEXT).upper()), to),
        lambda at: Corpus.read(corpus_file=at).tokens == 27,
    ),
    "lines": (lambda to: write_text(to, as_text(TEXT)), lambda at: list(LineSentence(at)) == TEXT),
    "pairs": (
        lambda to: write_text(to, "oak elm 1\nash elm 2\n"),
        lambda at: evaluation.similarity(TREES, at).answered == 2,
    ),
    "analogies": (
        lambda to: write_text(to, "oak elm ash fir\n"),
        lambda at: evaluation.analogy(TREES, at).answered == 1,
    ),
    "synonyms": (
        lambda to: write_text(to, "oak elm ash fir\n"),
        lambda at: evaluation.synonyms(TREES, at).correct == 1,
    ),
}


@pytest.fixture(autouse=True)
def _home_and_store(monkeypatch):
    """The home is the test's folder, and so is the object store ``store://``."""
    monkeypatch.setenv("HOME", str(Path.cwd()))
    store = types.SimpleNamespace(
        open_uri=lambda uri, mode, _: Path(uri.removeprefix("store://")).open(mode)  # noqa: SIM115
    )
    monkeypatch.setitem(smart_open.transport._REGISTRY, "store", store)


@contextmanager
def serving(handler):
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("ending", ["", ".gz", ".XZ", ".bz2"])
def test_every_format_at_every_kind_of_place(name, ending):
    (write, reads), path = FORMATS[name], Path(f"file{ending}")
    for place in (f"~/{path}", f"file://{path.resolve()}", f"store://{path}"):
        write(place)
        assert reads(place) and reads(path)
        assert path.read_bytes().startswith((b"\x1f\x8b", b"\xfd7zXZ", b"BZh")) == bool(ending)
        path.unlink()
    with path.open("wb") as file:
        write(file)
    with path.open("rb") as file:
        assert reads(file) and reads(path) and not file.closed


@pytest.mark.parametrize("name", FORMATS)
def test_files_in_memory_and_from_gzip(name):
    write, reads = FORMATS[name]
    write(memory := io.BytesIO())
    with gzip.open("file.gz", "wb") as packed:
        write(packed)
    with gzip.open("file.gz") as packed:
        assert reads(io.BytesIO(memory.getvalue())) and reads(packed)


def test_a_web_address_is_read_and_never_written():
    TREES.save("trees.gz")
    with serving(http.server.SimpleHTTPRequestHandler) as site:
        assert len(KeyedVectors.load(f"{site}/trees.gz")) == 4
        with pytest.raises(ValueError, match="only be read"):
            TREES.save(f"{site}/trees")


def test_a_query_does_not_hide_an_ending():
    write_text("t.csv.gz", "id,body\n1,oak elm\n")
    with serving(http.server.SimpleHTTPRequestHandler) as site:
        assert len(Corpus.from_text(f"{site}/t.csv.gz?download=1", "body").keys) == 2
        with pytest.raises(ValueError, match="is a table"):
            Corpus.from_text(f"{site}/t.csv.gz?download=1")


@pytest.mark.parametrize("ending", [".gz", ".bz2", ".xz", ".zst"])
def test_a_damaged_archive_is_named(ending):
    Path(f"text{ending}").write_text("oak elm, and not packed")
    with pytest.raises(ValueError, match=f"cannot unpack text{ending}"):
        Corpus.from_text(f"text{ending}")


def test_an_unpacked_model_under_a_packed_name_opens():
    TREES.save("trees")
    assert len(KeyedVectors.load(Path("trees").rename("trees.gz"))) == 4


def test_noise_files_checkpoints_and_commands_take_them_too():
    write_text("~/noise.gz", "oak 3\nelm 1\n")
    assert noise.distribution("file:~/noise.gz", [1, 1], ["oak", "elm"]).weights.tolist() == [3, 1]
    first, second = (Word2Vec(TEXT, checkpoint="store://run.gz") for _ in "ab")
    assert first.total_train_time == second.total_train_time
    write_text("text", as_text(TEXT))
    succeed("zipfvec-train", "-train", "~/text", "-output", "~/out", "-size", 2)
    succeed("zipfvec", "convert", "~/out", "~/shown", "--to", "projector")
    assert Path("shown/vectors.tsv").exists()
    assert "elm" in succeed(
        "zipfvec", "similar", "/dev/stdin", "oak", input=Path("out").read_text()
    )


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_an_encoding_holds_for_every_file_of_a_call(encoding):
    for name, text in (("v", "2 1\nщи 1\nяд 2\n"), ("c", "щи 7\nяд 3\n"), ("p", "щи яд 1\n")):
        Path(name).write_text(text, encoding)
    wv = KeyedVectors.load_word2vec_format("v", "c", encoding=encoding)
    assert wv.get_vecattr("щи", "count") == 7
    assert evaluation.similarity(wv, "p", encoding=encoding).answered == 1


@pytest.mark.parametrize("ending", ["", ".gz"])
def test_append_holds_for_the_counts_too(ending):
    for key, count in (("oak", 7), ("elm", 3)):
        wv = vectors_of(**{key: [1]})
        wv.set_vecattr(key, "count", count)
        wv.save_word2vec_format(f"v{ending}", f"c{ending}", write_header=False, append=True)
    both = KeyedVectors.load_word2vec_format(f"v{ending}", f"c{ending}", no_header=True)
    assert both.expandos["count"].tolist() == [7, 3]


@pytest.mark.parametrize(
    ("answers", "pauses"),
    [([429, 503, 200], [7, 1]), ([404], []), ([500] * 7, [0.5, 1, 2, 4, 8, 16])],
)
def test_downloads_wait_for_a_busy_server(monkeypatch, answers, pauses):
    waited, replies = [], iter(answers)

    class Busy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status := next(replies))
            if status == 429:
                self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(b"book")

    monkeypatch.setattr(time, "sleep", waited.append)
    with serving(Busy) as site, suppress(OSError):
        download(site, hashlib.sha256(b"book").hexdigest(), Path("book").resolve())
    assert (waited, Path("book").exists()) == (pauses, answers[-1] == 200)
