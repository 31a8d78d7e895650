from zipfvec import LineSentence, PathLineSentences, Text8Corpus, Word2Vec

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]
