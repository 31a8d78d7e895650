"""Public test sets and corpora by name. None is bundled.

Each is read from the folder that ``ZIPFVEC_DATA`` names, or else downloaded once, checked against
its SHA-256, and kept in the cache (``ZIPFVEC_CACHE``).
"""

from zipfvec.datasets.catalogue import CATALOGUE, Dataset, describe
from zipfvec.datasets.fetching import fetch
from zipfvec.datasets.standard_library import standard_library_prose
from zipfvec.datasets.wordnet import generate_synonyms

__all__ = [
    "CATALOGUE",
    "Dataset",
    "describe",
    "fetch",
    "generate_synonyms",
    "standard_library_prose",
]
