"""Multiple-choice questions: a prompt, options, and which of them is right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from zipfvec.evaluation.layouts import Row, Text, drop_row_numbers, pick, read_rows, split_header

_PROMPT = ("question", "stem", "sentence", "word", "prompt", "target")
_ANSWER = ("answer", "correct", "solution", "key")
_OPTION = re.compile(r"[a-h]|(option|choice|candidate|distractor|alternative)[a-h]?\d*")
_NUMBERED = re.compile(r"(\d+)[.)]\s+(.+)")
_LETTERED = re.compile(r"([a-h])[.)]\s+(.+)", re.IGNORECASE)
_KEY_NUMBER, _KEY_LETTER = r"(?P<number>\d+)(?:\.0)?", r"(?P<letter>[a-h])\b"
# "1) [d] swear", "1d) ...", "1,d", or TOEFL's "1 (a,a,1) - d"; and "d,1".
_KEYED = re.compile(rf"\W*{_KEY_NUMBER}(?:\s+\(.*\)\s+-)?\W*{_KEY_LETTER}", re.IGNORECASE)
_KEYED_BACKWARDS = re.compile(rf"\W*{_KEY_LETTER}\W+{_KEY_NUMBER}\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Choice:
    name: str
    prompt: str
    options: tuple[str, ...]
    answer: int | None = None


def content_lines(path: Text) -> list[tuple[int, str]]:
    numbered = ((index, line.strip()) for index, line in enumerate(path.lines, 1))
    return [(index, line) for index, line in numbered if line and not line.startswith("#")]


def read_lettered(path: Text) -> list[Choice]:
    """Numbered prompts, each above its lettered options. Empty if the file is not like that."""
    lines = content_lines(path)
    if not any(_LETTERED.fullmatch(line) for _, line in lines[:10]):
        return []
    choices: list[Choice] = []
    for index, line in lines:
        option = _LETTERED.fullmatch(line)
        if prompt := _NUMBERED.fullmatch(line):
            choices.append(Choice(prompt[1], prompt[2], ()))
        elif choices and option and ord(option[1].lower()) - ord("a") == len(choices[-1].options):
            choices[-1] = replace(choices[-1], options=(*choices[-1].options, option[2]))
        elif choices:
            expected = "expected a numbered question or its next option"
            raise ValueError(f"{path}, line {index}: {expected}: {line!r:.100}")
    return choices


def _find_answer(row: Row, answer: str, options: list[str]) -> int:
    """The answer is an option's text or letter. Any other word is one more option."""
    folded = [option.lower() for option in options]
    for names in (folded, list(ascii_lowercase[: len(options)])):
        if answer.lower() in names:
            return names.index(answer.lower())
    if answer.isdecimal() or len(answer) == 1:
        row.refuse(f"the answer {answer!r} is neither an option nor an option's letter")
    options.append(answer)
    return len(options) - 1


def _is_header(row: Row) -> bool:
    options = sum(bool(_OPTION.fullmatch(name)) for name in row.names)
    return options >= (1 if row.column(*_PROMPT) is not None else 2)


def read_table(path: Text) -> list[Choice]:
    """A table with named columns; or without a header, the prompt, the answer, then the rest.

    The answer may instead be repeated at the end of each row.
    """
    header, rows = split_header(read_rows(path), _is_header)
    if header is None:
        drop_row_numbers(rows, 3)
        for row in rows:
            if len(row.fields) < 3 or not all(row.fields):
                row.refuse("expected a word, its answer, and the other options")
        if all(row.fields[-1] in row.fields[1:-1] for row in rows):
            for row in rows:
                row.fields.insert(1, row.fields.pop())
        lists = enumerate((row.fields for row in rows), 1)
        return [Choice(str(n), word, tuple(dict.fromkeys(rest)), 0) for n, (word, *rest) in lists]
    prompt, answer, name = header.column(*_PROMPT), header.column(*_ANSWER), header.column("id")
    if prompt is None:
        header.refuse("name the column of the questions 'question'")
    if not rows:
        raise ValueError(f"{path} holds no questions")
    lettered = sorted((text, at) for at, text in enumerate(header.names) if _OPTION.fullmatch(text))
    choices = []
    for number, row in enumerate(rows, 1):
        text, *options = pick(row, [prompt, *(at for _, at in lettered)])
        right = None if answer is None else _find_answer(row, pick(row, [answer])[0], options)
        label = str(number) if name is None else pick(row, [name])[0]
        choices.append(Choice(label, text, tuple(options), right))
    return choices


def with_answers(choices: Sequence[Choice], path: Text) -> list[Choice]:
    """Take the answers from a key, whose lines give a question's number and a letter."""
    key: dict[str, int] = {}
    for index, line in content_lines(path):
        if match := _KEYED.match(line) or _KEYED_BACKWARDS.fullmatch(line):
            name, letter = match["number"], ascii_lowercase.index(match["letter"].lower())
            if key.setdefault(name, letter) != letter:
                raise ValueError(f"{path}, line {index}: question {name} has two answers")
    for choice in choices:
        if key.get(choice.name, len(choice.options)) >= len(choice.options):
            raise ValueError(
                f"{path} has no answer for question {choice.name}: expected lines such as '1,c'"
            )
    return [replace(choice, answer=key[choice.name]) for choice in choices]
