"""What the commands share."""

import argparse
import logging
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

from zipfvec._suggestions import suggestion
from zipfvec._types import Key
from zipfvec.cli.parser import adder
from zipfvec.evaluation.suite import KINDS, Task
from zipfvec.io.columns import Layout
from zipfvec.io.figures import printable, to_json
from zipfvec.training import settings
from zipfvec.training.settings import Setting

USER_ERRORS = (ImportError, LookupError, MemoryError, OSError, RuntimeError, TypeError, ValueError)

_ENGLISH_SETS = ("google", "ws353", "men", "rw", "simlex999")
TRAINING_OPTIONS = {
    **settings.WORD2VEC,
    "ns_exponent": Setting("ns_exponent", float, None, "The same as --noise power:EXPONENT"),
    "preset": Setting("preset", str, None, "best: tuned settings, for the options not given"),
}


def describe(error: BaseException) -> str:
    """An error as one line."""
    if isinstance(error, OSError) and error.strerror:
        return printable(f"{error.filename}: " * bool(error.filename) + error.strerror)
    message = error.args[0] if isinstance(error, KeyError) else str(error) or type(error).__name__
    return printable(message).partition("; in Python, ")[0]


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def typed_keys(wv: Any, word: str) -> list[Key]:
    """What a word on the command line stands for. An unknown one gets its nearest match."""
    if word.removeprefix("-").isdecimal() and not wv.has_index_for(word) and int(word) in wv:
        return [int(word)]
    keys = wv.lookup.tokens_in(word)
    for key in keys:
        if key not in wv:
            raise KeyError(f"Key {key!r} not present{suggestion(key, wv.index_to_key)}")
    return keys


def add_output(parser: argparse.ArgumentParser, text: str, **options: Any) -> None:
    options = {"default": "-"} | options
    adder(parser)("-o --output FILE", f"{text} (default: standard output)", **options)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON")


def show(arguments: argparse.Namespace, figures: Any, text: str) -> None:
    print(to_json(figures) if arguments.json else text)


def beside_results(outputs: Iterable[str | None]) -> AbstractContextManager[Any]:
    """What is printed within goes to standard error, if a result goes to standard output."""
    is_printed = not {"-", "/dev/stdout", "/dev/fd/1"}.isdisjoint(outputs)
    return redirect_stdout(sys.stderr if is_printed else sys.stdout)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="The text's encoding, if it is not UTF-8")


def add_separator(parser: argparse.ArgumentParser) -> None:
    adder(parser)(
        "--separator TEXT", "Between a table's cells, such as ';' or tab (default: found)"
    )


def layout(arguments: argparse.Namespace) -> Layout:
    return Layout(arguments.encoding, arguments.separator)


def add_corpus(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    add = adder(parser)
    add(
        "corpus", "Files or folders of text, plain or compressed; - for standard input", nargs=nargs
    )
    add_encoding(parser)
    budget = "Memory for the corpus; the rest goes to disk (default: a quarter of the machine's)"
    add("--memory-mb MB", budget, int)
    add("--scratch FOLDER", "The folder for that rest (default $TMPDIR, or /var/tmp)")


def reading(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments, ("encoding", "memory_mb", "scratch", "workers"))


def add_settings(group: Any, declared: Iterable[Setting], listed: Iterable[str] = ()) -> None:
    """A model's arguments with dashes. The ``listed`` ones take several values, between commas."""
    for setting in declared:
        default = setting.automatic if setting.default is None else setting.default
        options: dict[str, Any] = {
            "type": setting.kind,
            "help": setting.help + ("" if default == "" else f" (default {default})"),
            "metavar": setting.kind.__name__.upper(),
        }
        if setting.name in listed:
            options |= {"type": _list_of(setting.kind), "metavar": "A,B", "action": "extend"}
        elif setting.is_switch:
            options |= {"nargs": "?", "const": 1, "metavar": "0|1"}
        group.add_argument(flag(setting.name), **options)


def add_training_options(parser: argparse.ArgumentParser, listed: Iterable[str] = ()) -> None:
    add_settings(parser.add_argument_group("training"), TRAINING_OPTIONS.values(), listed)


def _list_of(kind: Any) -> Any:
    def values(text: str) -> list[Any]:
        return [kind(value) for value in text.split(",")]

    return values


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def add_tasks(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("--sets A,B", "Test sets by name; see `zipfvec datasets`", _list_of(str), action="extend")
    for kind in KINDS:
        add(f"--{kind} PATH", f"A file of {kind} questions, or a name", action="append")


def named_tasks(arguments: argparse.Namespace, names: Iterable[str] = ()) -> list[Task]:
    chosen = [Task.of(name) for name in (*names, *(arguments.sets or ()))]
    return chosen + [Task.of(p, kind) for kind in KINDS for p in getattr(arguments, kind) or ()]


def are_words(keys: Sequence[Key], tokenizer: object) -> bool:
    """Whether the commonest keys are those of a text, and not ids."""
    words = [key for key in keys[:100] if isinstance(key, str) and not re.search(r"\d", key)]
    return tokenizer is not str.split and 2 * len(words) > len(keys[:100])


def default_tasks(is_text: bool) -> list[Task]:
    if not is_text:
        raise ValueError(
            "this is not text, so English test sets cannot score it: name your own, as with "
            "--similarity PATH, or with compare's --next-item"
        )
    names = ", ".join(_ENGLISH_SETS)
    print(f"zipfvec: will fetch the English test sets {names}, unless it has them", file=sys.stderr)
    return [Task.of(name) for name in _ENGLISH_SETS]


def log_to_stderr() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("zipfvec").setLevel(logging.INFO)


def percent(value: float) -> str:
    return "-" if value != value else f"{100 * value:.1f}"


def span(interval: tuple[float, float]) -> str:
    return " to ".join(map(percent, interval))
