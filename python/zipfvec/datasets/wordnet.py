"""An open synonym test, generated from WordNet. No person wrote or checked its questions."""

import hashlib
import os
from pathlib import Path

from zipfvec._types import PathLike
from zipfvec.io.outputs import write_text
from zipfvec.io.reading import read_lines


def _common_words(index: Path) -> dict[str, list[str]]:
    """Each word that occurs in WordNet's tagged texts, and its synsets, commonest first."""
    words = {}
    for line in read_lines(index):
        # wndb(5): lemma pos synset_cnt p_cnt ptr_symbol... sense_cnt tagsense_cnt synset_offset...
        fields = line.split()
        if not line.startswith(" ") and fields[0].isalpha() and len(fields[0]) > 3:
            senses = int(fields[2])
            if int(fields[-senses - 1]) > 0:
                words[fields[0]] = fields[-senses:]
    return words


def generate_synonyms(
    output: PathLike, count: int = 1000, seed: int = 1, wordnet: PathLike | None = None
) -> None:
    """Write ``count`` synonym questions, from WordNet in the folder ``wordnet``.

    A line has a word, its synonym and three other words. The word and its synonym have the same
    commonest sense, and start differently.
    """
    folder = Path(wordnet or os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")).expanduser()
    if not (folder / "index.noun").exists():
        raise FileNotFoundError(
            f"WordNet is not in {folder}: install wordnet-base, or set WNSEARCHDIR"
        )

    def draw(*names: object) -> int:  # A hash, so that the set is the same on every Python.
        return int.from_bytes(hashlib.sha256(repr((seed, *names)).encode()).digest()[:8], "big")

    questions = []
    for part in ("noun", "verb", "adj", "adv"):
        senses = _common_words(folder / f"index.{part}")
        words = sorted(senses)
        synsets: dict[str, list[str]] = {}
        for word in sorted(words, key=draw):
            synsets.setdefault(senses[word][0], []).append(word)
        for stem, *others in synsets.values():
            answers = [word for word in others if word[:3] != stem[:3]]
            drawn = dict.fromkeys(words[draw(stem, turn) % len(words)] for turn in range(20))
            distractors = [word for word in drawn if not set(senses[word]) & set(senses[stem])]
            if answers and len(distractors) >= 3:
                questions.append(" | ".join([stem, answers[0], *distractors[:3]]))
    header = f"# Generated from WordNet with seed {seed}. The first option is the answer.\n"
    chosen = sorted(questions, key=draw)[:count]
    write_text(output, header + "".join(f"{line}\n" for line in chosen))
