"""Show the keys that changed most between two models, with their old and new neighbours."""

import argparse
from typing import Any

from zipfvec import plots
from zipfvec.changes import drift
from zipfvec.cli import common
from zipfvec.cli.outputs import check_outputs
from zipfvec.corpus.ids import respelt
from zipfvec.io.figures import table
from zipfvec.models.keyedvectors import load_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", help="Any vector or model file")
    parser.add_argument("new", help="Another, of the same dimension")
    parser.add_argument("-n", "--topn", type=int, default=20, help="How many keys (default 20)")
    parser.add_argument("--plot", metavar="IMAGE", help="Plot the first six among their neighbours")
    common.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.topn < 1:
        raise ValueError(f"--topn must be 1 or more, not {arguments.topn}")
    check_outputs([arguments.plot], [arguments.old, arguments.new])
    old, new = load_vectors(arguments.old), load_vectors(arguments.new)
    found, rows = list[dict[str, Any]](), []
    for key, score in drift(old, new)[: arguments.topn]:
        near = [list(dict(wv.most_similar([respelt(key, wv)], topn=5))) for wv in (old, new)]
        found.append({"key": key, "score": round(score, 2), "old": near[0], "new": near[1]})
        rows.append((key, round(score, 2), *(", ".join(map(str, keys)) for keys in near)))
    if arguments.plot:
        plots.save(plots.movements(old, new, [each["key"] for each in found[:6]]), arguments.plot)
    common.show(arguments, found, table(("key", "score", "old neighbours", "new neighbours"), rows))
