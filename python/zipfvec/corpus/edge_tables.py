"""The edges of tables: files, folders, frames and arrays."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from zipfvec._extras import arrow, compute
from zipfvec._types import Array, Location
from zipfvec._warnings import warn
from zipfvec.corpus import edge_columns
from zipfvec.corpus.amounts import numbers_in, weights_in
from zipfvec.corpus.edge_columns import Roles, Wanted
from zipfvec.corpus.edge_headers import names_roles, settle_header
from zipfvec.corpus.edges import OTHER_NODE_TYPES, Edges
from zipfvec.corpus.ids import Ids, spelt, text_of
from zipfvec.io.batches import Batch, Column, cells_of
from zipfvec.io.columns import Delimited, Layout, Table, open_table
from zipfvec.io.edge_syntax import EdgeSyntax
from zipfvec.io.headers import matches, words_among
from zipfvec.io.paths import ending_of, name_of

_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*|\d\d?:\d\d.*")
_SAVED_BY_NUMPY = re.compile(r"-?\d\.\d{18}e\+\d\d")
_OF_NETWORKX = (".graphml", ".gml", ".gexf", ".dot", ".adjlist")


def _are_empty(texts: Column) -> Array:
    is_typed = arrow.types.is_primitive(texts.type)
    return np.asarray(
        texts.is_null() if is_typed else compute.equal(compute.binary_length(texts), 0)
    )


@dataclass
class TableEdges:
    """Gathers the edges of one table after another."""

    wanted: Wanted
    bar: Any
    known: Container[str] = ()
    """A model's nodes."""
    ids: Ids = field(default_factory=Ids)
    originals: dict[str, Any] = field(default_factory=dict)
    """By their texts, the nodes that are neither strings nor integers."""
    sizes: list[int] = field(default_factory=list)
    """Of each batch. `ids` has its sources, and then its targets."""
    weights: list[Array | None] = field(default_factory=list)
    two_way: list[Array] = field(default_factory=list)
    doubts: dict[int, str] = field(default_factory=dict)
    """The numbers and places of first edges that may be headers."""
    columns: Wanted = field(default_factory=Wanted)
    has_gaps: bool = False

    def add_file(self, path: Location, layout: Layout) -> EdgeSyntax:
        wanted, name = self.wanted, name_of(path)
        if ending_of(path) in _OF_NETWORKX:
            raise ValueError(f"{name} is no list of edges: read it with networkx, and pass that")
        words, weight = words_among(wanted.names), wanted.any_weight
        attribute = weight if isinstance(weight, str) and not weight.isdecimal() else None
        syntax = EdgeSyntax(name, attribute, partial(names_roles, wanted=wanted))
        with open_table(path, words or (0, 1), layout, sieve=syntax) as table:
            if not isinstance(table, Delimited):
                self.add_table(table)
            elif table.top.rows:
                header = settle_header(table, wanted, self.known, syntax.is_declared)
                if not table.header:
                    self.doubts[sum(self.sizes)] = f"{name}, line {table.first}"
                if syntax.is_declared and not str(wanted.weight).isdecimal():
                    wanted = wanted._replace(
                        weight=2 if syntax.has_weights and weight is not False else False
                    )
                is_sure = names_roles(table.header or [], wanted)
                self._add(table, header, wanted, is_sure)
        return syntax

    def add_table(self, table: Table) -> None:
        if header := table.header:
            self._add(table, header, self.wanted, True)

    def _add(self, table: Table, header: Sequence[Any], wanted: Wanted, by_name: bool) -> None:
        roles = edge_columns.roles_in(table.name, header, wanted := wanted.for_header(header))
        ends = [header[at] for at in roles.ends]
        is_found = wanted.source is None and len(words_among(ends)) == 2
        self.columns = Wanted(*ends) if is_found else wanted
        of_gephi = [at for at in matches("Type", header)[:1] if at not in roles.ends]
        places = [*roles.ends, *roles.weights, *of_gephi]
        by_name = by_name or len(words_among(header)) < len(header)  # A place would match "1".
        found = table.batches([header[at] for at in places] if by_name else places)
        batches = (batch for batch in found if len(batch.columns[0]))
        if (first := next(batches, None)) is None:
            return
        has_weights = self._has_weights(table.name, header, roles, first, wanted)
        for batch in chain([first], batches):
            self._add_batch(batch, has_weights, bool(of_gephi))

    def _has_weights(
        self, table: str, header: Sequence[Any], roles: Roles, first: Batch, wanted: Wanted
    ) -> bool:
        if roles.reason == "name":
            return bool(roles.weights)
        for place, column in zip(roles.weights, first.columns[2:], strict=False):
            numbers, name = numbers_in(column), header[place]
            if not len(known := numbers[np.isfinite(numbers)]):
                if wanted.source is None:
                    self._require_no_nodes(column, table, header)
            elif roles.reason == "place":
                edge_columns.check_third(table, name, known, first.is_text)
                return True
            else:
                option = f"weight={name!r} or --weight {name}"
                warn(
                    f"column {name!r} of {table} is not used: if it has the weights, give {option}"
                )
                break
        return False

    def _require_no_nodes(self, column: Column, table: str, header: Sequence[Any]) -> None:
        """A third column of words may have the targets, with a relation before them."""
        cell = next(filter(None, map(text_of, cells_of(column))), "")
        if cell and not _DATE.fullmatch(cell) and not edge_columns.ends_in(header):
            raise ValueError(
                f"{table} has three columns of names, such as {cell!r:.40}: say which are the "
                "nodes', as with source=0, target=1 or --source 0 --target 1; and between names "
                "that have spaces, put a tab or a comma"
            )

    def _add_batch(self, batch: Batch, has_weights: bool, has_types: bool) -> None:
        ends = list(map(spelt, batch.columns[:2]))
        gaps = [_are_empty(texts) for texts, _ in ends]
        for row in np.flatnonzero(gaps[0] != gaps[1]).tolist():
            raise ValueError(f"{batch.place(row)} has one node, but an edge has two")
        if gaps[0].any():
            rest, self.has_gaps = batch.take(np.flatnonzero(~gaps[0])), not batch.is_text
            return self._add_batch(rest, has_weights, has_types) if len(rest.columns[0]) else None
        self.weights.append(weights_in(batch.columns[2], batch.place) if has_weights else None)
        for column, (texts, are_numbers) in zip(batch.columns, ends, strict=False):
            self.ids.add(texts, are_numbers)
            if isinstance(are_numbers, np.ndarray):
                odd = (cell for cell in cells_of(column) if type(cell) in OTHER_NODE_TYPES)
                self.originals.update((text_of(cell), cell) for cell in odd)
        if has_types:
            kinds = [text_of(cell).lower() for cell in cells_of(batch.columns[-1])]
            self.two_way.append(sum(self.sizes) + np.flatnonzero(np.array(kinds) == "undirected"))
        self.sizes.append(len(gaps[0]))
        self.bar.update(len(gaps[0]))
        return None

    def _keys(self) -> list[Any]:
        keys: list[Any] = self.ids.keys()
        if all(_SAVED_BY_NUMPY.fullmatch(str(key)) and float(key).is_integer() for key in keys):
            return [str(int(float(key))) for key in keys]
        return [self.originals.get(key, key) for key in keys] if self.originals else keys

    def _warn_of_headers(self, keys: list[Any], sources: Array, targets: Array) -> None:
        """Of a first edge whose nodes are words that no other edge has."""
        firsts = [at for at in self.doubts if at < len(sources) > 20]
        for at in firsts:
            ends = [sources[at], targets[at]]
            if any(str(keys[node])[-1].isdigit() for node in ends):
                continue
            others = np.flatnonzero(np.isin(sources, ends) | np.isin(targets, ends))
            if np.isin(others, firsts).all():
                return warn(
                    f"{self.doubts[at]} is taken for an edge: if it is a header, give "
                    f"source={keys[ends[0]]!r:.40} and target={keys[ends[1]]!r:.40}"
                )
        return None

    def finish(self) -> Edges:
        if not self.sizes:
            return Edges([], np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0))
        parts = np.split(self.ids.finish(), np.repeat(self.sizes, 2).cumsum()[:-1])
        found = self._keys(), np.concatenate(parts[::2]), np.concatenate(parts[1::2])
        self._warn_of_headers(*found)
        pairs = zip(self.weights, self.sizes, strict=True)
        has_weights = any(own is not None for own in self.weights)
        weights = [np.ones(size) if own is None else own for own, size in pairs if has_weights]
        return Edges(
            *found,
            np.concatenate([[], *weights]),
            two_way=np.concatenate([np.zeros(0, int), *self.two_way]),
            columns=self.columns,
            has_gaps=self.has_gaps,
        )
