"""Training on several machines."""

from zipfvec.training.mpi import MpiTeam

__all__ = ["MpiTeam"]
