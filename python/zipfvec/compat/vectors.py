"""The methods of KeyedVectors that only gensim's programs need."""

from __future__ import annotations

from typing import Any

import numpy as np

from zipfvec._turns import reads_whole
from zipfvec.compat import evaluation
from zipfvec.vectors.queries import VectorQueries
from zipfvec.vectors.table import Table


class GensimVectors(VectorQueries):
    evaluate_word_analogies = evaluation.evaluate_word_analogies
    evaluate_word_pairs = evaluation.evaluate_word_pairs

    @classmethod
    def from_gensim(cls: type[Table], vectors: Any) -> Table:
        """Copy a gensim KeyedVectors."""
        table = cls._of(vectors.index_to_key, vectors.vectors.copy())
        table.expandos = {name: values.copy() for name, values in vectors.expandos.items()}
        return table

    @reads_whole
    def to_gensim(self) -> Any:
        """A copy as a gensim KeyedVectors."""
        from gensim.models import KeyedVectors

        table = KeyedVectors(self.vector_size)
        table.index_to_key, table.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        table.vectors, table.next_index = np.array(self.vectors, order="C"), len(self)
        table.expandos = {name: np.array(values) for name, values in self.expandos.items()}
        return table
