"""Items' tags, as tf-idf rows of length 1."""

import numpy as np

from zipfvec._types import Array, Floats
from zipfvec.recommending.histories import Sparse
from zipfvec.vectors.search import weighted_sums


class Tags:
    def __init__(self, table: Array) -> None:
        """``table`` has each item's list of tags, or None."""
        numbers: dict[str, int] = {}
        lists = [each or () for each in table.tolist()]
        columns = np.array(
            [numbers.setdefault(str(t), len(numbers)) for ts in lists for t in ts], int
        )
        lengths = list(map(len, lists))
        self.count, items = len(numbers), np.bincount(columns, minlength=len(numbers))
        self.of_items = own = Sparse.of(lengths, columns, np.log((1 + len(table)) / items)[columns])
        owners, order = own.owners, np.argsort(columns, kind="stable")
        own.values[:] /= np.sqrt(np.bincount(owners, own.values**2, len(table)))[owners]
        self.items = Sparse.of(items, owners[order], own.values[order])

    def profiles(self, histories: Sparse) -> Sparse:
        return histories.times(self.of_items).merged(max(self.count, 1))

    def guessed(self, table: Floats, is_new: Array) -> Floats:
        """For each new item: the mean row of the others that share its tags, or else of all."""
        items, new = self.items, np.flatnonzero(is_new)
        weights = (items.values * ~is_new[items.columns]).astype(np.float32)
        totals = np.bincount(items.owners, weights, self.count)
        means = weighted_sums(table, items.columns, weights, items.starts[1:])
        means /= (totals + (totals == 0)).astype(np.float32)[:, None]
        own = Sparse.picking(new).times(self.of_items)
        shares = own.values**2 * (totals > 0)[own.columns]
        whole = np.bincount(own.owners, shares, len(new))
        rows = weighted_sums(
            means, own.columns, shares / (whole + (whole == 0))[own.owners], own.starts[1:]
        )
        rows[whole == 0] = (~is_new).astype(np.float32) @ table / max(len(table) - len(new), 1)
        return rows
