from zipfvec import CallbackAny2Vec

__all__ = ["CallbackAny2Vec"]
