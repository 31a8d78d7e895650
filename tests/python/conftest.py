import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from support import as_text, planted_sentences
from zipfvec import Word2Vec

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# A shell starts background jobs with SIGINT ignored, and the Ctrl-C tests would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ZIPFVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def sentences():
    return planted_sentences()


@pytest.fixture(scope="session")
def long_text():
    """Enough to keep eight threads at work."""
    return planted_sentences(12_500)


@pytest.fixture
def corpus(sentences):
    Path("corpus.txt").write_text(as_text(sentences))
    return "corpus.txt"


@pytest.fixture(scope="session")
def model(sentences):
    """Shared between tests, so not to be changed."""
    return Word2Vec(sentences, vector_size=20, sample=0, sg=1, workers=1)


@pytest.fixture(scope="session")
def gensim():
    return pytest.importorskip("gensim")


@pytest.fixture(scope="session")
def fasttext():
    """Runs fastText's program, and gives its output."""
    if not shutil.which("fasttext"):
        pytest.skip("needs the fasttext program")
    return lambda arguments, text=b"": (
        subprocess.run(
            ["fasttext", *arguments.split()], input=text, capture_output=True, check=True
        ).stdout
    )


_DATA = os.environ.get("ZIPFVEC_DATA") and Path(os.environ["ZIPFVEC_DATA"]).resolve()


@pytest.fixture
def data(monkeypatch):
    if not _DATA:
        pytest.skip("set ZIPFVEC_DATA to a folder of the public data sets")
    monkeypatch.setenv("ZIPFVEC_DATA", str(_DATA))
    return _DATA
