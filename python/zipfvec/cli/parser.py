"""An argument parser whose errors are one line, with the nearest match for a mistyped name."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from zipfvec._suggestions import suggestion


def adder(parser: Any) -> Callable[..., argparse.Action]:
    """Adds arguments as --help shows them: ``--limit N`` takes a value, and ``--quiet`` none."""

    def add(usage: str, text: str | None = None, kind: Any = None, **options: Any) -> Any:
        names = usage.split()
        if names[-1].isupper():
            options |= {"metavar": names.pop(), "type": kind}
        elif usage.startswith("-") and "choices" not in options:
            options = {"action": "store_true"} | options
        return parser.add_argument(*names, help=text, **options)

    return add


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            choices = ", ".join(action.choices) + suggestion(value, action.choices)
            raise argparse.ArgumentError(action, f"invalid choice {value!r}: choose from {choices}")

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        """Each command refuses its own unknown options, since only it knows the right ones."""
        found, unknown = super().parse_known_args(args, namespace)
        if unknown:
            options = [word.partition("=")[0] for word in unknown if word.startswith("-")]
            near = suggestion(options[0], self._option_string_actions) if options else ""
            self.error(f"unrecognized arguments: {' '.join(unknown)}{near}")
        return found, unknown

    def has_option(self, option: str) -> bool:
        return option in self._option_string_actions
