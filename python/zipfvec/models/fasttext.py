"""FastText: word2vec with sub-words, with gensim's interface and fastText's files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

from zipfvec import noise
from zipfvec._types import Location, PathLike, Paths, Sentences
from zipfvec.compat import facebook, files
from zipfvec.corpus import Corpus
from zipfvec.corpus.vocabulary import TrimRule
from zipfvec.models.attributes import ModelVectors
from zipfvec.models.keyedvectors import FastTextKeyedVectors
from zipfvec.models.preset import unless_preset
from zipfvec.models.word2vec import MAX_WORDS_IN_BATCH, Word2Vec
from zipfvec.training import settings
from zipfvec.vectors.ngrams import Ngrams

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


class FastText(Word2Vec):
    """Word vectors with sub-words, so that any string has a vector.

    A word is the mean of its own row and the rows of its character n-grams. Given a corpus, the
    constructor trains on it.

    Parameters
    ----------
    sentences
        Lists of tokens, or a `Corpus`. A token is a string or an integer.
    corpus_file
        Files or folders of tokenised text, with a sentence on each line. Give this or the
        sentences.
    sg
        1 for skip-gram, 0 for CBOW.
    hs
        1 trains hierarchical softmax.
    vector_size
        Numbers in a vector.
    alpha
        First learning rate. By default, 0.05 for CBOW, 0.025 for skip-gram.
    window
        Farthest context word.
    min_count
        Drop words seen fewer times.
    word_ngrams
        Only 1 is accepted.
    sample
        Sub-sampling rate of the corpus; 0 keeps every word.
    seed
        Seed of the random numbers. None draws one.
    workers
        Threads. By default, the usable cores.
    min_alpha
        Last learning rate.
    negative
        Noise words for negative sampling; 0 turns it off.
    ns_exponent
        The same as ``noise="power:EXPONENT"``.
    cbow_mean
        1 averages CBOW's context, 0 sums it.
    epochs
        Passes over the corpus.
    null_word
        Only gensim's default is accepted.
    min_n
        Characters in the shortest sub-word.
    max_n
        Characters in the longest sub-word; 0 for no sub-words.
    sorted_vocab
        Only gensim's default is accepted.
    bucket
        Buckets that sub-words are hashed into.
    trim_rule
        ``rule(word, count, min_count)`` returns ``RULE_KEEP``, ``RULE_DISCARD`` or
        ``RULE_DEFAULT``.
    callbacks
        Objects with the methods of `CallbackAny2Vec`.
    max_final_vocab
        Keep at most this many words. By default, all.
    shrink_windows
        1 draws each window's reach at random.
    word_weight
        A word's own row counts as this many of its sub-words.
    preset
        ``"best"`` chooses settings that suit the corpus, for the arguments that are not given.
    noise
        The noise distribution: a spec such as ``"sub-l2"`` or ``"power:0.75"``, or a function from
        counts to weights.
    nce
        Noise words for NCE, in place of negative sampling.
    position_weights
        1 learns a vector of weights for each place in CBOW's window.
    left_only
        1 takes only earlier words for the context.
    recency
        In CBOW, each word weighs this much of the next nearer one.
    weight_decay
        A row shrinks by this, times the rate, when it is an input or a target.
    add_context
        Add this multiple of the output vectors to the word vectors.
    init_range
        Initial weights are within this, divided by the vector size.
    node_range
        As ``init_range``, for the nodes of hierarchical softmax.
    precision
        The numbers that are trained on: ``"auto"``, ``"float32"`` or ``"int16"``. Results are
        float32 either way.
    deterministic
        1 gives the same bytes on every run.
    shards
        Chunks trained side by side in a deterministic run; 0 for one a thread.
    comment
        A note to keep in the model file. By default, none.
    initial_vectors
        A vector file or `KeyedVectors` to start from.
    checkpoint
        A file to save to after each epoch, and to resume from.
    progress
        Force the progress bar on or off. By default it shows in terminals and notebooks.
    encoding
        The text's encoding, if it is not UTF-8.
    memory_mb
        Memory for the corpus. The rest goes to disk.
    scratch
        The folder for what goes to disk.
    comm
        An MPI communicator, to train on several machines.
    **gensims
        Further arguments of gensim's, which have no effect.
    max_vocab_size, hashfxn, batch_words
        Accepted for gensim's programs, and without effect.

    Raises
    ------
    ValueError
        If a setting is out of range, or the corpus has fewer than two words.
    DivergenceError
        If training diverges.
    """

    KIND = "FastText"
    LOADS = (KIND,)
    SETTINGS: ClassVar[Mapping[str, settings.Setting]] = settings.FASTTEXT
    _VECTORS: ClassVar[type[FastTextKeyedVectors]] = FastTextKeyedVectors
    wv = ModelVectors[FastTextKeyedVectors]()
    min_n: int
    max_n: int
    bucket: int
    word_ngrams = 1

    def __init__(
        self,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = unless_preset(1e-3),
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 1e-4,
        negative: int = unless_preset(5),
        ns_exponent: float | None = None,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = unless_preset(5),
        null_word: int = 0,
        min_n: int = unless_preset(3),
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = MAX_WORDS_IN_BATCH,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: int = unless_preset(1),
        *,
        word_weight: float = unless_preset(1.0),
        preset: str | None = None,
        noise: noise.NoisePolicy = "sub-l2",
        nce: int = 0,
        position_weights: int = unless_preset(0),
        left_only: int = 0,
        recency: float = 1.0,
        weight_decay: float = 0.0,
        add_context: float = unless_preset(0.0),
        init_range: float = unless_preset(1.0),
        node_range: float = 4.0,
        precision: str = "auto",
        deterministic: int = 0,
        shards: int = 0,
        comment: str | None = None,
        initial_vectors: Any = None,
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
        comm: Any = None,
        **gensims: Any,
    ) -> None:
        if word_ngrams != 1:
            raise NotImplementedError("word_ngrams must be 1: only fastText's classifiers use more")
        self._construct(dict(locals()))

    def _blank_vectors(self) -> FastTextKeyedVectors:
        return self._VECTORS(self.vector_size, self.min_n, self.max_n, self.bucket)

    @classmethod
    def load_fasttext_format(cls, model_file: Location, encoding: str = "utf-8") -> FastText:
        """Do what `load_facebook_model` does.

        Parameters
        ----------
        model_file
            A path, a URL or an open file.
        encoding
            The text's encoding, if it is not UTF-8.

        Returns
        -------
        FastText
            The model.

        Raises
        ------
        ValueError
            If the file is damaged, or of another kind.
        """
        with files.opened(model_file, [cls.KIND], None, encoding) as stored:
            return cls.restored(stored)


def model_for(corpus: Corpus | None = None, **given: Any) -> Word2Vec:
    """A FastText if any argument is about sub-words, and else a Word2Vec."""
    return (FastText if given.keys() & settings.SUBWORDS.keys() else Word2Vec)(corpus, **given)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """Hash a word's n-grams as fastText does.

    Parameters
    ----------
    word
        Any string.
    minn
        Characters in the shortest n-gram.
    maxn
        Characters in the longest.
    num_buckets
        The number of buckets.

    Returns
    -------
    list[int]
        Their buckets.
    """
    return Ngrams(minn, maxn, num_buckets).buckets_of([word])[0].tolist()


def load_facebook_model(
    path: Location, encoding: str = "utf-8", *, mmap: Literal["r", "c"] | None = None
) -> FastText:
    """Open fastText's ``.bin`` as a model that can train on.

    A large file's rows are read when they are needed.

    Parameters
    ----------
    path
        A path, a URL or an open file.
    encoding
        The text's encoding, if it is not UTF-8.
    mmap
        ``"r"`` or ``"c"`` maps the weights from the file, read-only or copy-on-write. The file must
        then stay as it is.

    Returns
    -------
    FastText
        The model.

    Raises
    ------
    ValueError
        If the file is damaged, supervised or quantised.
    """
    with files.opened(path, [FastText.KIND], mmap, encoding) as stored:
        return FastText.restored(stored)


def load_facebook_vectors(
    path: Location, encoding: str = "utf-8", *, mmap: Literal["r", "c"] | None = None
) -> Any:
    """Open only the vectors of fastText's ``.bin``.

    Parameters
    ----------
    path
        A path, a URL or an open file.
    encoding
        The text's encoding, if it is not UTF-8.
    mmap
        ``"r"`` or ``"c"`` maps the weights from the file, read-only or copy-on-write. The file must
        then stay as it is.

    Returns
    -------
    object
        The `FastTextKeyedVectors`.

    Raises
    ------
    ValueError
        If the file is damaged, supervised or quantised.
    """
    with files.opened(path, [FastText.KIND], mmap, encoding) as stored:
        return FastTextKeyedVectors.restored(stored)


def save_facebook_model(
    model: FastText,
    path: Location,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
    *,
    bucket: int | None = None,
) -> None:
    """Write a ``.bin`` from which fastText gives the model's vectors.

    The format has no place for the nodes of zipfvec's tree. A warning names the settings that it
    lacks.

    Parameters
    ----------
    model
        A trained model.
    path
        A path, a URL or an open file.
    encoding
        The text's encoding, if it is not UTF-8.
    lr_update_rate
        A setting of fastText's, for the header.
    word_ngrams
        Another.
    bucket
        Write only this many buckets, which makes the file smaller. Known words keep their vectors.

    Raises
    ------
    ValueError
        If the model has no sub-words, or has fewer buckets than ``bucket``.
    """
    with model.weights.steady:
        facebook.write(model, path, encoding, lr_update_rate, word_ngrams, bucket)
