from zipfvec import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases"]
