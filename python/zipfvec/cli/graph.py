"""What the commands share about a graph and its edges."""

import argparse
from typing import Any

from zipfvec.cli import common
from zipfvec.cli.parser import adder
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.models.node2vec import OF_TRAINING, Node2Vec
from zipfvec.vectors.files import spell

COLUMNS = ("source", "target", "unweighted")
OPTIONS = ("directed", "bipartite", "p", "q", "walks", "length")
SETTINGS = (*OF_TRAINING, "workers", "memory_mb", "scratch")
"""The options of training that a graph takes."""
_DEFAULTS = "It has --vector-size 128 and --epochs 1 by default, and a --window that suits it."


def add_arguments(parser: argparse.ArgumentParser, trains: bool = False) -> None:
    add = adder(parser.add_argument_group("for a graph", _DEFAULTS if trains else None))
    add("--source NAME", "The column of the edges' first nodes: its name, or place from 0")
    add("--target NAME", "That of their second nodes (default: both are found)")
    add("--unweighted", "Ignore any weights", default=None)
    if trains:
        add("--directed", "Walk each edge from its source only", default=None)
        add(
            "--bipartite",
            "The two columns number their nodes apart",
            action=argparse.BooleanOptionalAction,
        )
        add("--p NUMBER", "Above 1, walks turn back less often (default 1)", float)
        add("--q NUMBER", "Above 1 walks stay near, and below it they go far (default 1)", float)
        add("--walks N", "From each node (default: by the graph, like --window)", int)
        add("--length N", "The nodes in a walk (default 40)", int)


def edges(arguments: argparse.Namespace, paths: list[str]) -> dict[str, Any]:
    """The arguments that name the edges."""
    of_texts = "column", "group_by", "order_by", "time_format", "after", "until"
    for name in [*common.given(arguments, of_texts), *["raw"] * arguments.raw]:
        raise ValueError(f"{common.flag(name)} does not go with a graph: see --source and --target")
    found = common.given(arguments, ("source", "target", "weight", "separator", "encoding"))
    if arguments.unweighted and found.setdefault("weight", False) is not False:
        raise ValueError("--weight does not go with --unweighted")
    return found | {"edges": paths or None}


class _ForVectorFiles(Node2Vec):
    """It refuses before training the names that word2vec's formats cannot hold."""

    def _trained(self, keys: list[Any], *others: Any, **named: Any) -> KeyedVectors:
        spell(keys)
        return super()._trained(keys, *others, **named)


def trained(arguments: argparse.Namespace, comm: Any) -> Node2Vec:
    settings = common.given(arguments, (*OPTIONS, *SETTINGS))
    settings |= {"progress": False} if arguments.quiet else {}
    kind = _ForVectorFiles if arguments.vectors else Node2Vec
    return kind(**edges(arguments, arguments.corpus), comm=comm, **settings)


def summary(model: Node2Vec) -> tuple[dict[str, Any], str]:
    weighted = len(model.weights["link_weights"]) > 0
    figures = {"nodes": len(model.wv), "edges": model.edge_count, "walks": model.walks}
    kind = f"{'' if model.directed else 'un'}directed edges{' with weights' * weighted}"
    text = f"{len(model.wv):,} nodes and {model.edge_count:,} {kind}; {model.walks} walks a node."
    return figures | {"directed": model.directed, "weighted": weighted}, text


def update(arguments: argparse.Namespace, model: Node2Vec) -> str:
    if not arguments.corpus:
        raise ValueError("name the edges to add")
    model.update(**edges(arguments, arguments.corpus))
    return "nodes"


def evaluate(arguments: argparse.Namespace, model: Node2Vec) -> None:
    result = model.evaluate(**edges(arguments, arguments.names))
    common.show(arguments, result.as_dict(), str(result))
