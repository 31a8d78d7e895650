"""What zipfvec assumes of gensim's and fastText's files, of faiss, and of remote stores."""

import datetime
import multiprocessing
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from zipfvec import Corpus, FastText, KeyedVectors, Phrases, Word2Vec
from zipfvec.compare import Estimate
from zipfvec.compat import facebook
from zipfvec.io import remote
from zipfvec.io.reading import exists, read_bytes
from zipfvec.models.fasttext import load_facebook_model, save_facebook_model


class Trap(dict):
    def __reduce__(self):
        return Path("ran").touch, (), None, None, iter([("key", 1)])


def test_an_unknown_object_is_left_out_and_named(gensim, sentences):
    theirs = gensim.models.Word2Vec(sentences, vector_size=4, window=9_999_999, epochs=1)
    theirs.wv.add_vectors(["<pad>"], np.ones((1, 4), np.float32))
    theirs.when, theirs.trap = datetime.datetime(2024, 5, 1), [Trap()]
    theirs.save("model")
    with pytest.warns(UserWarning, match="trap is left out: it holds 'builtins.getattr'"):
        ours = Word2Vec.load("model")
    assert ours.when == theirs.when and not Path("ran").exists()
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
    assert ours.train(sentences[:50], epochs=1)[1] == 500


def test_a_large_bin_is_read_by_the_row_and_never_mapped(sentences, monkeypatch):
    monkeypatch.setattr(facebook, "READ_AT_ONCE", 0)
    model = FastText(sentences, vector_size=4, bucket=500, epochs=1)
    save_facebook_model(model, "m.bin")
    shutil.copy("m.bin", "copy.bin")
    loaded, words = load_facebook_model("m.bin"), ["t0w1", "t0w1x"]
    np.testing.assert_allclose(loaded.wv[words], model.wv[words], atol=1e-5)
    Path("m.bin").write_bytes(b"")
    with pytest.raises(OSError, match=r"m\.bin has changed"):
        loaded.wv[words]
    assert load_facebook_model("copy.bin").train(sentences, epochs=1)[1] == 15_000


def _search(wv):
    assert wv.neighbours([1], exact=False)[0].shape == (1, 10)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_approximate_answers_are_real_rows_even_after_a_fork():
    pytest.importorskip("faiss")
    random = np.random.default_rng(0)
    vectors = random.normal(size=(10, 8))[np.arange(20_000) % 10]
    vectors[:300], vectors[300:320] = random.normal(size=(300, 8)), 0
    wv = KeyedVectors.from_vectors(range(20_000), vectors)
    rows, cosines = wv.neighbours(range(301), exact=False)
    assert rows.min() >= 0 and np.isfinite(cosines).all() and not cosines[300].any()
    child = multiprocessing.get_context("fork").Process(target=_search, args=[wv], daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


class Store(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/silent":
            return time.sleep(1)
        self.send_response(200 if self.path == "/cut" else int(self.path[1:]))
        self.send_header("Content-Length", "5000")
        self.end_headers()
        return self.wfile.write(b"x" * 2000)

    def log_message(self, *arguments):
        pass


def test_only_not_found_means_missing(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(remote, "TIMEOUT", 0.3)
    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert not exists(f"{url}/404")
        for call, path, cause in [
            (exists, "503", "503"),
            (exists, "403", "403"),
            (exists, "silent", "timed out"),
            (read_bytes, "cut", "IncompleteRead"),
        ]:
            with pytest.raises(OSError, match=cause):
                call(f"{url}/{path}")
        server.shutdown()


def test_phrases_take_what_training_takes():
    baskets = [[71, 72, other] for other in range(100, 130)]
    phrases = Phrases(baskets, threshold=0.5)
    assert list(phrases.export_phrases()) == ["71_72"]
    for detector in (phrases, phrases.freeze()):
        assert list(detector[[None, *baskets]][:2]) == [[], ["71_72", 100]]
    text = Corpus.from_text([f"New York, {n}" for n in range(30)])
    wv = Word2Vec(Phrases(text, threshold=0.5)[text], min_count=1, epochs=1).wv
    assert "new_york" in wv.key_to_index and wv.tokenizer is text.tokenizer


@pytest.mark.parametrize(("count", "t"), [(2, 12.7062), (3, 4.3027), (31, 2.0423)])
def test_intervals_follow_students_table(count, t):
    values = np.arange(count)
    error = values.std(ddof=1) / count**0.5
    assert Estimate.of(values).margin == pytest.approx(t * error, rel=1e-4)
