"""`patch_gensim`, each time in a process of its own."""

import pickle
from pathlib import Path

from support import log_likelihood, succeed

PROGRAM = """
import importlib.metadata, zipfvec
zipfvec.patch_gensim()
zipfvec.patch_gensim()

import gensim
import gensim.models.word2vec
from gensim.models import KeyedVectors, Phrases, Word2Vec
from gensim.models.basemodel import BaseTopicModel
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phraser
from gensim.models.word2vec import FAST_VERSION, LineSentence
from gensim.utils import simple_preprocess

assert gensim.models.word2vec.Word2Vec is Word2Vec and issubclass(Word2Vec, zipfvec.Word2Vec)
assert (Phrases, Phraser) == (zipfvec.Phrases, zipfvec.Phraser)
assert importlib.metadata.version("gensim") == gensim.__version__ > "4"
text = [simple_preprocess("The cat sat on the mat.")] * 9
model = Word2Vec(text, callbacks=[CallbackAny2Vec()], batch_words=4)
assert "gensim" in str(type(model.wv)) and isinstance(model.wv, KeyedVectors)
assert (model.wv[0] == model.wv["the"]).all()
"""


def test_without_gensim():
    hidden = """
import importlib.metadata, importlib.util
importlib.util.find_spec = lambda name: None
installed = importlib.metadata.MetadataPathFinder.find_distributions
importlib.metadata.MetadataPathFinder.find_distributions = lambda *arguments: ()
"""
    missing = """
try:
    gensim.models.LdaModel
except AttributeError as error:
    print(error)
"""
    assert "LdaModel needs gensim itself" in succeed("python", "-c", hidden + PROGRAM + missing)


def test_the_rest_of_an_installed_gensim_still_works(gensim, sentences):
    theirs = gensim.models.Word2Vec(sentences, vector_size=4, epochs=1, hs=1)
    phrases = gensim.models.Phrases(sentences, threshold=0.5)
    Path("pickled").write_bytes(pickle.dumps((theirs, phrases, phrases.export_phrases())))
    tagged = [gensim.models.doc2vec.TaggedDocument(s, [0]) for s in sentences[:99]]
    Path("doc2vec").write_bytes(pickle.dumps(gensim.models.Doc2Vec(tagged, epochs=1)))
    rest = """
import pickle
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

documents = Doc2Vec([TaggedDocument(words, [n]) for n, words in enumerate(text)])
documents.save("documents")
for copy in (Doc2Vec.load("documents"), pickle.loads(pickle.dumps(documents))):
    assert len(copy.dv.most_similar([copy.infer_vector(text[0])])) == 9
earlier = pickle.load(open("doc2vec", "rb"))
assert type(earlier.dv) is type(documents.dv) and isinstance(earlier.dv, KeyedVectors)
assert type(model.to_gensim().wv).__module__ == "gensim.models.keyedvectors"

model, phrases, found = pickle.load(open("pickled", "rb"))
assert phrases.export_phrases().keys() == found.keys()
print(model.ns_exponent, model.score([["t0w0", "t0w1"]])[0])
"""
    exponent, score = map(float, succeed("python", "-c", PROGRAM + rest).split())
    assert exponent == 0.75
    assert abs(score - log_likelihood(theirs, ["t0w0", "t0w1"])) < 1e-4
    assert len(gensim.models.Doc2Vec.load("documents").dv) == 9
