"""Hooks into training, where gensim has them."""

from zipfvec.callbacks import CallbackAny2Vec, EarlyStopping

__all__ = ["CallbackAny2Vec", "EarlyStopping"]
