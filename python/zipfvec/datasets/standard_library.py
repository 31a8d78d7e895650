"""A small English text that needs no download."""

import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

_PROSE = re.compile(r'"""(.*?)"""|((?:^[ \t]*#[^\n]*\n)+)', re.DOTALL | re.MULTILINE)
_NOT_PROSE = {"site-packages", "dist-packages", "encodings"}


def standard_library_prose() -> Iterator[list[str]]:
    """Read each paragraph of the standard library's docstrings and comments, in lower case."""
    root = Path(sysconfig.get_path("stdlib"))
    packages = [path for path in root.iterdir() if path.is_dir() and path.name not in _NOT_PROSE]
    nested = (file for package in packages for file in package.rglob("*.py"))
    for file in sorted([*root.glob("*.py"), *nested]):
        for docstring, comment in _PROSE.findall(file.read_text("utf-8", "replace")):
            for paragraph in (docstring or comment).lower().split("\n\n"):
                words = re.findall(r"\b[a-z]+\b", paragraph)
                if len(words) > 3 and ">>>" not in paragraph:
                    yield words
