"""Every form of a graph gives the same nodes and edges."""

import bz2
import gzip
import json
import warnings
from collections import Counter
from datetime import date
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from support import through_a_file
from zipfvec import Node2Vec

pytestmark = pytest.mark.filterwarnings("error")
WEIGHTED = {(1, 32): 0.5, (32, 7): 2.0, (7, 1): 1.0, (7, 400): 3.25}
PLAIN = dict.fromkeys(WEIGHTED, 1.0)


def tiny(edges, **options):
    return Node2Vec(edges, walks=1, length=2, vector_size=2, workers=1, **options)


def edges_of(model):
    keys, tables = model.wv.index_to_key, model.weights
    weights = tables["link_weights"].tolist() or [1.0] * len(tables["links"])
    return {
        (key, keys[tables["links"][at]]): weights[at]
        for key, span in zip(keys, tables["link_spans"], strict=True)
        for at in range(*span)
    }


def both_ways(edges, spelling=lambda node: node):
    return {
        (spelling(x), spelling(y)): w for (a, b), w in edges.items() for x, y in ((a, b), (b, a))
    }


def written(head, row, name="edges", tail=""):
    rows = (row.format(a=a, b=b, w=w, n=n) + "\n" for n, ((a, b), w) in enumerate(WEIGHTED.items()))
    Path(name).write_text(head + "".join(rows) + tail)
    return name


FILES = {
    "node2vec": ("", "{a} {b}", PLAIN),
    "PecanPy": ("", "{a}\t{b}\t{w}", WEIGHTED),
    "SNAP": ("# Directed graph\n# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n", "{a}\t{b}", PLAIN),
    "SNAP with spaces": ("# FromNodeId ToNodeId\n", "{a}\t{b}", PLAIN),
    "KONECT": ("% sym unweighted\n% 4 4 4\n", "{a} {b}", PLAIN),
    "KONECT with times": ("% sym posweighted\n", "{a} {b}  {w}\t120000000{n}", WEIGHTED),
    "KONECT with only times": ("% asym unweighted\n", "{a} {b} 1 120000000{n}", PLAIN),
    "networkx": ("", "{a} {b} {{}}", PLAIN),
    "networkx with weights": ("", "{a} {b} {{'kind': 'a b', 'weight': {w}}}", WEIGHTED),
    "networkx, nested": ("", "{a} {b} {{'weight': {w}, 'x': {{1: 2, 'weight': 9}}}}", WEIGHTED),
    "networkx with NumPy 2": ("", "{a} {b} {{'weight': np.float64({w})}}", WEIGHTED),
    "CSV": ("id_1,id_2\n", "{a},{b}", PLAIN),
    "CSV from pandas": (",u,v,weight\n", "{n},{a},{b},{w}", WEIGHTED),
    "CSV with a time": ("from;to;timestamp\n", "{a};{b};120000000{n}", PLAIN),
    "Gephi": ("Source,Target,Type,id,weight\n", "{a},{b},Undirected,{n},{w}", WEIGHTED),
    "STRING": ("protein1 protein2 fusion database combined_score\n", "{a} {b} 0 {n} {w}", WEIGHTED),
    "an id and a friend": ("id,friend_id,weight\n", "{a},{b},{w}", WEIGHTED),
    "times of a kind": ("user1,user2,start,end\n", "{a},{b},2001-01-01,2004-01-01", PLAIN),
    "NumPy's": ("", "{a:.18e} {b:.18e}", PLAIN),
    "Neo4j": (":START_ID(P),:END_ID(P),weight:float,:TYPE\n", "{a},{b},{w},KNOWS", WEIGHTED),
    "payments": ("date,from_address,to_address,value\n", "2001-01-01,{a},{b},{w}", WEIGHTED),
    "KONECT with commas": ("% sym posweighted\n", "{a},{b},{w}", WEIGHTED),
    "a title": ("Who knows whom\n\nsource,target\n", "{a},{b}", PLAIN),
    "tabs and spaces": ("", "{a} {b}\t{w}", WEIGHTED),
    "aligned": ("", "  {a:4} {b:4}  ", PLAIN),
}  # fmt: skip


@pytest.mark.parametrize("shape", FILES)
def test_shapes_of_files(shape):
    head, row, expected = FILES[shape]
    text = Path(written(head, row)).read_bytes()
    copies = {
        "edges": text,
        "edges.txt.gz": gzip.compress(text),
        "edges.bz2": bz2.compress(text.rstrip()),
        "windows.txt": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n",
        "wide.txt": text.decode().encode("utf-16"),
    }
    for name, contents in copies.items():
        Path(name).write_bytes(contents)
        assert edges_of(tiny(name)) == both_ways(expected, str), name


def test_files_as_networkx_and_scipy_write_them():
    graph = nx.les_miserables_graph()
    expected = both_ways({(a, b): w for a, b, w in graph.edges(data="weight")})
    nx.write_edgelist(graph, "dicts")
    nx.write_weighted_edgelist(graph, "plain")
    nx.to_pandas_edgelist(graph).to_parquet("edges.parquet")
    nx.to_pandas_edgelist(graph).to_json("edges.jsonl", orient="records", lines=True)
    for name in "dicts", "edges.parquet", "edges.jsonl":
        assert edges_of(tiny(name)) == expected
    assert edges_of(tiny("plain", weight=2)) == expected
    number = {node: str(at) for at, node in enumerate(graph, 1)}
    graph.add_node("hermit")
    for symmetry in "symmetric", "general":
        io.mmwrite("matrix.mtx", nx.to_scipy_sparse_array(graph), symmetry=symmetry)
        model = tiny("matrix.mtx", directed=True)
        assert edges_of(model) == both_ways(expected, number.get)
        assert len(model.wv) == len(graph) and not model.wv[len(graph)].any()


def test_matrix_markets_size_line_is_no_edge():
    for mark in "%%", "%":
        Path("a").write_text(
            f"{mark}MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n"
        )
        assert edges_of(tiny("a")) == both_ways({(1, 2): 1, (2, 3): 1}, str)
    Path("a").write_text(Path("a").read_text()[:-4])
    with pytest.raises(ValueError, match="has 1 entries, but promises 2"):
        tiny("a")


def test_a_bipartite_graphs_columns_are_numbered_apart():
    Path("a").write_text("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n")
    pairs = [(1, 1), (1, 2), (2, 1)]
    expected = both_ways({(f"left:{a}", f"right:{b}"): 1 for a, b in pairs})
    assert edges_of(tiny("a")) == edges_of(tiny(pairs, bipartite=True)) == expected
    wide = tiny(sparse.csr_array([[0, 0, 0], [0, 1, 1], [0, 1, 0], [0, 0, 0]]))
    assert edges_of(wide) == expected and len(wide.wv) == 7


@pytest.mark.parametrize(
    "head", ["protein1 protein2 combined_score", "#node1\tnode2\tscore", "gene partner weight"]
)
def test_a_header_above_names_with_digits(head):
    row = ("\t" if "\t" in head else " ").join(["9606.ENSP{a}", "9606.ENSP{b}", "{w}"])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*taken for a header: 'gene")
        found = edges_of(tiny(written(head + "\n", row)))
    assert found == both_ways(WEIGHTED, "9606.ENSP{}".format)


def test_rows_that_could_be_a_header_or_a_title():
    for text in (
        "u v\nv w\nw u\n",
        "node1 node2\nnode2 node3\nnode4 node5\n",
        "BRCA1 BRCA2\nTP53 MDM2\nATM TP53\n",
        "HLA-A HLA-B 0.9\nTP53 MDM2 0.1\nATM TP53 0.2\n",
        '"","gene","partner"\n"1","a","b"\n"2","b","c"\n"3","c","d"\n',
    ):
        Path("a").write_text(text)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*taken for a header: ', gene")
            assert tiny("a").edge_count == 3
    Path("a").write_text("gene1 gene2\nATM TP53\n")
    assert tiny([("gene1", "ATM"), ("gene2", "TP53")]).score_links("a").shape == (2,)
    Path("a").write_text("#Row ID\tSymbol A\tSymbol B\n1\tATM\tTP53\n")
    assert tiny("a", source="Symbol A", target="Symbol B").wv.index_to_key == ["ATM", "TP53"]
    rows = [f"{a} {b}\n" for a, b in nx.les_miserables_graph().edges]
    for name in "ab":
        Path(name).write_text("".join(["person friend\n", *rows]))
    with pytest.raises(UserWarning, match=r"a, line 1 is taken for an edge.*source='person'"):
        tiny(["a", "b"])
    for at in 0, 1, 101:
        Path("a").write_text("".join([*rows[:at], *["Boston New York\n"] * 2, *rows[at:]]))
        with pytest.raises(ValueError, match=r"a tab or a comma|needs quotes"):
            tiny("a")
    Path("a").write_text("Smith, J\tDoe, K\nDoe, K\tLee, M\n")
    assert tiny("a").wv.index_to_key == ["Doe, K", "Lee, M", "Smith, J"]


def test_pandas_numbers_for_names_are_no_places():
    for index in True, False:
        pd.DataFrame(ROWS).to_csv("a.csv", index=index)
        with pytest.warns(UserWarning, match="line 1 is taken for a header"):
            assert edges_of(tiny("a.csv")) == both_ways(WEIGHTED, str)


def test_gephis_undirected_rows_go_both_ways():
    Path("a.csv").write_text("Source,Target,Type,Weight\na,b,Directed,2\nb,c,Undirected,3\n")
    assert edges_of(tiny("a.csv", directed=True)) == {("a", "b"): 2, ("b", "c"): 3, ("c", "b"): 3}


def test_an_attribute_by_name():
    graph = nx.Graph([(a, b, {"cost": w, "weight": 9}) for (a, b), w in WEIGHTED.items()])
    nx.write_edgelist(graph, "a")
    for given, spelling in (graph, int), ("a", str):
        assert edges_of(tiny(given, weight="cost")) == both_ways(WEIGHTED, spelling)
        with pytest.raises(ValueError, match="attribute 'cots'"):
            tiny(given, weight="cots")


def test_a_frames_ids_keep_their_type():
    pairs = [((0, 1), 2.5), (date(2020, 1, 1), "a"), (7, (0, 1))]
    model = tiny(pd.DataFrame(pairs))
    assert edges_of(model) == both_ways(dict.fromkeys(pairs, 1))
    assert len(model.wv.most_similar((0, 1))) == len(model.wv.most_similar([(0, 1), 7])) + 1 == 4


@pytest.mark.parametrize(
    ("head", "row", "options"),
    [
        ("", "{b} {a} {w}", {"source": 1, "target": 0}),
        ("", "{a} {b} 120000000{n}", {"weight": False}),
        ("cost,x,y\n", "{w},{a},{b}", {"source": "x", "target": "y", "weight": "cost"}),
        ("", "{a} {b} {{'cost': {w}}}", {"weight": "cost"}),
    ],
)
def test_later_calls_take_the_same_columns(head, row, options):
    lines = Path(written(head, row)).read_text().splitlines(True)
    Path("first").write_text("".join(lines[:-2]))
    Path("later").write_text(head + "".join(lines[-2:]))
    model = through_a_file(tiny("first", directed=True, **options))
    model.update("later")
    model.update([(400, 1)])
    expected = edges_of(tiny("edges", directed=True, **options))
    assert edges_of(model) == expected | {("400", "1"): 1}
    model.update([(400, 1, 0)])
    model.update({(1, 32): 0})
    assert edges_of(model).keys() == expected.keys() - {("1", "32")}


def test_names_stay_as_they_are():
    pairs = [("New York", "São Paulo"), ("#tag", "007"), ("7", "NA"), ("a,b", "% of all")]
    for name, gap in ("a.csv", ","), ("a.tsv", "\t"):
        pd.DataFrame(pairs, columns=["source", "target"]).to_csv(name, sep=gap, index=False)
        assert edges_of(tiny(name)) == both_ways(dict.fromkeys(pairs, 1))


ROWS = [(*pair, weight) for pair, weight in WEIGHTED.items()]
CONTAINERS = {
    "triples": lambda: ROWS,
    "a generator": lambda: iter(ROWS),
    "attributes": lambda: [(a, b, {"weight": w}) for a, b, w in ROWS],
    "an array": lambda: np.array(ROWS),
    "a frame": lambda: pd.DataFrame(ROWS),
    "a named frame": lambda: pd.DataFrame(ROWS, columns=["src", "dst", "Weight"]).iloc[:, ::-1],
    "a grouped frame": lambda: pd.DataFrame(ROWS, columns=[*"uvw"]).groupby([*"uv"]).sum(),
    "a grouped column": lambda: pd.DataFrame(ROWS).groupby([0, 1])[2].sum(),
    "a named index": lambda: pd.DataFrame(ROWS, columns=["user", "friend", "w"]).rename_axis("row"),
    "four by four": lambda: np.c_[ROWS, [1e9] * 4],
    "a dict": lambda: WEIGHTED,
    "a multigraph's view": lambda: (
        nx.MultiDiGraph([(a, b, {"weight": w}) for a, b, w in ROWS]).edges
    ),
    "an adjacency frame": lambda: nx.to_pandas_adjacency(
        nx.DiGraph([(a, b, {"weight": w}) for a, b, w in ROWS])
    ),
    "categories": lambda: pd.DataFrame(ROWS).astype({0: "category", 1: "category"}),
    "networkx": lambda: nx.Graph([(a, b, {"weight": w}) for a, b, w in ROWS]),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_containers(container):
    model = tiny(CONTAINERS[container]())
    assert edges_of(model) == both_ways(WEIGHTED)
    assert {*map(type, model.wv.index_to_key)} == {int}
    assert edges_of(tiny(CONTAINERS[container](), weight=False)) == both_ways(PLAIN)
    if container != "networkx":
        assert edges_of(tiny(CONTAINERS[container](), directed=True)) == WEIGHTED


def test_graphs_and_matrices_keep_their_nodes():
    graph = nx.DiGraph([((0, 1), "a"), ("a", 2.5), (2.5, frozenset([1]))])
    graph.add_node("alone")
    model = tiny(graph)
    assert model.wv.index_to_key == list(graph) and edges_of(model) == dict.fromkeys(graph.edges, 1)
    assert all((model.wv[node] == model.wv.vectors[at]).all() for at, node in enumerate(graph))
    assert edges_of(tiny(graph, directed=False)) == both_ways(dict.fromkeys(graph.edges, 1))
    ends, weights = np.transpose(list(WEIGHTED)), list(WEIGHTED.values())
    matrix = sparse.coo_array((weights, tuple(ends)), (402, 402))
    for given in matrix, sparse.csr_matrix(matrix), matrix.todok(), matrix.toarray():
        model = tiny(given, directed=True)
        assert model.wv.index_to_key == list(range(402)) and edges_of(model) == WEIGHTED


def test_an_edge_counts_once_and_a_zero_is_none():
    again = [*ROWS, *((b, a, w) for a, b, w in ROWS), ROWS[0], (1, 400, 0), (5, 1, 0.0)]
    model = tiny(again)
    assert edges_of(model) == both_ways(WEIGHTED) and model.edge_count == 4
    assert not model.wv[5].any()
    assert edges_of(tiny([(1, 2, 0.5), (2, 1, 1.5), (1, 1, 1)])) == both_ways(
        {(1, 2): 1.5, (1, 1): 1}
    )


@pytest.mark.parametrize("weight", ["-1", "", "nan", "inf", "heavy"])
@pytest.mark.parametrize("head", ["# a\n# b\n", "\nsource\ttarget\tweight\n"])
def test_a_bad_weight_is_refused_with_its_line(head, weight):
    name = written(head, "{a}\t{b}\t{w}", tail=f"\n5\t6\t{weight}\n1\t5\t0.5\n")
    with pytest.raises(ValueError, match="edges, line 8 has the weight"):
        tiny(name)
    assert tiny(name, weight=False).edge_count == 6


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([], "no edges"),
        ([(1, 2, {"weight": 0})], "no edges"),
        (list(nx.MultiGraph([(1, 2)]).edges), "0 is no edge"),
        (Counter([(1, 2)]).items(), "pairs with their weights"),
        (np.ones((30, 20)), "has 20 columns"),
        (np.ones((2, 99), int), "transpose an edge_index"),
        (pd.DataFrame({"id": [1], "friend": [2], "label": [1]}), "name the columns"),
        (pd.DataFrame({"event": [1], "user": [2], "friend": [1]}), "name the columns"),
        (pd.DataFrame({"target": [1], "weight": [2]}), "name the columns"),
        (pd.DataFrame({"userId": [1, 2], "movieId": [2, 3]}), "both have 2.*--bipartite"),
        (pd.DataFrame({"u": [1], "v": [2], "tweets": [3], "cost": [1]}), "'tweets' of the table"),
        (np.array([[1, 2, 0], *[[2, 3, 1.7e9]] * 9]), "could be a weight or a time: give"),
        (np.c_[range(20), range(1, 21), np.arange(20) / 7], "could be a weight or a time"),
        ("graph.graphml", "read it with networkx"),
        ([(1, 2, 0.5), (2, 3)], "index 1, from 2, has the weight None"),
        ([(1, 2), (2, None)], "index 1 has a missing node"),
        (["ab", "cd"], "ab"),
        ([(1, 2, 3, 4)], "an edge is two nodes"),
        ({1: [2, 3]}, "has pairs of nodes for its keys"),
        (sparse.csr_array([[0, -1], [1, 0]]), r"the entry \(0, 1\) has the weight -1"),
        (pd.DataFrame({"u": [1, 2], "v": [2, None]}), "has one node"),
        (pd.DataFrame([[1, 2, 3, 4]], columns=["time", "x", "y", "rating"]), "is not used"),
        (pd.DataFrame([["a", "likes", "b"]]), "three columns of names"),
    ],
)
def test_what_is_no_graph_is_refused(edges, message):
    with pytest.raises((TypeError, ValueError, OSError, UserWarning), match=message):
        tiny(edges)


def test_a_third_column_could_be_a_time():
    written("", "{a} {b} 120000000{n}")
    with pytest.raises(ValueError, match=r"could be a weight or a time.*--weight 2.*--unweighted"):
        tiny("edges")
    assert edges_of(tiny("edges", weight=False)) == both_ways(PLAIN, str)
    written("", "{a} {b} 1{n}")
    with pytest.warns(UserWarning, match="could be a weight or a time, and is taken for a weight"):
        assert edges_of(tiny("edges")) == edges_of(tiny("edges", weight=2))


def test_columns_by_name_or_place():
    written("cost,paper,page,reference\n", "{w},{a},19,{b}")
    with pytest.raises(ValueError, match="name the columns of nodes"):
        tiny("edges")
    found = tiny("edges", directed=True, source="Paper", target="reference", weight="cost")
    assert edges_of(found) == {(str(a), str(b)): w for (a, b), w in WEIGHTED.items()}
    written("", "{w}|{a}|{b}")
    assert edges_of(tiny("edges", source=1, target=2, weight=0)) == both_ways(WEIGHTED, str)
    rows = [{"link": {"from": a, "to": b}} for a, b in WEIGHTED]
    Path("a.json").write_text(json.dumps(rows))
    assert edges_of(tiny("a.json", source="link.from", target="link.to")) == both_ways(PLAIN)


def test_a_long_file_in_parts_with_comments_between():
    pairs = np.random.default_rng(0).integers(50_000, size=(300_000, 2))
    lines = [f"{a} {b}\n" + "# and so on\n" * (a == 7) for a, b in pairs.tolist()]
    Path("parts").mkdir()
    Path("parts/a").write_text("".join(lines[:200_000]))
    Path("parts/b").write_text("".join(lines[200_000:]))
    read, given = tiny("parts"), tiny(pairs)
    assert read.edge_count == len(np.unique(np.sort(pairs), axis=0))
    assert read.wv.index_to_key == list(map(str, given.wv.index_to_key))
    assert np.array_equal(read.wv.vectors, given.wv.vectors)
