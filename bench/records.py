"""Finished results, kept under the build that gave them, so that a long series can resume."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import zipfvec
from zipfvec import _core
from zipfvec.io.outputs import write_text

RESULTS = Path(__file__).resolve().parent.parent / "results"


def find_program(name: str) -> str:
    """Look beside this Python first, so that a venv need not be activated."""
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if found is None:
        raise SystemExit(f"{name} is not installed: see docs/performance.md")
    return found


@cache
def _installed_build() -> str:
    sources = sorted(Path(zipfvec.__file__).parent.rglob("*.py"))
    files = [*sources, Path(_core.__file__), Path(find_program("zipfvec-train"))]
    return f"zipfvec-{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:12]}"


def folder(name: str, build: str = "") -> Path:
    """For what the installed zipfvec makes, or else the program and version named `build`."""
    (path := RESULTS / (build or _installed_build()) / name).mkdir(parents=True, exist_ok=True)
    return path


def place(identity: Any, build: str = "") -> Path:
    return folder("records", build) / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


def kept(record: Path, compute: Callable[[], Any]) -> Any:
    if not record.exists():
        write_text(record, json.dumps(compute()))
    return json.loads(record.read_text())
