"""Completion questions, in the MSR set's human, machine, language-model and Kaggle layouts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from zipfvec._types import Location
from zipfvec.evaluation.choices import (
    Choice,
    content_lines,
    read_lettered,
    read_table,
    with_answers,
)
from zipfvec.evaluation.layouts import Text

_BLANK = re.compile(r"_{2,}|(?<!\S)_(?!\S)")
_MACHINE = re.compile(r"(\d+)[a-h]\)\s+(.*)\[(.+)\](.*)", re.IGNORECASE)
_MARKED = re.compile(r"<s>(.*)</s>.*", re.IGNORECASE)
_NAMED = re.compile(r"(\d+)\) \[[a-h]\] (.+)")
_LM_OPTIONS = 5


@dataclass(frozen=True)
class Question:
    """A sentence with a blank, its candidates, and perhaps the right one's number, from 0."""

    before: str
    after: str
    candidates: tuple[str, ...]
    answer: int | None = None

    @classmethod
    def parse(cls, sentence: str, candidates: Iterable[str], answer: int | None = None) -> Question:
        """Make a question from a sentence whose blank is a run of underscores."""
        sides, options = _BLANK.split(sentence), tuple(candidates)
        if len(sides) != 2:
            raise ValueError(f"a sentence needs exactly one blank, written ___: {sentence!r:.100}")
        if isinstance(candidates, str) or not options:
            raise ValueError("the candidates must be a list of one or more words")
        return cls(sides[0], sides[1], options, answer)


def _read_machine(path: Text, lines: list[tuple[int, str]]) -> list[Choice]:
    matches = []
    for index, line in lines:
        match = _MACHINE.fullmatch(line)
        if match is None:
            raise ValueError(
                f"{path}, line {index}: expected '1a) words [candidate] words': {line!r:.100}"
            )
        matches.append(match)
    groups = [list(group) for _, group in groupby(matches, lambda match: match[1])]
    return [
        Choice(g[0][1], f"{g[0][2]}___{g[0][4]}", tuple(match[3] for match in g)) for g in groups
    ]


def _marked_sentences(lines: list[tuple[int, str]]) -> list[list[str]]:
    return [match[1].split() for _, line in lines if (match := _MARKED.fullmatch(line))]


def _shared_start(sentences: list[list[str]]) -> list[str]:
    places = zip(*sentences, strict=False)
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, places)]


def _read_marked(path: Text, lines: list[tuple[int, str]]) -> list[Choice]:
    sentences = _marked_sentences(lines)
    if len(sentences) != len(lines) or len(sentences) % _LM_OPTIONS:
        raise ValueError(f"{path} should hold five '<s> ... </s>' lines for each question")
    choices = []
    for number, first in enumerate(range(0, len(sentences), _LM_OPTIONS), 1):
        group = sentences[first : first + _LM_OPTIONS]
        before = _shared_start(group)
        after = _shared_start([words[len(before) :][::-1] for words in group])[::-1]
        options = tuple(" ".join(words[len(before) : len(words) - len(after)]) for words in group)
        choices.append(Choice(str(number), " ".join([*before, "___", *after]), options))
    return choices


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def _with_marked_answers(
    choices: list[Choice], sentences: list[list[str]], path: Text
) -> list[Choice]:
    right = {_letters("".join(words)) for words in sentences}
    answered = []
    for choice in choices:
        filled = [_letters(option.join(_BLANK.split(choice.prompt))) for option in choice.options]
        found = [index for index, sentence in enumerate(filled) if sentence in right]
        if not found:
            raise ValueError(f"{path} has no sentence that answers question {choice.name}")
        answered.append(replace(choice, answer=found[0]))
    return answered


def _check_named_answers(choices: list[Choice], lines: list[tuple[int, str]], path: Text) -> None:
    """The original keys name the word too, which exposes a key for another order of questions."""
    by_name = {choice.name: choice for choice in choices}
    for index, line in lines:
        named = _NAMED.fullmatch(line) or re.fullmatch(r"(\d+)[a-h]\) .*\[(.+)\].*", line)
        choice = by_name.get(named[1]) if named else None
        if named and choice and _letters(choice.options[choice.answer or 0]) != _letters(named[2]):
            raise ValueError(
                f"{path}, line {index}: {named[2]!r} is not that option of question {named[1]}, so "
                "this is the key to other questions"
            )


def read_questions(
    questions: Location,
    answers: Location | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> list[Question]:
    """Read questions in any layout of the MSR set. ``answers`` is their key, if they lack it."""
    key = None if answers is None else Text.of(answers, encoding)
    return _questions_of(Text.of(questions, encoding, separator), key)


def _questions_of(questions: Text, answers: Text | None) -> list[Question]:
    lines = content_lines(questions)
    if any(_MARKED.fullmatch(line) for _, line in lines[:5]):
        choices = _read_marked(questions, lines)
    elif any(_MACHINE.fullmatch(line) for _, line in lines[:5]):
        choices = _read_machine(questions, lines)
    else:
        choices = read_lettered(questions) or read_table(questions)
    if answers is not None:
        key = content_lines(answers)
        if sentences := _marked_sentences(key):
            choices = _with_marked_answers(choices, sentences, answers)
        else:
            choices = with_answers(choices, answers)
            _check_named_answers(choices, key, answers)
    try:
        return [Question.parse(choice.prompt, choice.options, choice.answer) for choice in choices]
    except ValueError as error:
        raise ValueError(f"{questions}: {error}") from error
