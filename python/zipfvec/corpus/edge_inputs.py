"""A graph's edges, from a file or any container."""

import numbers
from array import array
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import arrow
from zipfvec._types import Array, Location
from zipfvec.corpus.amounts import numbers_in, weights_in
from zipfvec.corpus.edge_columns import Wanted, are_two_kinds, check_third, ends_in, has_ends
from zipfvec.corpus.edge_tables import TableEdges
from zipfvec.corpus.edges import SIDES, Edges
from zipfvec.io import frames
from zipfvec.io.bars import progress_bar
from zipfvec.io.batches import is_missing
from zipfvec.io.columns import Layout, table_files
from zipfvec.io.edge_syntax import EdgeSyntax
from zipfvec.io.paths import is_location, name_of


def _of_matrix(sides: list[list[Any]], entries: Edges, is_bipartite: bool) -> Edges:
    """``sides`` has the rows' nodes and the columns'. Unless they are the same, it is bipartite."""
    if sides[0] == sides[1] and not is_bipartite:
        return replace(entries, keys=sides[0])
    keys = [f"{side}{node}" for side, own in zip(SIDES, sides, strict=True) for node in own]
    return replace(entries, keys=keys, targets=entries.targets + len(sides[0]), is_bipartite=True)


def _numbered(shape: Iterable[int], first: int, spelling: type) -> list[list[Any]]:
    _core.require_memory(100.0 * sum(shape), f"{max(shape):,} nodes")
    return [list(map(spelling, range(first, first + size))) for size in shape]


def _entries(matrix: Any, wanted: Wanted) -> Edges:
    if isinstance(matrix, np.ndarray):
        ends = np.nonzero(matrix)
        values = matrix[ends]
    else:
        (entries := matrix.tocoo(copy=True)).sum_duplicates()
        ends, values = (entries.row, entries.col), entries.data
    values = values != 0 if wanted.any_weight is False else values
    weights = weights_in(values, lambda at: f"the entry ({ends[0][at]}, {ends[1][at]})")
    return Edges([], ends[0].astype(np.uint32), ends[1].astype(np.uint32), weights)


def _of_matrix_market(name: str, edges: Edges, syntax: EdgeSyntax, is_bipartite: bool) -> Edges:
    rows, columns, entries = syntax.sizes
    if entries != len(edges.sources):
        raise ValueError(f"{name} has {len(edges.sources):,} entries, but promises {entries:,}")
    places = np.array(
        [int(key) - 1 if key.isdecimal() and len(key) < 11 else -1 for key in edges.keys]
    )
    for own, size in (edges.sources, rows), (edges.targets, columns):
        for node in own[((places < 0) | (places >= size))[own]][:1]:
            raise ValueError(f"{name} has the node {edges.keys[node]!r:.40}, outside 1 to {size}")
    return _of_matrix(
        _numbered((rows, columns), 1, str), edges.renumbered([], places), is_bipartite
    )


def _of_files(paths: Any, found: TableEdges, layout: Layout, is_bipartite: bool) -> Edges:
    files = table_files(paths)
    syntaxes = [found.add_file(path, layout) for path in files]
    edges = replace(found.finish(), is_symmetric=all(each.is_symmetric for each in syntaxes))
    if len(files) == 1 and syntaxes[0].sizes:
        return _of_matrix_market(name_of(files[0]), edges, syntaxes[0], is_bipartite)
    edges = edges.sorted()
    return edges.with_sides() if any(each.is_bipartite for each in syntaxes) else edges


def _node(cell: Any, at: int) -> Any:
    cell = cell.as_py() if hasattr(cell, "as_py") else cell
    cell = cell.item() if getattr(cell, "ndim", None) == 0 else cell
    if is_missing(cell):
        raise ValueError(f"the edge at index {at} has a missing node")
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _are_weighted_pairs(keys: list[Any], pairs: Array) -> bool:
    return len(pairs) > 0 and all(
        type(keys[source]) is tuple and type(keys[target]) in (int, float)
        for source, target in pairs
    )


def _of_rows(rows: Iterable[Any], wanted: Wanted, nodes: Iterable[Any] = ()) -> Edges:
    """Of pairs. A third item is a weight, or networkx's attributes."""
    numbers_of = {_node(key, 0): at for at, key in enumerate(nodes)}
    ends, cells, has_attributes = array("I"), list[Any](), False
    weight = wanted.any_weight
    if type(wanted.weight) is int and wanted.weight != 2:
        raise ValueError(f"an edge's weight is its item 2, not {wanted.weight}: or give a frame")
    name, weighted = weight if isinstance(weight, str) else "weight", 0
    for at, row in enumerate(rows):
        if (
            isinstance(row, (str, bytes, Mapping, numbers.Number))
            or not 2 <= len(row := tuple(row)) <= 3
        ):
            raise TypeError(f"an edge is two nodes and perhaps a weight, not {row!r:.60}")
        for cell in row[:2]:
            key = cell if type(cell) is str or type(cell) is int else _node(cell, at)
            ends.append(numbers_of.setdefault(key, len(numbers_of)))
        has_attributes = len(row) == 3 and isinstance(row[2], Mapping)
        weighted += name in row[2] if has_attributes else len(row) == 3
        cells.append(row[2].get(name, 1) if has_attributes else row[2] if row[2:] else None)
    pairs, weights = np.asarray(ends, np.uint32).reshape(-1, 2), np.zeros(0)
    if isinstance(wanted.weight, str) and not weighted:
        raise ValueError(f"no edge has the attribute {name!r}")
    keys = list(numbers_of)
    if not nodes and weight is not False and _are_weighted_pairs(keys, pairs):
        raise TypeError("these look like pairs with their weights: give a dict of them, or triples")
    if weighted and weight is not False:
        weights = weights_in(
            cells, lambda at: f"the edge at index {at}, from {keys[pairs[at, 0]]!r:.40},"
        )
        if weight is None and not has_attributes and (weights.any() or not wanted.earlier):
            check_third("the edges", 2, weights, False)
    elif weighted and wanted.weight is None and 0 in cells:  # A model without weights loses edges.
        weights = (numbers_in(cells) != 0).astype(float)
    return Edges(keys, pairs[:, 0], pairs[:, 1], weights)


def _of_mapping(given: Mapping[Any, Any], wanted: Wanted) -> Edges:
    """From pairs to their weights or attributes. A multigraph's view has keys after the pairs."""
    if not all(isinstance(key, tuple) and len(key) > 1 for key in given):
        raise TypeError("a dict of edges has pairs of nodes for its keys")
    name = wanted.any_weight if isinstance(wanted.any_weight, str) else "weight"
    rows = ((*k[:2], own if isinstance(own, Mapping) else {name: own}) for k, own in given.items())
    return _of_rows(rows, wanted).sorted()


def _of_table(table: frames.Typed, found: TableEdges) -> Edges:
    found.add_table(table)
    return found.finish().sorted()


def _is_matrix(given: Array) -> bool:
    """Four rows could also be edges, with weights and times."""
    if given.dtype.kind not in "iuf" or not 4 <= len(given) == given.shape[1]:
        return given.dtype == bool
    return len(given) > 4 or not given.diagonal().any() or np.array_equal(given, given.T)


def _of_array(given: Array, found: TableEdges, is_bipartite: bool) -> Edges:
    if found.wanted.source is None and _is_matrix(given):
        entries = _entries(given, found.wanted)
        return _of_matrix(_numbered(given.shape, 0, int), entries, is_bipartite)
    column: Any = np.asarray if given.dtype == object else arrow.array
    pieces = lambda places: [[column(given[:, at]) for at in places]]  # noqa: E731
    return _of_table(frames.Typed("the array", list(range(given.shape[1])), pieces), found)


def _of_pandas(given: Any, found: TableEdges, is_bipartite: bool) -> Edges:
    """Its index may have nodes: of a matrix's rows, or of edges that were grouped."""
    given = given.to_frame("weight") if given.ndim == 1 else given
    wanted, columns, levels = found.wanted, list(given.columns), list(given.index.names)
    if wanted.source is None and len(given) == len(columns) and {*given.index} == {*columns}:
        values = given.loc[columns].to_numpy()
        if columns != list(range(len(columns))) or _is_matrix(values):
            nodes = [_node(key, 0) for key in columns]
            return _of_matrix([nodes, nodes], _entries(values, wanted), is_bipartite)
    is_needed = len(levels) > 1 or (
        levels[0] and (ends_in(levels + columns) or not has_ends(columns))
    )
    if {*wanted.names} & {*levels} or (
        is_needed and wanted.source is None and not ends_in(columns)
    ):
        are_apart = len({*levels, *columns}) == len(levels) + len(columns)
        given = (given if are_apart else given.rename_axis([None] * len(levels))).reset_index()
    return _of_table(frames.of_frame(given), found)


def locations_in(given: Any) -> list[Location]:
    """Empty if the edges are in a container."""
    items = given if isinstance(given, (list, tuple)) else [given]
    return list(items) if all(map(is_location, items)) else []


def _of_any(given: Any, found: TableEdges, layout: Layout, is_bipartite: bool) -> Edges:
    wanted = found.wanted
    if locations := locations_in(given):
        return _of_files(locations, found, layout, is_bipartite)
    if hasattr(type(given), "iloc") and (given.ndim == 2 or given.index.nlevels == 2):
        return _of_pandas(given, found, is_bipartite)
    if frames.is_table(given):
        return _of_table(frames.of_frame(given), found)
    if hasattr(given, "__array__") and np.ndim(given) == 2:
        return _of_array(np.asarray(given), found, is_bipartite)
    if wanted.source is not None or wanted.target is not None:
        raise TypeError("source and target name a table's columns, and these edges are no table")
    if hasattr(given, "tocoo"):
        return _of_matrix(_numbered(given.shape, 0, int), _entries(given, wanted), is_bipartite)
    if hasattr(given, "is_directed") and hasattr(given, "nodes"):
        edges, one_way = _of_rows(given.edges(data=True), wanted, given.nodes), given.is_directed()
        if is_bipartite and not all(str(key).startswith(SIDES) for key in edges.keys):
            raise ValueError("a networkx graph has no two columns to number apart: omit bipartite")
        return replace(edges, is_directed=one_way, is_symmetric=not one_way)
    if isinstance(given, Mapping):
        return _of_mapping(given, wanted)
    if not isinstance(given, Iterable):
        raise TypeError(
            f"expected a file, a table, pairs of nodes, networkx or SciPy, not {given!r:.60}"
        )
    return _of_rows(given, wanted).sorted()


def _require_one_kind(edges: Edges) -> None:
    if are_two_kinds(names := edges.columns[:2]):
        counts = (
            np.bincount(own, minlength=len(edges.keys)) for own in (edges.sources, edges.targets)
        )
        for node in np.flatnonzero(np.minimum(*counts))[:1]:
            raise ValueError(
                f"the columns {names!r:.80} both have {edges.keys[node]!r:.40}: if those are two "
                "nodes, give bipartite=True or --bipartite, and else False or --no-bipartite"
            )


def read_edges(
    given: Any,
    wanted: Wanted = Wanted(),
    layout: Layout = Layout(),
    is_bipartite: bool | None = None,
    progress: bool | None = False,
    known: Container[str] = (),
) -> Edges:
    if wanted.weight is True:
        raise TypeError("weight is a column's name or place, or False for none")
    with progress_bar(None, " edges", progress, desc="Reading", delay=1) as bar:
        edges = _of_any(given, TableEdges(wanted, bar, known), layout, bool(is_bipartite))
    edges = replace(edges, columns=edges.columns._replace(weight=wanted.weight))
    if is_bipartite is None:
        _require_one_kind(edges)
    return edges.with_sides() if is_bipartite and not edges.is_bipartite else edges
