"""The loop over epochs, with its callbacks, checkpoints, progress and MPI."""
