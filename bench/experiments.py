"""The command line of a script that holds several named experiments."""

import argparse
from collections.abc import Callable

from records import folder
from tasks import text_file

Experiment = Callable[[argparse.Namespace], str]


def run_experiments(parser: argparse.ArgumentParser, work: str, *experiments: Experiment) -> None:
    by_name = {experiment.__name__: experiment for experiment in experiments}
    parser.add_argument("experiments", nargs="+", choices=by_name)
    parser.add_argument("--corpus", type=text_file, help="A file or wiki50, if it needs a text")
    arguments = parser.parse_args(namespace=argparse.Namespace(work=folder(work)))
    for name in arguments.experiments:
        print(f"## {name}\n\n{by_name[name](arguments)}\n", flush=True)
