"""Paths, atomic outputs, the model file and tables of figures."""
