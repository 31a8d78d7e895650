"""Grids of settings, trained over several seeds and compared."""

from zipfvec.compare.cells import Cell, Estimate, summary
from zipfvec.compare.grid import NEXT_ITEM, compare

__all__ = ["NEXT_ITEM", "Cell", "Estimate", "compare", "summary"]
