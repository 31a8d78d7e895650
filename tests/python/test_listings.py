"""Files of tags, candidates and baskets: no piece of a row becomes an item."""

from pathlib import Path

import pandas as pd
import pytest

from support import refusal, succeed
from zipfvec import Recommender
from zipfvec.io.columns import Layout
from zipfvec.recommending.listings import is_listing, read_items, read_sessions, sessions_in

KNOWN = {"1", "2", "Red hat", "Hat, red"}


def written(text, name="file"):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(
    "text",
    [
        "1 red wool\n2 silk\n9 red\n",
        "1 red,wool\n2 silk,\n9 red,\n",
        "1::red|wool\n2::silk\n9::red\n",
        "Our tags\n1,red,wool\n2,silk\n9,red\n",
        "1.0\tred; wool\n2.0\tsilk\nNULL\tblue\n9.0\tred\n",
        "units;Tags;sku\n5;red;1\n5;wool;1\nunits;Tags;sku\n7;silk;2\n1;red;9\n",
        """item,tags\n1,"['red', 'wool']"\n2,"[""silk""]"\n9,{red}\n""",
        """item,tags\n1,['red' 'wool']\n2,"('silk',)"\n9,"c(""red"")"\n""",
        '{"sku": "1", "tags": ["red", "wool"]}\n{"sku": "2", "tags": "silk"}\n'
        '{"sku": "9", "tags": ["red"]}',
    ],
)
def test_tags_in_any_layout(text):
    tags = read_items(written(text), ["sku", "tags"], Layout(), KNOWN)
    assert tags == {"1": ["red", "wool"], "2": ["silk"], "9": ["red"]}


@pytest.mark.parametrize(
    "text",
    [
        "Red hat\nHat, red\n2\n",
        'product\r\nRed hat\r\n"Hat, red"\r\n\r\n2\r\n',
        'units,sku\n1,Red hat\n1,"Hat, red"\n1,2\n',
        pd.Series(["Red hat", "Hat, red", "2"]).to_csv(),
        "Red hat\t1\nHat, red\t1\n2\t1\n",
    ],
)
def test_candidates_in_any_layout(text):
    assert list(read_items(written(text), ["sku"], Layout(), KNOWN)) == ["Red hat", "Hat, red", "2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("film,genres\n1,a|b\n", "no column 'sku'"),
        ("a,1\nb,2\n", "no known item"),
        ("", "no known item"),
    ],
)
def test_a_file_that_names_no_item_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_items(written(text), ["sku", "tags"], Layout(), KNOWN)


def test_the_items_may_stand_in_any_column():
    assert read_items(written("2::1::red::5\n1::9::silk::6\n"), [1, 2], Layout(), KNOWN) == {
        "1": ["red"],
        "9": ["silk"],
    }


BASKETS = [["oat milk", "tea", "jam"], ["sea salt"], ["tea", "oat milk"]]


@pytest.mark.parametrize("name", ["baskets.csv", "baskets.dat"])
@pytest.mark.parametrize(
    "text",
    [
        "oat milk,tea,jam\nsea salt\ntea, oat milk\n",
        "Item 1;Item 2;Item 3\noat milk;tea;jam\nsea salt;;\ntea;oat milk;NA\n",
        pd.DataFrame(BASKETS).to_csv(),
        "Item(s),Item 1,Item 2,Item 3\n3,oat milk,tea,jam\n1,sea salt,,\n2,tea,oat milk,\n",
        "sep=,\n# March\nOur baskets,,\n,,\noat milk,tea,jam\nsea salt\ntea,oat milk\n",
    ],
)
def test_a_basket_on_each_row(name, text):
    assert is_listing(written(text, name), Layout())
    assert list(read_sessions(name, Layout(), (), are_baskets=True)) == BASKETS


def test_baskets_in_a_column():
    assert sessions_in(["oat milk|tea|jam", "sea salt", "['tea', 'oat milk']"]) == BASKETS
    assert sessions_in(["A-1 B", "C", None]) == [["A-1", "B"], ["C"], []]


@pytest.mark.parametrize("text", ["user,item\na,b\nc\n", "1::7::5\n2::8::4\n"])
def test_a_log_is_not_read_as_sessions(text):
    train = "zipfvec", "train", written(text), "--model", "recommender", "-o", "shop"
    assert "--group-by" in refusal(*train)


def test_the_commands_take_them():
    written("".join(",".join(basket) + "\n" for basket in BASKETS) * 9, "baskets.txt")
    written("tea::Tea (green)::drink\nchai::Chai::drink\n", "tags.dat")
    written("item,units\nchai,2\ntea,1\n", "stock")
    train = "train baskets.txt --model recommender --baskets --tags tags.dat --tag-column 2 -o shop"
    succeed("zipfvec", *train.split())
    shop = Recommender.load("shop")
    assert set(shop.wv.index_to_key) == {"oat milk", "tea", "jam", "sea salt", "chai"}
    assert shop.weights["tags"][shop.wv.get_index("chai")] == ["drink"]
    lines = succeed("zipfvec", "recommend", "shop", "baskets.txt", "--candidates", "stock")
    assert [line.split("\t")[::2] for line in lines.splitlines()[1:2]] == [["1", "chai"]]
