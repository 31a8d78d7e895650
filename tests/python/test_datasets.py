import functools
import hashlib
import http.server
import threading
import zipfile
from pathlib import Path

import pytest

from zipfvec import datasets
from zipfvec.corpus import prepare
from zipfvec.datasets import fetching


@pytest.fixture
def server(monkeypatch):
    """Serves a made-up text8.zip on the loopback address, as the only source."""
    monkeypatch.delenv("ZIPFVEC_DATA", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with zipfile.ZipFile("served.zip", "w") as archive:
        archive.writestr("text8", "some words")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as served:
        digest = hashlib.sha256(Path("served.zip").read_bytes()).hexdigest()
        Path("sources").write_text(
            f"text8.zip\t{digest}\thttp://127.0.0.1:{served.server_port}/served.zip\n"
        )
        monkeypatch.setattr(fetching, "SOURCES", Path("sources"))
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield
        served.shutdown()


def test_a_download_is_unpacked_and_reused(server):
    assert datasets.fetch("text8").read_text() == "some words"
    Path("served.zip").unlink()
    assert datasets.fetch("Text8").read_text() == "some words"


def test_a_bad_download_leaves_nothing(server):
    Path("served.zip").write_text("tampered")
    with pytest.raises(ValueError, match="SHA256"):
        datasets.fetch("text8")
    Path("served.zip").unlink()
    with pytest.raises(OSError, match=r"cannot download.*ZIPFVEC_DATA"):
        datasets.fetch("text8")
    assert not list(Path("cache").iterdir())


def test_every_source_matches_the_local_copy(data):
    for dataset in datasets.CATALOGUE.values():
        if dataset.kind != "corpus" and "wordnet" not in dataset.name:
            sources = list(fetching._sources(dataset.location))
            assert sources
            assert all(
                hashlib.sha256((data / s.file).read_bytes()).hexdigest() == s.sha256
                for s in sources
            )


def test_private_sets_say_so():
    with pytest.raises(ValueError, match="not public"):
        datasets.fetch("TOEFL")


@pytest.mark.skipif(not Path("/usr/share/wordnet").exists(), reason="needs wordnet-base")
def test_generated_synonyms_are_seeded_and_share_a_synset():
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        datasets.generate_synonyms(name, 50, seed)
    assert Path("a").read_text() == Path("b").read_text() != Path("c").read_text()
    synsets = [
        {word.partition("(")[0] for word in line.partition("|")[0].lower().split()}
        for file in Path("/usr/share/wordnet").glob("data.*")
        for line in file.read_text().splitlines()
    ]
    for line in Path("a").read_text().splitlines()[1:]:
        stem, answer, *_ = line.split(" | ")
        assert any(stem in synset and answer in synset for synset in synsets)


@pytest.mark.parametrize("piece", [1, 3, 1000])
def test_prepare_streams_folders(monkeypatch, piece):
    monkeypatch.setattr(prepare, "PIECE", piece)
    Path("books").mkdir()
    Path("books/a").write_bytes(b"\xef\xbb\xbfIt's 4 O'Clock,\r\nCaf\xe9!\r\n\r\nThe END")
    Path("books/b").write_text("Ça va\n", "utf-8")
    for options, expected in (
        ({}, "its 4 oclock\ncaf\n\nthe end\na va\n"),
        ({"paragraphs": True, "unicode": True}, "its 4 oclock caf\nthe end\nça va\n"),
    ):
        prepare.prepare("books", "out", **options)
        assert Path("out").read_text("utf-8") == expected
