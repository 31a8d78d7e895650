"""From text, sentences and tables to ids."""

from zipfvec.corpus.encoded import Corpus
from zipfvec.corpus.inputs import Input, Reading, add_file

__all__ = ["Corpus", "Input", "Reading", "add_file"]
