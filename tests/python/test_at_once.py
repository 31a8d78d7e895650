"""Several threads on one object, and limits on resources."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from zipfvec import NNLM, KeyedVectors, Phrases, Word2Vec


@pytest.fixture(autouse=True)
def _switch_threads_often():
    earlier = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(earlier)


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return [job.result() for job in [pool.submit(call) for call in calls]]


def test_phrases_count_exactly(sentences):
    phrases, alone = Phrases(), Phrases(sentences * 4)
    readers = [phrases.export_phrases, lambda: phrases.vocab, lambda: phrases.save("phrases")]
    at_once(*[lambda: phrases.add_vocab(sentences), *readers] * 4)
    assert (phrases.vocab, phrases.export_phrases()) == (alone.vocab, alone.export_phrases())


def test_no_added_vector_is_lost():
    wv = KeyedVectors(2)
    at_once(*(lambda n=n: [wv.add_vector(4 * k + n, [k, n]) for k in range(200)] for n in range(4)))
    assert wv[range(800)].tolist() == [[key // 4, key % 4] for key in range(800)]


@pytest.mark.parametrize("kind", [Word2Vec, NNLM])
def test_calls_of_train_take_turns(sentences, kind):
    shared, alone = (kind(sentences, vector_size=8, epochs=1, workers=1) for _ in "ab")
    calls = [lambda: shared.train(sentences), lambda: shared.save("model")]
    at_once(*[*calls, lambda: shared.wv.most_similar("t0w0")] * 3)
    for _ in range(3):
        alone.train(sentences)
    np.testing.assert_array_equal(shared.wv.vectors, alone.wv.vectors)
    saved = kind.load("model")
    assert saved.losses == alone.losses[: len(saved.losses)]


def test_a_callback_can_hand_the_saving_to_another_thread(sentences):
    class Saver:
        def on_epoch_end(self, model):
            at_once(lambda: model.save("model"))

    Word2Vec(sentences, vector_size=8, epochs=2, callbacks=[Saver()])
    assert len(Word2Vec.load("model").losses) == 2


def test_a_query_across_a_new_vocabulary_fails(sentences):
    model = Word2Vec(sentences, vector_size=8, epochs=1)

    def keys():
        yield "t0w0"
        model.build_vocab(sentences[:200])

    with pytest.raises(RuntimeError, match="replaced the vocabulary"):
        model.wv.vectors_of(keys())


def python(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )


def test_the_interpreter_exits_while_a_thread_trains(corpus):
    result = python(
        "import threading, time, zipfvec\n"
        "options = dict(corpus_file='corpus.txt', epochs=10**6, workers=2)\n"
        "threading.Thread(target=zipfvec.Word2Vec, kwargs=options, daemon=True).start()\n"
        "time.sleep(0.3)"
    )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_small_job_fits_a_small_address_space(corpus):
    result = python(
        "import resource, zipfvec\n"
        "size = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()\n"
        "resource.setrlimit(resource.RLIMIT_AS, (size + 2**28,) * 2)\n"
        "print(len(zipfvec.Word2Vec(corpus_file='corpus.txt', workers=2).wv))"
    )
    assert result.stdout == "96\n", result.stderr
