"""One contract for every class, which a new class joins by a line in SUBJECTS.

Whatever queries, copies and interruptions come between its changes, an object is what a plain
replay of those changes gives.
"""

import copy
import io
import linecache
import os
import pickle
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import zipfvec
from support import COPIES, planted_sentences
from zipfvec import (
    NNLM,
    Classifier,
    FastText,
    KeyedVectors,
    Node2Vec,
    Phrases,
    Recommender,
    Word2Vec,
)
from zipfvec.io import model_file

PACKAGE = str(Path(zipfvec.__file__).parent)
TEXT = planted_sentences(12)
MORE = [[*words[:4], f"new{n % 2}"] for n, words in enumerate(planted_sentences(4, seed=1))]
COMMON, KNOWN, OTHER = TEXT[0][0], TEXT[1][1], TEXT[2][2]
SMALL = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "epochs": 1, "window": 2}
LINKS, OF_GRAPHS = [(KNOWN, OTHER), (OTHER, COMMON)], {"vector_size": 4, "workers": 1}
EXAMPLES = int(os.environ.get("ZIPFVEC_CONTRACT_RUNS", 12))
REFUSALS = (KeyError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Change:
    source: str
    """A statement about ``it``, whose vectors are ``wv``."""
    is_in_place: bool = False
    """A query beside it may then see some numbers from before it, and some from after."""
    is_training: bool = False
    """Which keeps the steps that it took."""

    def __call__(self, it):
        return outcome(it, self.source)


@dataclass(frozen=True)
class Subject:
    make: Callable
    changes: list[Change]
    questions: list[str]


EDITS = [
    Change("wv.add_vectors(['[pad]', 7], np.eye(2, 4), {'note': ['a', ('b',)]})"),
    Change("wv.add_vectors([KNOWN, 8], np.eye(2, 4), {'count': [3, 4]}, True)", is_in_place=True),
    Change("wv.remove_keys([COMMON])"),
    Change("wv.remove_keys([OTHER, 7])"),
    Change("wv.set_vecattr(KNOWN, 'count', 99)", is_in_place=True),
    Change("wv.sort_by_descending_frequency()"),
    Change("wv.lock([KNOWN])"),
    Change("wv.unit_normalize_all()"),
]
OF_VECTORS = [
    "wv.most_similar(KNOWN, topn=3)",
    "wv.most_similar_batch(['new0', KNOWN], topn=2)",
    "wv[[KNOWN, 7]]",
    "wv[KNOWN]",
    "wv.embed([[KNOWN, '[pad]', 'new1', OTHER]])",
    "wv.neighbours(topn=1)",
    "wv.get_vecattr(KNOWN, 'count')",
    "wv.fill_norms()",
    "list(wv.index_to_key)",
    "dict(wv.key_to_index)",
]
TRAINING = [Change(f"it.train({text}, epochs=1)", True, True) for text in ("TEXT", "MORE")]
OF_WORDS = [
    *EDITS,
    *TRAINING,
    Change("it.build_vocab(MORE, update=True, keep_raw_vocab=True)"),
    Change("it.build_vocab(TEXT[1:])"),
    Change("it.prepare_weights()"),
]
PREDICTIONS = [
    *OF_VECTORS,
    "it.predict_output_word([KNOWN, None, 'new0'], 3)",
    "it.score([[KNOWN, 'new0', OTHER]])",
    "it.input_vectors_of([KNOWN])",
    "it.cum_table",
]
OF_NETWORKS = [*OF_VECTORS, "it.predict_next([KNOWN], 3)", "it.perplexity(MORE)"]
OF_SHOPS = [
    *EDITS,
    Change("it.update(MORE)"),
    Change("it.update(TEXT[:2])"),
    Change("it.remove_keys('new0')"),
    Change("it.add_items({'crayons': ['toys'], KNOWN: ['toys', 1]})", is_in_place=True),
]


def vectors():
    wv = Word2Vec(TEXT, **SMALL).wv
    reserved = KeyedVectors(4, len(wv))
    reserved.add_vectors(list(wv), wv.vectors, {"count": wv.expandos["count"]})
    return reserved


def network(objective):
    return NNLM(TEXT, vector_size=4, hidden_size=4, min_count=1, workers=1, objective=objective)


SUBJECTS = {
    "KeyedVectors": Subject(vectors, EDITS, OF_VECTORS),
    "FastTextKeyedVectors": Subject(
        lambda: FastText(TEXT, bucket=50, **SMALL).wv, EDITS, OF_VECTORS
    ),
    "Word2Vec": Subject(lambda: Word2Vec(TEXT, **SMALL), OF_WORDS, PREDICTIONS),
    "Word2Vec with a tree and context": Subject(
        lambda: Word2Vec(TEXT, hs=1, add_context=1, **SMALL), OF_WORDS, PREDICTIONS
    ),
    "FastText": Subject(
        lambda: FastText(TEXT, bucket=50, add_context=1, position_weights=1, **SMALL),
        OF_WORDS,
        PREDICTIONS,
    ),
    "NNLM": Subject(lambda: network("nce"), EDITS + TRAINING, OF_NETWORKS),
    "NNLM with a tree": Subject(lambda: network("hs"), EDITS + TRAINING, OF_NETWORKS),
    "Recommender": Subject(
        lambda: Recommender(TEXT, {OTHER: ["toys"]}, weight_decay=0.01, negative=2, **SMALL),
        OF_SHOPS,
        [
            *OF_VECTORS[:2],
            "it.recommend([KNOWN, 'new0'], 99)",
            "it.recommend([], 2, [7, OTHER])",
            "it.similar_items(KNOWN, 99)",
            "it.explain([KNOWN, 'new0'], KNOWN)",
        ],
    ),
    "Classifier": Subject(
        lambda: Classifier(TEXT, [words[0][:2] for words in TEXT], workers=1),
        [Change("it.update(MORE, [7, 't1', 7, 't2'])"), Change("it.update(TEXT[:2], ['t1', 'x'])")],
        ["it.labels", "it.predict_proba(MORE)", "it.rank(MORE, 2)", "it.explain(KNOWN + ' new0')"],
    ),
    "Node2Vec": Subject(
        lambda: Node2Vec([words[:2] for words in TEXT + MORE[:1]] + LINKS, walks=2, **OF_GRAPHS),
        [
            *EDITS,
            Change("it.update([(KNOWN, 'new0'), ('new0', 7)])", is_in_place=True),
            Change("it.update([(KNOWN, OTHER, 0), (KNOWN, COMMON, 2.5)])", is_in_place=True),
        ],
        [*OF_VECTORS[:4], "it.likely_links(KNOWN)", "it.score_links(LINKS)", "it.edge_count"],
    ),
    "Phrases": Subject(
        lambda: Phrases(TEXT, min_count=1, threshold=0.5),
        [Change("it.add_vocab(MORE)"), Change("it.add_vocab(TEXT[:3])")],
        ["dict(it.vocab)", "it.export_phrases()", "it[TEXT[0]]", "it.freeze()[MORE[0]]"],
    ),
}


def outcome(it, source):
    """In a form that compares by value. A refusal is an outcome too."""
    try:
        found = eval(source, globals(), {"it": it, "wv": getattr(it, "wv", it)})
    except REFUSALS as error:
        return repr(error)
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        return repr(found)


def stored(it):
    it.save(file := io.BytesIO())
    with model_file.opened(io.BytesIO(file.getvalue()), None) as found:
        tensors = {name: found.tensors[name].tobytes() for name in found.tensors if name != "state"}
    for part in ("added", "added to vectors"):
        found.state.get(part, {}).pop("lifecycle_events", None)
    return tensors, found.state | {"total_train_time": None}


def at_line(share, act, call, rehearsal):
    """Make a call, and act once it has run that share of the lines that its rehearsal runs."""
    lines, chosen, earlier = [0], [None], sys.gettrace()

    def trace(frame, event, _):
        name = frame.f_code.co_filename
        # Python lets no signal come between taking a lock, or a block's end, and the clean-up.
        line = linecache.getline(name, frame.f_lineno).strip()
        if (
            event == "line"
            and not line.startswith(("with ", "try:", 'here["in"] = left'))
            and "release" not in line
        ):
            lines[0] += 1
            if lines[0] == chosen[0]:
                act()
        return trace if name.startswith(PACKAGE) else None

    def traced(each):
        sys.settrace(trace)
        try:
            return each()
        finally:
            sys.settrace(earlier)

    traced(rehearsal)
    chosen[0], lines[0] = 1 + int(share * lines[0]), 0
    return traced(call)


def ctrl_c():
    raise KeyboardInterrupt


def machine(subject, pool):
    changes, questions = st.sampled_from(subject.changes), st.sampled_from(subject.questions)
    shares = st.integers(0, 10**6).map(lambda seed: np.random.default_rng(seed).random())

    class Contract(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.it, self.origin, self.history = subject.make(), subject.make, []

        def replay(self, *more):
            it = self.origin()
            for change in (*self.history, *more):
                change(it)
            return it

        def beside(self, share, call, other):
            """Make a call, and in its middle another on another thread, unless that one waits."""
            jobs, twin = [], self.replay()

            def start():
                jobs.append(pool.submit(other, self.it))
                wait(jobs, timeout=0.05)

            own = at_line(share, start, lambda: call(self.it), lambda: call(twin))
            return own, jobs[0].result(timeout=60) if jobs else other(self.it)

        def require_before_or_after(self, change, answers):
            before, after = self.replay(), self.replay(change)
            for question, answer in answers.items():
                expected = outcome(before, question), outcome(after, question)
                assert answer in expected or (change.is_in_place and "Error" not in answer)
            self.history.append(change)

        @rule(change=changes)
        def change(self, change):
            change(self.it)
            self.history.append(change)

        @rule(question=questions)
        def ask(self, question):
            assert outcome(self.it, question) == outcome(self.replay(), question)

        @rule(change=changes, share=shares)
        def ask_during_a_change(self, change, share):
            def ask_all(it):
                return {question: outcome(it, question) for question in subject.questions}

            self.require_before_or_after(change, self.beside(share, change, ask_all)[1])

        @rule(change=changes, question=questions, share=shares)
        def change_during_a_query(self, change, question, share):
            answer, _ = self.beside(share, lambda it: outcome(it, question), change)
            self.require_before_or_after(change, {question: answer})

        @rule(change=changes, copied=st.sampled_from(COPIES), share=shares)
        def change_during_a_copy(self, change, copied, share):
            found = stored(self.beside(share, copied, change)[0])
            assert found in (stored(self.replay()), stored(self.replay(change)))
            self.history.append(change)

        @rule(change=changes, share=shares)
        def interrupt(self, change, share):
            before, after = stored(self.replay()), self.replay()
            with suppress(KeyboardInterrupt):
                at_line(share, ctrl_c, lambda: change(self.it), lambda: change(after))
            if (found := stored(self.it)) == stored(after):
                self.history.append(change)
            elif change.is_training:
                kept = pickle.dumps(self.it)
                self.origin, self.history = lambda: pickle.loads(kept), []
            else:
                assert found == before

        @rule(copied=st.sampled_from(COPIES))
        def go_on_with_a_copy(self, copied):
            self.it = copied(self.it)

        def teardown(self):
            replayed = self.replay()
            for question in subject.questions:
                assert outcome(self.it, question) == outcome(replayed, question)
            assert stored(self.it) == stored(self.replay())

    return Contract


@pytest.mark.parametrize("name", SUBJECTS)
def test_an_object_is_what_a_plain_replay_gives(name):
    quick = settings(max_examples=EXAMPLES, stateful_step_count=10, phases=[Phase.generate])
    with ThreadPoolExecutor(1) as pool, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        run_state_machine_as_test(machine(SUBJECTS[name], pool), settings=quick)


@pytest.mark.parametrize("change", EDITS[:2], ids=["new keys", "known keys"])
def test_rows_that_were_written_in_place_are_put_back(change):
    def with_spare_rows():
        (wv := vectors()).weights.reserve(3)
        return wv

    def seen(wv):
        return repr((wv.index_to_key, wv.key_to_index, wv.vectors.tolist(), wv.expandos))

    before, whole = with_spare_rows(), with_spare_rows()
    change(whole)
    for share in np.linspace(0, 1, 40):
        wv, twin = copy.deepcopy(before), copy.deepcopy(before)
        with suppress(KeyboardInterrupt):
            at_line(share, ctrl_c, partial(change, wv), partial(change, twin))
        assert seen(wv) in (seen(before), seen(whole))
