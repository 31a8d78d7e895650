"""Vectors by key: their storage, search and files."""
