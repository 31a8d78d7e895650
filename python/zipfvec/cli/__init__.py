"""The `zipfvec` command. Results go to standard output, and progress to standard error."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from itertools import chain

from zipfvec._core import __version__
from zipfvec.cli.common import USER_ERRORS, add_output, describe
from zipfvec.cli.outputs import check_outputs, require_format
from zipfvec.cli.parser import Parser
from zipfvec.io.figures import printable
from zipfvec.io.outputs import write_text
from zipfvec.io.paths import ending_of

_COMMANDS = """demo prepare train update zipf eval complete compare similar convert embed neighbours
    recommend classify drift datasets""".split()  # noqa: SIM905
"""Each is a module here, with ``add_arguments`` and ``run``."""


def _run_into_file(
    run: Callable[[argparse.Namespace], None], arguments: argparse.Namespace
) -> None:
    """For a command whose result is what it prints."""
    if arguments.printed_to is None:
        return run(arguments)
    offers_json = hasattr(arguments, "json")
    require_format(arguments.printed_to, [".json"] * offers_json)
    if ending_of(arguments.printed_to) == ".json":
        arguments.json = True
    values = [value for name, value in vars(arguments).items() if name != "printed_to"]
    named = chain.from_iterable(v if isinstance(v, list) else [v] for v in values)
    files = [name for name in named if isinstance(name, str) and os.path.isfile(name)]  # noqa: PTH113
    check_outputs([arguments.printed_to], files)
    with redirect_stdout(io.StringIO()) as printed:
        run(arguments)
    return write_text(arguments.printed_to, printed.getvalue())


def _replace_closed_streams() -> None:
    """Python gives None for those, and ``print(file=None)`` would write to standard output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115


def main(argv: Sequence[str] | None = None) -> int:
    _replace_closed_streams()
    parser = Parser(prog="zipfvec", description="A fast word2vec, with noise fitted to Zipf's law.")
    parser.add_argument("--version", action="version", version=f"zipfvec {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _COMMANDS:
        about = (module := import_module(f"{__name__}.{name}")).__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
        if not command.has_option("-o"):
            add_output(command, "Write the result here", dest="printed_to", default=None)
            command.set_defaults(run=partial(_run_into_file, module.run))
    arguments = parser.parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(
                f"zipfvec: warning: {printable(message)}", file=sys.stderr
            )
            arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has gone, as after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print("zipfvec: interrupted", file=sys.stderr)
        return 130
    except USER_ERRORS as error:
        print(f"zipfvec: {describe(error)}", file=sys.stderr)
        return 1
    return 0
