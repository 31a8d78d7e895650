"""Where the commands write, and in which format."""

import csv
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import program, refusal, succeed
from zipfvec import KeyedVectors

KEYS = ["oak\r=1+1", "\x1b[2Jelm", "ash" * 3000]


@pytest.fixture(autouse=True)
def vectors():
    KeyedVectors.from_vectors(KEYS, np.eye(3) + 1).save("v")


@pytest.mark.parametrize("options", [[], ["-o", "-"], ["-o", "/dev/stdout"]])
def test_standard_output_keeps_its_position(options):
    with Path("out").open("wb", buffering=0) as file:
        file.write(b"start\n")
        subprocess.run([program("zipfvec"), "neighbours", "v", *options], stdout=file, check=True)
        file.write(b"end\n")
    written = Path("out").read_bytes()
    assert written.startswith(b"start\nkey\t") and written.endswith(b"\nend\n")


def test_vectors_alone_go_to_standard_output(corpus):
    header, *rows = succeed("zipfvec", "train", corpus, "--vectors", "-").splitlines()
    assert header == f"{len(rows)} 100"


@pytest.mark.parametrize(
    "command",
    [
        "neighbours v -o o.npy",
        "embed v v -o o.json",
        "similar v oak -o o.csv",
        "prepare v -o o.parquet",
        "convert v o.xlsx",
        "train v -o o.csv",
    ],
)
def test_an_ending_is_never_ignored(command):
    assert "cannot be written as" in refusal("zipfvec", *command.split())


def test_keys_stay_text():
    succeed("zipfvec", "neighbours", "v", "-o", "near.csv")
    with Path("near.csv").open(newline="") as file:
        assert [row["key"] for row in csv.DictReader(file)][::2] == KEYS
    succeed("zipfvec", "neighbours", "v", "-o", "near.npz")
    assert np.load("near.npz")["keys"].tolist() == KEYS
    assert Path("near.npz").stat().st_size < 9000
    screen, terminal = os.openpty()
    KeyedVectors.from_vectors(KEYS[:2], np.eye(2)).save("v")
    subprocess.run([program("zipfvec"), "neighbours", "v"], stdout=terminal, check=True)
    assert rb"\x1b[2Jelm" in os.read(screen, 4096)


def test_embed_gives_a_row_for_each_row():
    KeyedVectors.from_vectors(["oak", "elm"], np.eye(2)).save("v")
    Path("t.csv").write_text("id,body\n1,oak\n,\n\nid,body\n3,elm\n")
    succeed("zipfvec", "embed", "v", "t.csv", "--column", "body", "-o", "rows.npy")
    assert np.load("rows.npy").any(axis=1).tolist() == [True, False, False, True]
