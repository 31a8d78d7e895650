"""Any sequence of calls, with Ctrl-C at any line, leaves an object that saves and loads equal."""

import io
import pickle
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import zipfvec
from support import planted_sentences
from zipfvec import NNLM, DivergenceError, KeyedVectors, Phrases, Word2Vec

PACKAGE = str(Path(zipfvec.__file__).parent)
LINES = st.none() | st.integers(1, 60) | st.integers(1, 900)
KEYS = st.sampled_from(["t0w0", "t1w0", "t7w9", "new", 7])
TEXTS = st.builds(planted_sentences, st.sampled_from([2, 30]), st.integers(0, 3))
ROWS = st.lists(st.floats(-4, 4, width=32), min_size=4, max_size=4)


def interrupted(line, call, *arguments, **options):
    """Make a call, with Ctrl-C as it reaches its so manieth line in the package. It may refuse."""
    left = [line]

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        left[0] -= event == "line"
        if left[0] == 0:
            raise KeyboardInterrupt
        return trace

    earlier = sys.gettrace()
    with suppress(KeyboardInterrupt, KeyError, RuntimeError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sys.settrace(trace if line else earlier)
        try:
            call(*arguments, **options)
        finally:
            sys.settrace(earlier)


def reloaded(stored):
    stored.save(file := io.BytesIO())
    return type(stored).load(io.BytesIO(file.getvalue()))


class Vectors(RuleBasedStateMachine):
    tables = ()

    def __init__(self):
        super().__init__()
        self.held = KeyedVectors(4)

    @property
    def wv(self):
        return getattr(self.held, "wv", self.held)

    @rule(line=LINES, key=KEYS, row=ROWS)
    def set_vector(self, line, key, row):
        interrupted(line, self.wv.add_vectors, [key], [row], {"note": [(key,)]}, replace=True)

    @rule(line=LINES, key=KEYS)
    def lock(self, line, key):
        interrupted(line, self.wv.lock, [key])

    @rule(line=LINES)
    def normalise(self, line):
        interrupted(line, self.wv.unit_normalize_all)

    @rule()
    def through_pickle(self):
        self.held = pickle.loads(pickle.dumps(self.held))

    @rule()
    def through_a_file(self):
        with suppress(ValueError):
            self.held = reloaded(self.held)

    @rule(line=LINES, key=KEYS)
    def remove(self, line, key):
        interrupted(line, self.wv.remove_keys, [key])

    @invariant()
    def loads_equal_and_has_cosines(self):
        try:
            loaded = reloaded(self.held)
        except DivergenceError:
            assert self.wv.weights.has_diverged
            return
        wv = getattr(loaded, "wv", loaded)
        assert (wv.index_to_key, wv.key_to_index) == (self.wv.index_to_key, self.wv.key_to_index)
        np.testing.assert_equal((wv.vectors, wv.expandos), (self.wv.vectors, self.wv.expandos))
        for name in self.tables:
            np.testing.assert_equal(getattr(loaded, name), getattr(self.held, name))
        for key in wv.index_to_key[:2]:
            found = [cosine for _, cosine in self.wv.most_similar(key, topn=len(wv))]
            assert (np.abs([*found, self.wv.similarity(key, key)]) <= 1).all()
        np.testing.assert_allclose(self.wv.fill_norms(), wv.fill_norms())


class Words(Vectors):
    tables = ("syn1neg", "syn1", "losses")

    @initialize(hs=st.booleans(), context=st.sampled_from([0, 1]), text=TEXTS)
    def start(self, hs, context, text):
        self.held = Word2Vec(
            text, vector_size=4, min_count=1, workers=1, hs=hs, add_context=context
        )

    @rule(line=LINES, text=TEXTS, update=st.booleans())
    def build_vocab(self, line, text, update):
        interrupted(line, self.held.build_vocab, text, update=update)

    @rule(line=LINES, text=TEXTS, rate=st.sampled_from([0.02, 0.02, 1e4]))
    def train(self, line, text, rate):
        interrupted(line, self.held.train, text, epochs=2, start_alpha=rate)


class Network(Vectors):
    tables = ("hidden", "outputs", "special_vectors", "losses")

    @initialize(objective=st.sampled_from(["nce", "hs", "softmax"]))
    def start(self, objective):
        self.held = NNLM(vector_size=4, hidden_size=4, min_count=1, workers=1, objective=objective)

    @rule(line=LINES, text=TEXTS, validation=st.none() | TEXTS)
    def train(self, line, text, validation):
        interrupted(line, self.held.train, text, epochs=2, validation=validation)


class Pairs(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.phrases, self.counted = Phrases(min_count=1, threshold=0.5), []

    @rule(line=LINES, text=TEXTS)
    def add_vocab(self, line, text):
        before = self.phrases.corpus_word_count
        interrupted(line, self.phrases.add_vocab, text)
        self.counted += text * (self.phrases.corpus_word_count > before)

    @rule(line=LINES)
    def look(self, line):
        interrupted(line, lambda: (self.phrases.vocab, self.phrases.freeze()))

    @invariant()
    def has_counted_whole_texts(self):
        expected = Phrases(self.counted, min_count=1, threshold=0.5)
        for found in (self.phrases, reloaded(self.phrases)):
            assert (found.vocab, found.export_phrases()) == (
                expected.vocab,
                expected.export_phrases(),
            )


TestVectors, TestWords = Vectors.TestCase, Words.TestCase
TestNetwork, TestPairs = Network.TestCase, Pairs.TestCase
for case in (TestVectors, TestWords, TestNetwork, TestPairs):
    case.settings = settings(max_examples=25, stateful_step_count=15, phases=[Phase.generate])
