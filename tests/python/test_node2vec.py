"""A graph's vectors and links, against planted communities and networkx."""

import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from support import COPIES, community_purity, planted_edges, refusal, succeed
from zipfvec import KeyedVectors, Node2Vec, _core
from zipfvec.evaluation.link_ranking import Auc
from zipfvec.graphs import tables, training

FIXTURES = Path(__file__).with_name("fixtures")
EDGES = planted_edges()
KNOWN, HIDDEN = EDGES[150:], EDGES[:150]
SMALL = {"vector_size": 16, "workers": 1}


@pytest.fixture(scope="module")
def graph():
    return Node2Vec(KNOWN, **SMALL)


@pytest.mark.parametrize(
    "settings", [{}, {"directed": True}, {"p": 0.25, "q": 4}, {"p": 4, "q": 0.25, "epochs": 2}]
)
def test_communities_are_found(settings):
    wv = Node2Vec(EDGES, **settings).wv
    assert community_purity(wv) > 0.95
    np.testing.assert_allclose(np.linalg.norm(wv.vectors, axis=1), 2, rtol=1e-5)


def test_the_karate_club_splits_as_it_did():
    club = nx.karate_club_graph()
    wv = Node2Vec(club, workers=1).wv
    sides = ["Mr. Hi" if wv.similarity(n, 0) > wv.similarity(n, 33) else "Officer" for n in club]
    assert sum(side == club.nodes[n]["club"] for n, side in enumerate(sides)) >= 32


def test_weights_decide_where_all_are_linked():
    rows = [(a, b, 1.0 if a // 50 == b // 50 else 0.01) for a in range(150) for b in range(a)]
    assert community_purity(Node2Vec(rows, **SMALL).wv) == 1
    assert community_purity(Node2Vec(rows, weight=False, **SMALL).wv) < 0.5


def test_a_large_graph_trains_in_rounds(monkeypatch):
    monkeypatch.setattr(training, "_MOST_IDS_HELD", 30_000)
    assert community_purity(Node2Vec(EDGES, **SMALL).wv) > 0.95


def test_a_deterministic_run_repeats_on_any_threads():
    runs = [Node2Vec(EDGES, deterministic=True, workers=n, q=2) for n in (1, 3)]
    for model in runs:
        model.update([(0, 999), (999, 1), (4, 70)])
    assert np.array_equal(runs[0].wv.vectors, runs[1].wv.vectors)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_vectors_are_smoothed_as_described(kind):
    given = kind([(a, b, {"weight": 1 + (a + b) % 3}) for a, b in EDGES.tolist()])
    model, matrix = Node2Vec(given, walks=2, **SMALL), nx.to_numpy_array(given)
    matrix += matrix.T

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    rows = unit((inputs := model.weights["node_inputs"]) - inputs.mean(axis=0))
    means = matrix @ rows / matrix.sum(axis=1, keepdims=True)
    expected = 2 * unit(rows + 2 * (means - means.mean(axis=0)))
    np.testing.assert_allclose(model.wv.vectors, expected, atol=1e-3)


def test_hidden_edges_score_above_other_pairs(graph):
    others = np.random.default_rng(0).integers(300, size=(150, 2))
    scores = graph.score_links(np.vstack([HIDDEN, others]))
    assert roc_auc_score(np.arange(300) < 150, scores) > 0.85
    np.testing.assert_allclose(graph.score_links(HIDDEN[:, ::-1].astype(str)), scores[:150], 1e-5)
    assert graph.score_links([]).shape == (0,) and graph.score_links(HIDDEN[:2]).shape == (2,)
    with pytest.raises(KeyError, match="999"):
        graph.score_links([(1, 999)])
    with pytest.raises(ValueError, match="drop the empty rows"):
        graph.score_links(np.array([(1, 2), (np.nan, np.nan), (3, 4)]))


@pytest.mark.parametrize("directed", [False, True])
def test_likely_links_are_the_best_scored_new_ones(directed):
    model = Node2Vec(KNOWN, directed, **SMALL)
    given = (nx.DiGraph if directed else nx.Graph)(KNOWN.tolist())
    for node in 0, 77, 299:
        others = list(nx.non_neighbors(given, node))
        scores = model.score_links([(node, other) for other in others])
        expected = {others[at]: scores[at] for at in np.argsort(-scores)}
        found = model.likely_links(node, topn=1000)
        assert dict(found) == pytest.approx(expected, abs=1e-4)
        assert model.likely_links(node, topn=3) == found[:3]
        assert [other for other, _ in found[:3]] == list(expected)[:3]


def test_a_bipartite_graph_links_only_its_two_sides():
    model = Node2Vec(KNOWN, bipartite=True, **SMALL)
    assert {node[:6] for node, _ in model.likely_links("left:3", 500)} == {"right:"}
    assert model.score_links([(3, 40)]) == model.score_links([("left:3", "right:40")])
    assert model.score_links([("right:40", 3)]) == pytest.approx(model.score_links([(3, 40)]))
    with pytest.raises(ValueError, match="on one side"):
        model.update([("left:1", "left:2")])
    model.update([("right:40", "left:999")])
    assert "left:999" in model.wv and model.evaluate(HIDDEN).model.value > 0.8


def test_where_edges_close_only_squares_those_are_offered():
    edges = np.array(nx.convert_node_labels_to_integers(nx.grid_2d_graph(15, 15)).edges)
    model, hidden = Node2Vec(np.delete(edges, np.s_[::13], axis=0), **SMALL), edges[::13].tolist()
    assert np.mean([b in dict(model.likely_links(a, 5)) for a, b in hidden]) > 0.8
    found = dict(model.likely_links(100, None))
    assert model.score_links([(100, b) for b in found]) == pytest.approx(
        [*found.values()], abs=1e-4
    )


@pytest.mark.parametrize("directed", [False, True])
def test_paths_of_three_steps_are_a_product_of_matrices(directed):
    given = nx.gnp_random_graph(60, 0.15, seed=1, directed=directed)
    ways, ties = tables.ways(Node2Vec(given, walks=1).weights, directed), nx.to_numpy_array(given)
    expected = (ties / np.sqrt(ties.sum(0))) @ ties.T @ (ties / np.sqrt(ties.sum(1))[:, None])
    ends = np.nonzero(ties + np.eye(60) == 0)
    assert _core.three_steps(ways, *ends) == pytest.approx(expected[ends], 1e-5)
    found = np.array([_core.three_steps_from(ways, node) for node in given])
    assert found[ends] == pytest.approx(expected[ends], 1e-5)


def test_adamic_adar_and_auc_are_networkxs_and_scikit_learns(graph):
    expected = [score for *_, score in nx.adamic_adar_index(nx.Graph(KNOWN.tolist()), HIDDEN)]
    found = _core.adamic_adar(tables.ways(graph.weights, False), *HIDDEN.T)
    assert found == pytest.approx(expected, 1e-5) and found.any()
    auc = Auc.of(found[:100], found[100:] / 2)
    assert auc.value == pytest.approx(
        roc_auc_score(np.arange(150) < 100, [*found[:100], *found[100:] / 2])
    )


def test_evaluation_uses_only_hidden_edges(graph):
    result = graph.evaluate([*HIDDEN.tolist(), *KNOWN[:7].tolist(), (1, 999)])
    assert (result.edges, result.known, result.unknown) == (150, 7, 1)
    assert 0.5 < result.adamic_adar.value < result.model.value < 0.97
    before, own = graph.wv.vectors.copy(), graph.evaluate()
    assert own.edges == len(KNOWN) // 10 and abs(own.model.value - result.model.value) < 0.05
    assert np.array_equal(graph.wv.vectors, before)
    with pytest.raises(ValueError, match="not hidden"):
        graph.evaluate(KNOWN)
    noise = np.random.default_rng(0).integers(300, size=(4000, 2))
    assert abs(Node2Vec(noise, **SMALL).evaluate().model.value - 0.5) < 0.06


@pytest.mark.parametrize("directed", [False, True])
def test_new_nodes_join_the_space_of_the_old(directed):
    is_late = (EDGES % 10 == 0).any(axis=1)
    model = Node2Vec(EDGES[~is_late], directed, **SMALL)
    old, before = list(model.wv), model.wv.vectors.copy()
    model.update(EDGES[is_late])
    assert model.wv.index_to_key == [*old, *range(0, 300, 10)] and model.edge_count == len(EDGES)
    cosines = np.sum(model.wv[old] * before, axis=1) / 4
    stays = ~np.isin(old, EDGES[is_late])
    assert np.array_equal(model.wv[old][stays], before[stays]) and cosines.mean() > 0.97
    nearest = np.array(old)[(model.wv[range(0, 300, 10)] @ before.T).argmax(axis=1)]
    assert np.mean(nearest // 50 == np.arange(30) // 5) > 0.9


def test_a_new_nodes_own_rows_learn_to_predict_its_community():
    is_late = (EDGES % 10 == 0).any(axis=1)
    model = Node2Vec(EDGES[~is_late], **SMALL)
    old = np.array(list(model.wv))
    model.update(EDGES[is_late])
    inputs, outputs = model.weights["node_inputs"], model.weights["node_outputs"]
    are_near = old // 50 == np.arange(30)[:, None] // 5
    for own, others in (inputs, outputs), (outputs, inputs):
        scores, usual = own[270:] @ others[:270].T, own[:270] @ others[:270].T
        are_old_near = old // 50 == old[:, None] // 50
        gap = scores[are_near].mean() - scores[~are_near].mean()
        usual_gap = usual[are_old_near].mean() - usual[~are_old_near].mean()
        assert 1 < usual_gap / 2 < gap < 1.5 * usual_gap  # A new node has fewer walks.


def test_an_update_replaces_weights_and_removes_edges():
    model = Node2Vec([*KNOWN.tolist(), (0, "x")], **SMALL)
    before = model.wv.vectors.copy()
    model.update(KNOWN)
    model.update([])
    with pytest.raises(ValueError, match="weight -1"):
        model.update([("y", 1, 1), (1, 2, -1)])
    assert np.array_equal(model.wv.vectors, before)
    model.update([("x", 0, 0), *(("x", node, 2.5) for node in range(200, 205))])
    assert model.edge_count == len(KNOWN) + 5 and 0 in dict(model.likely_links("x", 300))
    assert all(node // 50 == 4 for node, _ in model.wv.most_similar("x", topn=5))


def test_new_nodes_take_spare_rows_that_no_other_model_has():
    model = Node2Vec(KNOWN, **SMALL)
    twin, before = KeyedVectors.from_vectors(list(model.wv), model.wv.vectors), model.wv.vectors
    model.update([("x", 1)])
    kept = model.wv["x"]
    twin.add_vectors(["y"], np.ones((1, 16)))
    assert np.shares_memory(model.wv.vectors, before) and np.array_equal(model.wv["x"], kept)
    model.update([(node, 1) for node in range(300, 500)])
    assert np.array_equal(model.wv["x"], kept) and len(model.wv) == 501


def test_links_follow_the_keys(graph):
    model, pairs = pickle.loads(pickle.dumps(graph)), HIDDEN[(HIDDEN != 0).all(axis=1)]
    model.wv.sort_by_descending_frequency()
    np.testing.assert_allclose(model.score_links(pairs), graph.score_links(pairs), atol=1e-5)
    model.wv.remove_keys([0])
    assert model.edge_count == (KNOWN != 0).all(axis=1).sum()


@pytest.mark.parametrize("copied", COPIES)
def test_a_copy_answers_and_goes_on_alike(copied):
    model = Node2Vec(nx.grid_2d_graph(4, 4), q=2, **SMALL)
    other = copied(model)
    for each in model, other:
        each.update([((0, 0), (9, 9))])
    assert other.wv.index_to_key == model.wv.index_to_key and other.q == 2
    assert other.likely_links((9, 9)) == model.likely_links((9, 9))


def assert_is_the_first_model(model):
    expected = json.loads((FIXTURES / "node2vec-2.json").read_text())
    assert dict(model.likely_links("Valjean", 3)) == pytest.approx(expected, abs=1e-4)
    model.update([("Hugo", "Valjean")])
    assert (model.q, model.edge_count) == (2, 255)


def test_the_first_file_opens():
    assert_is_the_first_model(Node2Vec.load(FIXTURES / "node2vec-2.zipfvec", mmap="r"))
    assert len(KeyedVectors.load(FIXTURES / "node2vec-2.zipfvec")) == 77


def test_the_first_pickle_opens():
    pytest.importorskip("numpy._core", reason="NumPy 2 wrote the arrays in this pickle")
    assert_is_the_first_model(pickle.loads((FIXTURES / "node2vec.pickle").read_bytes()))


def test_commands():
    np.savetxt(
        "known.csv", np.c_[KNOWN, KNOWN[:, 0] % 3 + 1], "%d", ",", header="a,b,n", comments=""
    )
    np.savetxt("hidden.txt", [*HIDDEN, (999, 1)], "%d")
    columns = "--source", "a", "--target", "b", "--weight", "n"
    train = "zipfvec", "train", "known.csv", "--model", "node2vec", "--json", "-o", "graph.zipfvec"
    said = json.loads(succeed(*train, *columns, "--directed", "--q", 2, "--vectors", "nodes.txt"))
    assert (said["edges"], said["directed"], said["weighted"]) == (len(KNOWN), True, True)
    assert community_purity(KeyedVectors.load_word2vec_format("nodes.txt")) > 0.9
    scored = json.loads(succeed("zipfvec", "eval", "graph.zipfvec", "hidden.txt", "--json"))
    assert scored["model"]["auc"] > max(0.8, scored["adamic_adar"]["auc"])
    assert "Adamic-Adar" in succeed("zipfvec", "eval", "graph.zipfvec")
    succeed("zipfvec", "update", "graph.zipfvec", "hidden.txt", "-o", "new.zipfvec")
    assert Node2Vec.load("new.zipfvec").edge_count == len(EDGES) + 1
    assert "--model node2vec" in refusal("zipfvec", "train", "known.csv", "-o", "x", "--directed")
    Path("known.csv").write_text("New York,Boston\n")
    assert "white space" in refusal(*train, "--vectors", "nodes.txt", "--walks", 1_000_000)
    assert "--hs" in refusal(*train, "--hs", 1)


def test_public_graphs(data):
    for name, least in ("cora", 0.92), ("blogcatalog", 0.96):
        result = Node2Vec(data / f"graphs/{name}-edges.txt", walks=10).evaluate()
        assert result.model.value > max(least, result.adamic_adar.value)
