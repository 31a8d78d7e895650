"""A pytest plugin that runs gensim's own installed tests on zipfvec's classes.

    pytest -c tests/gensim/pytest.ini

A test that fails must be listed in differences.txt, and one that is listed must fail.
"""

import os
from pathlib import Path

import pytest

import zipfvec

zipfvec.patch_gensim()

LEAST_SHARE = 0.85


def differences():
    """Each listed test, with the reason that stands above it."""
    reasons = {}
    for paragraph in Path(__file__).with_name("differences.txt").read_text().strip().split("\n\n"):
        lines = paragraph.splitlines()
        tests = [line.strip() for line in lines if line.startswith(" ")]
        reasons |= dict.fromkeys(tests, " ".join(lines[: -len(tests)]))
    return reasons


def name_of(item):
    return ".".join(item.nodeid.split("::")[1:])


def is_quick(item):
    """Most of Doc2Vec's tests train at length. These cover its files and its vectors."""
    parts = ("persistence", "mmap", "doctags", "similarity_unseen", "word_vec_non_writeable")
    is_chosen = any(part in item.name for part in parts) or os.environ.get("ALL_GENSIM_TESTS")
    return is_chosen or "TestDoc2VecModel" not in item.nodeid


def pytest_collection_modifyitems(items):
    reasons = differences()
    # One of gensim's modules imports another's tests.
    items[:] = {name_of(item): item for item in items if is_quick(item)}.values()
    for item in items:
        if reason := reasons.get(name_of(item)):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):  # One of several processes, with part of the tests.
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if len(reporter.stats.get("passed", ())) < LEAST_SHARE * session.testscollected:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
