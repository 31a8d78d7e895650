"""Similarity, synonym selection and analogies. Results carry coverage and a 95% interval."""

from zipfvec.evaluation.analogies import AnalogyResult, analogy
from zipfvec.evaluation.labelling import ClassificationResult, classification
from zipfvec.evaluation.link_ranking import LinksResult
from zipfvec.evaluation.recommendations import NextItemResult, next_item
from zipfvec.evaluation.scores import Accuracy
from zipfvec.evaluation.sentence_pairs import sentence_similarity
from zipfvec.evaluation.synonym_selection import synonyms
from zipfvec.evaluation.word_similarity import SimilarityResult, similarity

__all__ = [
    "Accuracy",
    "AnalogyResult",
    "ClassificationResult",
    "LinksResult",
    "NextItemResult",
    "SimilarityResult",
    "analogy",
    "classification",
    "next_item",
    "sentence_similarity",
    "similarity",
    "synonyms",
]
