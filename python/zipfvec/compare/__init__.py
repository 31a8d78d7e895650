"""Grids of settings, trained over several seeds and compared."""

from zipfvec.compare.cells import Cell, Estimate, summary
from zipfvec.compare.grid import compare

__all__ = ["Cell", "Estimate", "compare", "summary"]
