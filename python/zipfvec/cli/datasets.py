"""List the public data sets with their credit and terms, or fetch some and print their paths."""

import argparse
import sys
from dataclasses import asdict

from zipfvec import datasets
from zipfvec.cli import common
from zipfvec.io.figures import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="The data sets to fetch")
    common.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if not arguments.names:
        known = datasets.CATALOGUE.values()
        rows = [(d.name, d.kind, d.credit, d.terms) for d in known]
        text = table(("name", "kind", "credit", "terms"), rows)
        common.show(arguments, [asdict(dataset) for dataset in known], text)
        return
    paths = {}
    for dataset in list(map(datasets.describe, arguments.names)):
        print(f"{dataset.name}: {dataset.credit}; {dataset.terms}", file=sys.stderr)
        paths[dataset.name] = str(datasets.fetch(dataset.name))
    common.show(arguments, paths, "\n".join(paths.values()))
