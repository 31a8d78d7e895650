"""Paths, reading, atomic outputs, the model file, fingerprints and tables of figures."""
