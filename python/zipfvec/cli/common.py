"""What the commands share."""

from __future__ import annotations

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from zipfvec._suggestions import suggestion
from zipfvec._types import Key
from zipfvec.evaluation.suite import KINDS, Task
from zipfvec.io.figures import printable, to_json
from zipfvec.io.outputs import require_writable
from zipfvec.io.paths import expand, local_path
from zipfvec.training import settings
from zipfvec.training.settings import Setting

USER_ERRORS = (ImportError, LookupError, MemoryError, OSError, RuntimeError, TypeError, ValueError)

TRAINING_OPTIONS = {
    **settings.WORD2VEC,
    "ns_exponent": Setting("ns_exponent", float, None, "The same as --noise power:EXPONENT"),
    "preset": Setting("preset", str, None, "best: tuned settings, for the options not given"),
}


def describe(error: BaseException) -> str:
    """An error as one line."""
    if isinstance(error, OSError) and error.strerror:
        return printable(
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        )
    return printable(
        error.args[0] if isinstance(error, KeyError) else str(error) or type(error).__name__
    )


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


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON")


def show(arguments: argparse.Namespace, figures: Any, text: str) -> None:
    print(to_json(figures) if arguments.json else text)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="The text's encoding, if it is not UTF-8")


def add_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        nargs="+",
        help="Files or folders of text, plain or compressed; - for standard input",
    )
    add_encoding(parser)
    parser.add_argument(
        "--memory-mb",
        type=int,
        help="Memory for the corpus; the rest goes to disk (default: a quarter of the machine's)",
    )
    parser.add_argument("--scratch", help="The folder for that rest (default $TMPDIR, or /var/tmp)")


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
    parser.add_argument(
        "--sets",
        type=_list_of(str),
        action="extend",
        metavar="A,B",
        help="Test sets by name; see `zipfvec datasets`",
    )
    for kind in KINDS:
        parser.add_argument(
            f"--{kind}",
            action="append",
            metavar="PATH",
            help=f"A file of {kind} questions, or a name",
        )


def tasks(arguments: argparse.Namespace, names: Iterable[str] = ()) -> list[Task]:
    chosen = [Task.of(name) for name in (*names, *(arguments.sets or ()))]
    chosen += [Task.of(path, kind) for kind in KINDS for path in getattr(arguments, kind) or ()]
    return chosen or [Task.of(name) for name in ("google", "ws353", "men", "rw", "simlex999")]


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str] = ()) -> None:
    """Before any work, refuse an output that cannot be written or that would destroy a file."""
    taken = set(map(_place, expand(list(inputs))))
    for output in filter(None, outputs):
        require_writable(output)
        place = _place(output)
        if place in taken and not (isinstance(place, Path) and place.is_char_device()):
            raise ValueError(
                f"{output} is named twice, so writing it would destroy an input or another output"
            )
        taken.add(place)


def _place(location: str) -> Path | str:
    path = local_path(location)
    return location if path is None else path.resolve()


def log_to_stderr() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("zipfvec").setLevel(logging.INFO)


def percent(value: float) -> str:
    return "-" if value != value else f"{100 * value:.1f}"


def span(interval: tuple[float, float]) -> str:
    return " to ".join(map(percent, interval))
