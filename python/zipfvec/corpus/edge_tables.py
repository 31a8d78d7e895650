"""The edges of tables: files, folders, frames and arrays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from zipfvec._extras import arrow, compute
from zipfvec._types import Array, Location
from zipfvec._warnings import warn
from zipfvec.corpus import edge_columns
from zipfvec.corpus.amounts import numbers_in, weights_in
from zipfvec.corpus.edge_columns import Roles, Wanted
from zipfvec.corpus.ids import Ids, spelt
from zipfvec.io.batches import Batch, Column, cells_of
from zipfvec.io.columns import Delimited, Layout, Table, open_table
from zipfvec.io.edge_syntax import EdgeSyntax
from zipfvec.io.headers import Name, matches, stem_of, words_among
from zipfvec.io.paths import name_of

_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*|\d\d?:\d\d.*")


def _are_empty(texts: Column) -> Array:
    is_typed = arrow.types.is_primitive(texts.type)
    return np.asarray(
        texts.is_null() if is_typed else compute.equal(compute.binary_length(texts), 0)
    )


def _header_of(table: Delimited, syntax: EdgeSyntax, wanted: Wanted) -> list[Any]:
    """It overrules the table's own guess with what is known of edges."""
    first, *below = [cells for _, cells in table.top.rows[:30]]
    stems = [{stem_of(row[at]) for row in (first, *below) if row[at:]} for at in range(2)]
    is_like_ids = bool(below) and all(len(own) == 1 and None not in own for own in stems)
    words = words_among(wanted.names)
    is_named = edge_columns.ends_in(first) or (words and all(matches(w, first) for w in words))
    if is_named or syntax.is_declared or is_like_ids:
        table.header = first if is_named and not syntax.is_declared else None
    if table.header:
        return table.aligned_header
    widths = {len(row) for row in (first, *below)}
    if len(widths) > 1 and max(widths) > 3 and not syntax.is_declared:
        raise ValueError(
            f"the rows of {table.name} differ in length: give each edge a row of its own, and "
            "put a tab or a comma between names that have spaces"
        )
    return list(range(max(widths)))


@dataclass
class TableEdges:
    """Gathers the edges of one table after another."""

    wanted: Wanted
    bar: Any
    ids: Ids = field(default_factory=Ids)
    sizes: list[int] = field(default_factory=list)
    """Of each batch. `ids` has its sources, and then its targets."""
    weights: list[Array | None] = field(default_factory=list)
    doubt: str | None = None
    """The place of a first edge that may be a header."""

    def add_file(self, path: Location, layout: Layout) -> EdgeSyntax:
        wanted, words = self.wanted, words_among(self.wanted.names)

        def is_header(cells: list[str]) -> bool:
            return bool(
                edge_columns.ends_in(cells) or (words and all(matches(w, cells) for w in words))
            )

        attribute = (
            wanted.weight if isinstance(wanted.weight, str) and wanted.weight in words else "weight"
        )
        syntax = EdgeSyntax(name_of(path), attribute, is_header)
        with open_table(path, words or (0, 1), layout, sieve=syntax.open) as table:
            if not isinstance(table, Delimited):
                self.add_table(table)
            elif table.top.rows:
                header = _header_of(table, syntax, wanted)
                roles = Roles(
                    [0, 1, *[2] * bool(syntax.has_weights and wanted.weight is not False)]
                )
                if (
                    not syntax.is_declared
                    or wanted.source is not None
                    or str(wanted.weight).isdecimal()
                ):
                    roles = edge_columns.roles_in(table.name, header, wanted)
                if not (table.header or self.sizes) and table.dialect.separator != " ":
                    self.doubt = f"{table.name}, line {table.first}"
                is_sure = table.header and (
                    edge_columns.ends_in(header)
                    or words
                    or (header[0] != header[1] != "" and header[0][:-1] == header[1][:-1])
                )
                self._add(
                    table, header, roles, [header[at] for at in roles.places] if is_sure else None
                )
        return syntax

    def add_table(self, table: Table) -> None:
        if header := table.header:
            roles = edge_columns.roles_in(table.name, header, self.wanted)
            self._add(table, header, roles, [header[at] for at in roles.places])

    def _add(
        self, table: Table, header: Sequence[Any], roles: Roles, names: list[Name] | None
    ) -> None:
        batches = (batch for batch in table.batches(names or roles.places) if len(batch.columns[0]))
        if (first := next(batches, None)) is None:
            return
        has_weights = len(roles.places) > 2
        if has_weights:
            numbers, name = numbers_in(first.columns[2]), header[roles.places[2]]
            has_weights = edge_columns.are_weights(table.name, name, roles, numbers, first.is_text)
            if np.isnan(numbers).all() and roles.third != "weights" and self.wanted.source is None:
                self._require_last(first, table.name, header)
        for batch in chain([first], batches):
            self._add_batch(batch, has_weights)

    def _require_last(self, batch: Batch, table: str, header: Sequence[Any]) -> None:
        """A third column of words may have the targets, with a relation before them."""
        cell = str(next(cells_of(batch.columns[2])) or "")
        if cell and not _DATE.fullmatch(cell) and not edge_columns.ends_in(header):
            raise ValueError(
                f"{table} has three columns of names, such as {cell!r:.40}: say which are the "
                "nodes', as with source=0, target=1 or --source 0 --target 1"
            )

    def _add_batch(self, batch: Batch, has_weights: bool) -> None:
        ends = list(map(spelt, batch.columns[:2]))
        gaps = [_are_empty(texts) for texts, _ in ends]
        for row in np.flatnonzero(gaps[0] != gaps[1]).tolist():
            raise ValueError(f"{batch.place(row)} has one node, but an edge has two")
        if gaps[0].any():
            rest = batch.take(np.flatnonzero(~gaps[0]))
            return self._add_batch(rest, has_weights) if len(rest.columns[0]) else None
        self.weights.append(weights_in(batch.columns[2], batch.place) if has_weights else None)
        for texts, are_numbers in ends:
            self.ids.add(texts, are_numbers)
        self.sizes.append(len(gaps[0]))
        self.bar.update(len(gaps[0]))
        return None

    def finish(self) -> tuple[list[Any], Array, Array, Array]:
        """The keys, the edges' two ends as their numbers, and the weights or none."""
        if not self.sizes:
            return [], np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0)
        numbers, keys = self.ids.finish(), self.ids.keys()
        parts = np.split(numbers, np.repeat(self.sizes, 2).cumsum()[:-1])
        sources, targets = np.concatenate(parts[::2]), np.concatenate(parts[1::2])
        first = keys[sources[0]], keys[targets[0]]
        is_in_doubt = (
            self.doubt and len(sources) > 20 and not any(str(key)[-1].isdigit() for key in first)
        )
        if is_in_doubt and np.count_nonzero(np.isin(numbers, [sources[0], targets[0]])) == 2:
            warn(
                f"{self.doubt} is taken for an edge: if it is a header, give "
                f"source={first[0]!r:.40} and target={first[1]!r:.40}"
            )
        pairs = zip(self.weights, self.sizes, strict=True)
        weights: Iterator[Array] = (np.ones(size) if own is None else own for own, size in pairs)
        has_weights = any(own is not None for own in self.weights)
        return keys, sources, targets, np.concatenate(list(weights)) if has_weights else np.zeros(0)
