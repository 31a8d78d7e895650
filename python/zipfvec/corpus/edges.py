"""A graph's nodes and edges, from a file or any container."""

from __future__ import annotations

import numbers
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import arrow
from zipfvec._types import Array
from zipfvec.corpus.amounts import numbers_in, weights_in
from zipfvec.corpus.edge_columns import Roles, Wanted, are_weights
from zipfvec.corpus.edge_tables import TableEdges
from zipfvec.io import frames
from zipfvec.io.bars import progress_bar
from zipfvec.io.batches import is_missing
from zipfvec.io.columns import Layout, table_files
from zipfvec.io.edge_syntax import EdgeSyntax
from zipfvec.io.paths import is_location, name_of

SIDES = ("left:", "right:")
"""What the nodes of a bipartite graph's two columns begin with."""
_LIGHTEST, _HEAVIEST = 1e-37, 1e37


@dataclass(frozen=True)
class Edges:
    """As they were listed. A node is its key's number."""

    keys: list[Any]
    sources: Array
    targets: Array
    weights: Array
    """Empty if there are none."""
    is_directed: bool = False
    """Whether their container says so."""
    is_symmetric: bool = False
    """Whether it says that each stands for both ways."""
    is_bipartite: bool = False

    def renumbered(self, keys: list[Any], new_numbers: Array) -> Edges:
        ends = (new_numbers.astype(np.uint32)[own] for own in (self.sources, self.targets))
        return replace(self, keys=keys, sources=next(ends), targets=next(ends))

    def sorted(self) -> Edges:
        """So that the order of the edges changes nothing. Whole numbers go by their values."""
        keys = self.keys
        if not {*map(type, keys)} <= {str, int}:
            return self
        texts = list(map(str, keys))
        order = sorted(range(len(keys)), key=texts.__getitem__)
        if all(text.isdecimal() for text in texts):
            order.sort(key=list(map(len, texts)).__getitem__)
        return self.renumbered([keys[n] for n in order], np.argsort(np.array(order, int)))

    def with_sides(self) -> Edges:
        """The two columns' nodes are different ones, whatever their ids."""
        keys, ends = list[Any](), []
        for side, own in zip(SIDES, (self.sources, self.targets), strict=True):
            used = np.flatnonzero(np.bincount(own, minlength=len(self.keys)))
            ends.append((len(keys) + used.searchsorted(own)).astype(np.uint32))
            keys += [side + str(self.keys[n]).removeprefix(side) for n in used.tolist()]
        return replace(self, keys=keys, sources=ends[0], targets=ends[1], is_bipartite=True)

    def graph(self, is_directed: bool, threads: int) -> _core.Graph:
        """Edges of weight 0 are still in it, as changes for ``merged``."""
        given = self.weights
        weights = np.where(given > 0, given.clip(_LIGHTEST, _HEAVIEST), 0).astype(np.float32)
        one_way = is_directed and not self.is_symmetric
        return _core.Graph.of_edges(
            len(self.keys), self.sources, self.targets, weights, one_way, threads
        )


def without_zeros(graph: _core.Graph) -> _core.Graph:
    none = np.zeros(0)
    return _core.Graph.of_edges(0, none, none, none, True, 1).merged(graph)


def new_graph(edges: Edges, is_directed: bool, threads: int) -> _core.Graph:
    edges = replace(edges, weights=np.zeros(0)) if (edges.weights == 1).all() else edges
    graph = edges.graph(is_directed, threads)
    graph = graph if edges.weights.all() else without_zeros(graph)
    if not len(graph.targets):
        raise ValueError("the graph has no edges")
    return graph


def _of_matrix(shape: tuple[int, int], entries: Edges, first: int, spelling: type) -> Edges:
    """Its nodes are numbered from ``first``. Those of one that is not square have sides."""
    _core.require_memory(100.0 * sum(shape), f"{max(shape):,} nodes")
    rows, columns = (range(first, first + size) for size in shape)
    if rows == columns:
        return replace(entries, keys=list(map(spelling, rows)))
    keys = [f"{side}{n}" for side, own in zip(SIDES, (rows, columns), strict=True) for n in own]
    return replace(entries, keys=keys, targets=entries.targets + shape[0], is_bipartite=True)


def _of_scipy(matrix: Any, wanted: Wanted) -> Edges:
    if isinstance(matrix, np.ndarray):
        ends = np.nonzero(matrix := np.asarray(matrix))
        values = matrix[ends]
    else:
        (entries := matrix.tocoo(copy=True)).sum_duplicates()
        ends, values = (entries.row, entries.col), entries.data
    values = values != 0 if wanted.weight is False else values
    weights = weights_in(values, lambda at: f"the entry ({ends[0][at]}, {ends[1][at]})")
    sources, targets = (own.astype(np.uint32) for own in ends)
    return _of_matrix(matrix.shape, Edges([], sources, targets, weights), 0, int)


def _of_matrix_market(name: str, edges: Edges, syntax: EdgeSyntax) -> Edges:
    rows, columns, entries = syntax.sizes
    if entries != len(edges.sources):
        raise ValueError(f"{name} has {len(edges.sources):,} entries, but promises {entries:,}")
    places = np.array(
        [int(key) - 1 if key.isdecimal() and len(key) < 11 else -1 for key in edges.keys]
    )
    for own, size in (edges.sources, rows), (edges.targets, columns):
        for node in own[((places < 0) | (places >= size))[own]][:1]:
            raise ValueError(f"{name} has the node {edges.keys[node]!r:.40}, outside 1 to {size}")
    return _of_matrix((rows, columns), edges.renumbered([], places), 1, str)


def _of_files(paths: Any, wanted: Wanted, layout: Layout, bar: Any) -> Edges:
    found, files = TableEdges(wanted, bar), table_files(paths)
    syntaxes = [found.add_file(path, layout) for path in files]
    edges = Edges(*found.finish(), is_symmetric=all(each.is_symmetric for each in syntaxes))
    if len(files) == 1 and syntaxes[0].sizes:
        return _of_matrix_market(name_of(files[0]), edges, syntaxes[0])
    edges = edges.sorted()
    return edges.with_sides() if any(each.is_bipartite for each in syntaxes) else edges


def _node(cell: Any, at: int) -> Any:
    cell = cell.as_py() if hasattr(cell, "as_py") else cell
    cell = cell.item() if getattr(cell, "ndim", None) == 0 else cell
    if is_missing(cell):
        raise ValueError(f"the edge at index {at} has a missing node")
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _of_rows(rows: Iterable[Any], wanted: Wanted, nodes: Iterable[Any] = ()) -> Edges:
    """Of pairs. A third item is a weight, or networkx's attributes."""
    numbers_of = {_node(key, 0): at for at, key in enumerate(nodes)}
    ends, cells, has_attributes = array("I"), list[Any](), False
    name, weighted = wanted.weight if isinstance(wanted.weight, str) else "weight", 0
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
    if weighted and wanted.weight is not False:
        if wanted.weight is None and not has_attributes:
            are_weights("the edges", 2, Roles([], "unnamed"), numbers_in(cells), False)
        keys = list(numbers_of)
        weights = weights_in(
            cells, lambda at: f"the edge at index {at}, from {keys[pairs[at, 0]]!r:.40},"
        )
    return Edges(list(numbers_of), pairs[:, 0], pairs[:, 1], weights)


def _of_array(given: Array, wanted: Wanted, bar: Any) -> Edges:
    rows, columns = given.shape
    if rows == columns > 3:
        return _of_scipy(given, wanted)
    given = given.T if rows == 2 and columns > 3 else given  # As PyTorch Geometric has them.
    if given.dtype.kind not in "iuf":
        return _of_rows(given.tolist(), wanted).sorted()
    table = frames.Typed(
        "the array",
        list(range(given.shape[1])),
        lambda places: [[arrow.array(given[:, at]) for at in places]],
    )
    return _of_table(table, wanted, bar)


def _of_table(table: frames.Typed, wanted: Wanted, bar: Any) -> Edges:
    (found := TableEdges(wanted, bar)).add_table(table)
    return Edges(*found.finish()).sorted()


def _of_any(given: Any, wanted: Wanted, layout: Layout, bar: Any) -> Edges:
    is_list = isinstance(given, (list, tuple)) and len(given) > 0
    if is_location(given) or (is_list and all(map(is_location, given))):
        return _of_files(given, wanted, layout, bar)
    if frames.is_table(given):
        return _of_table(frames.of_frame(given), wanted, bar)
    if hasattr(given, "__array__") and np.ndim(given) == 2:
        return _of_array(np.asarray(given), wanted, bar)
    if wanted.source is not None or wanted.target is not None:
        raise TypeError("source and target name a table's columns, and these edges are no table")
    if hasattr(given, "tocoo"):
        return _of_scipy(given, wanted)
    if hasattr(given, "is_directed") and hasattr(given, "nodes"):
        edges, one_way = _of_rows(given.edges(data=True), wanted, given.nodes), given.is_directed()
        return replace(edges, is_directed=one_way, is_symmetric=not one_way)
    if type(given) is dict or not isinstance(given, Iterable):
        raise TypeError(
            f"expected a file, a table, pairs of nodes, networkx or SciPy, not {given!r:.60}"
        )
    return _of_rows(given, wanted).sorted()


def read_edges(
    given: Any,
    wanted: Wanted = Wanted(),
    layout: Layout = Layout(),
    is_bipartite: bool = False,
    progress: bool | None = False,
) -> Edges:
    if wanted.weight is True:
        raise TypeError("weight is a column's name or place, or False for none")
    with progress_bar(None, " edges", progress, desc="Reading", delay=1) as bar:
        edges = _of_any(given, wanted, layout, bar)
    return edges.with_sides() if is_bipartite and not edges.is_bipartite else edges
