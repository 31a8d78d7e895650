"""The data sets, with their credit and terms."""

from dataclasses import dataclass
from pathlib import Path

from zipfvec._suggestions import suggestion


@dataclass(frozen=True)
class Dataset:
    """A public data set, with its credit and its terms."""

    name: str
    kind: str
    location: str
    """A file or folder, as in sources.tsv and under ``ZIPFVEC_DATA``."""
    credit: str
    terms: str


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


CATALOGUE = {row[0]: Dataset(*row) for row in rows_of(Path(__file__).with_name("catalogue.tsv"))}


def describe(name: str) -> Dataset:
    """Look up a data set by its name, whatever its case and hyphens."""
    for dataset in CATALOGUE.values():
        if dataset.name.replace("-", "") == name.lower().replace("-", ""):
            return dataset
    if name.lower() in ("toefl", "lex"):
        raise ValueError(f"{name} is not public: give the path of your own copy as a synonym set")
    near = suggestion(name, CATALOGUE)
    raise ValueError(f"unknown data set {name!r}: choose from {', '.join(CATALOGUE)}{near}")
