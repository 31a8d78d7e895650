"""The data sets, with their credit and terms."""

from __future__ import annotations

from dataclasses import dataclass

from zipfvec._suggestions import suggestion

_NONE = "no licence stated"
_SIMILARITY = "eval/similarity/"


@dataclass(frozen=True)
class Dataset:
    """A public data set, with its credit and its terms."""

    name: str
    kind: str
    location: str
    """A file or folder, as in sources.tsv and under ``ZIPFVEC_DATA``."""
    credit: str
    terms: str


CATALOGUE = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            "rg",
            "similarity",
            _SIMILARITY + "faruqui/EN-RG-65.txt",
            "Rubenstein and Goodenough 1965",
            _NONE,
        ),
        Dataset(
            "mc",
            "similarity",
            _SIMILARITY + "faruqui/EN-MC-30.txt",
            "Miller and Charles 1991",
            _NONE,
        ),
        Dataset(
            "ws353",
            "similarity",
            _SIMILARITY + "faruqui/EN-WS-353-ALL.txt",
            "Finkelstein et al. 2001",
            "CC BY 4.0",
        ),
        Dataset(
            "men",
            "similarity",
            _SIMILARITY + "hyperwords/bruni_men.txt",
            "Bruni et al. 2012",
            "CC BY 2.0",
        ),
        Dataset(
            "rw",
            "similarity",
            _SIMILARITY + "faruqui/EN-RW-STANFORD.txt",
            "Luong, Socher and Manning 2013",
            _NONE,
        ),
        Dataset(
            "simlex999",
            "similarity",
            _SIMILARITY + "original/SimLex-999/SimLex-999.txt",
            "Hill, Reichart and Korhonen 2015",
            _NONE,
        ),
        Dataset(
            "simverb",
            "similarity",
            _SIMILARITY + "faruqui/EN-SimVerb-3500.txt",
            "Gerz et al. 2016",
            _NONE,
        ),
        Dataset(
            "mturk771",
            "similarity",
            _SIMILARITY + "faruqui/EN-MTurk-771.txt",
            "Halawi et al. 2012",
            _NONE,
        ),
        Dataset(
            "google",
            "analogy",
            "eval/analogy/google/questions-words.txt",
            "Mikolov et al. 2013",
            "Apache-2.0",
        ),
        Dataset(
            "google-phrases",
            "analogy",
            "eval/analogy/google/questions-phrases.txt",
            "Mikolov et al. 2013",
            "Apache-2.0",
        ),
        Dataset(
            "msr",
            "analogy",
            "eval/analogy/hyperwords/msr.txt",
            "Mikolov, Yih and Zweig 2013",
            _NONE,
        ),
        Dataset(
            "bats", "analogy", "eval/analogy/BATS_3.0", "Gladkova, Drozd and Matsuoka 2016", _NONE
        ),
        Dataset(
            "esl",
            "synonyms",
            "eval/synonym/esl-40-of-50.txt",
            "Turney 2001 (40 of the 50 questions)",
            _NONE,
        ),
        Dataset(
            "wordnet-synonyms",
            "synonyms",
            "wordnet-synonyms-1.txt",
            "Generated from Princeton's WordNet 3.0",
            "WordNet 3.0 licence",
        ),
        *(
            Dataset(
                name,
                "sentences",
                f"eval/sentences/stsb-en-{part}.csv",
                "Cer et al. 2017",
                "Scores CC BY-SA 4.0; the texts have their own terms",
            )
            for name, part in (("stsb-dev", "dev"), ("stsb-test", "test"))
        ),
        Dataset(
            "msr-completion",
            "completion",
            "msr/original/Holmes.human_format.questions.txt",
            "Zweig and Burges 2011",
            _NONE,
        ),
        Dataset(
            "msr-completion-answers",
            "completion",
            "msr/original/Holmes.human_format.answers.txt",
            "Zweig and Burges 2011",
            _NONE,
        ),
        Dataset(
            "holmes",
            "corpus",
            "holmes",
            "522 Project Gutenberg books, chosen by Zweig and Burges 2011",
            "Project Gutenberg's",
        ),
        Dataset(
            "text8",
            "corpus",
            "text8.zip",
            "Matt Mahoney, from Wikipedia's contributors",
            "Wikipedia's",
        ),
    )
}


def describe(name: str) -> Dataset:
    """Look up a data set.

    Parameters
    ----------
    name
        The data set's name, whatever its case and hyphens.

    Returns
    -------
    Dataset
        Its entry.

    Raises
    ------
    ValueError
        If the name is unknown.
    """
    for dataset in CATALOGUE.values():
        if dataset.name.replace("-", "") == name.lower().replace("-", ""):
            return dataset
    if name.lower() in ("toefl", "lex"):
        raise ValueError(f"{name} is not public: give the path of your own copy as a synonym set")
    raise ValueError(
        f"unknown data set {name!r}: choose from {', '.join(CATALOGUE)}"
        + suggestion(name, CATALOGUE)
    )
