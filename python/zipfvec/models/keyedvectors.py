from zipfvec import KeyedVectors

__all__ = ["KeyedVectors"]
