"""The shape of the source: C++ layers, and settings that are declared once."""

import inspect
import re
from pathlib import Path

import pytest

from support import succeed
from zipfvec import NNLM, FastText, KeyedVectors, Word2Vec, _core
from zipfvec.io import model_file
from zipfvec.models.preset import Unchosen

CPP = Path(__file__).parents[2] / "cpp"
SOURCES = [*CPP.rglob("*.h"), *CPP.rglob("*.cpp")]
LAYERS = (
    "base io corpus noise kernels search graph objectives examples model sharing train nnlm "
    "classify fasttext cli bindings"
)


def test_cpp_folders_include_only_those_before_them():
    order = LAYERS.split()
    upward = [
        (source.name, included)
        for source in SOURCES
        for included in re.findall(r'#include "(\w+)/', source.read_text())
        if order.index(included) > order.index(source.relative_to(CPP).parts[0])
    ]
    assert SOURCES
    assert upward == []


def test_only_one_folder_calls_the_operating_system():
    system = re.compile(r"#include <(csignal|(?!pybind11/|immintrin|arm_neon)[\w/]+\.h)>")
    assert {s.parent for s in SOURCES if system.search(s.read_text())} == {CPP / "base" / "os"}


def test_each_declared_setting_reaches_every_front_end(sentences):
    flags, options = succeed("zipfvec-train", "-help"), succeed("zipfvec", "train", "--help")
    FastText(sentences[:50], vector_size=2, bucket=9, epochs=1).save("model")
    with model_file.opened("model", ["FastText"]) as stored:
        kept = stored.state["settings"]
    for setting in _core.declared_settings():
        assert f"{setting['help']} (default " in flags
        name = "sg" if setting["name"] == "cbow" else setting["name"]
        assert name in inspect.signature(FastText).parameters
        assert name in kept
        described = re.search(rf"\n  --{name.replace('_', '-')} (.*?)(\n  -|\n\n)", options, re.S)
        assert "(default" in described[1]


@pytest.mark.parametrize("name", ["init_range", "shards"])
def test_a_file_from_before_a_setting_gets_the_value_it_was_trained_with(model, name):
    model.save("model")
    with model_file.opened("model", ["Word2Vec"]) as stored:
        del stored.state["settings"][name]
        model_file.save("older", stored)
    assert getattr(Word2Vec.load("older"), name) == {"init_range": 0.5, "shards": 0}[name]


@pytest.mark.parametrize("kind", [Word2Vec, FastText, NNLM])
def test_a_constructor_spells_out_each_setting_with_its_declared_default(kind):
    parameters = inspect.signature(kind).parameters
    assert {name: parameters[name].default for name in kind.SETTINGS} == {
        name: setting.default for name, setting in kind.SETTINGS.items()
    }


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_preset_can_tell_each_of_its_settings_from_the_users(kind):
    plain, best = kind(), kind(preset="best")
    chosen = {name for name in kind.SETTINGS if getattr(plain, name) != getattr(best, name)}
    assert "negative" in chosen
    for name in chosen - {"alpha"}:
        assert isinstance(inspect.signature(kind).parameters[name].default, Unchosen)


def test_code_for_any_model_knows_no_table_by_its_place():
    of_word2vec = {"tables.h", "tables.cpp", "plan.cpp", "word2vec.cpp"}
    place = re.compile(r"\bk(Inputs|Outputs|Nodes|Positions|Ngrams)\b")
    knowing = {source.name for source in SOURCES if place.search(source.read_text())}
    assert knowing == of_word2vec | {"train_main.cpp"}


@pytest.mark.parametrize("name", ["keys", "tables", "ngrams", "context_share", "has_diverged"])
def test_weights_change_only_through_their_operations(name):
    with pytest.raises(AttributeError):
        setattr(KeyedVectors(2).weights, name, None)
