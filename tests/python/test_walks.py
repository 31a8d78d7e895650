"""Random walks, against node2vec's definition."""

from collections import Counter, defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from zipfvec import Corpus, Word2Vec


def drawn_graph(is_weighted, is_directed):
    """With a hub, leaves, triangles and a loop."""
    graph = nx.gnp_random_graph(9, 0.4, seed=1, directed=is_directed)
    graph.add_edges_from([*((0, n) for n in range(1, 12)), (11, 0), (3, 3)])
    for at, edge in enumerate(graph.edges):
        graph.edges[edge]["weight"] = [0.1, 1, 7, 2.5, 0.4][at % 5] if is_weighted else 1
    return graph


def exact_chances(graph, before, here, p, q):
    def bias(to):
        return (
            1 if before is None else 1 / p if to == before else 1 if to in graph[before] else 1 / q
        )

    odds = {to: edge["weight"] * bias(to) for to, edge in graph[here].items()}
    return {to: own / sum(odds.values()) for to, own in odds.items()}


@pytest.mark.parametrize("is_directed", [False, True], ids=["undirected", "directed"])
@pytest.mark.parametrize("is_weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    ("p", "q"),
    [(1, 1), (0.25, 4), (4, 0.25), (0.25, 0.25), (4, 4), (0.5, 1), (0.1, 0.5), (300, 200)],
)
def test_steps_are_drawn_with_their_exact_chances(p, q, is_weighted, is_directed):
    graph, steps = drawn_graph(is_weighted, is_directed), defaultdict(Counter)
    for walk in Corpus.from_graph(graph, walks=1000, length=8, p=p, q=q):
        for before, (here, to) in zip([None, *walk], pairwise(walk), strict=False):
            steps[before, here][to] += 1
    statistic = freedom = 0
    for (before, here), found in steps.items():
        chances, total = exact_chances(graph, before, here, p, q), sum(found.values())
        assert found.keys() <= chances.keys()
        cells = [(found[to], total * own) for to, own in chances.items() if total * own > 5]
        statistic += sum((seen - due) ** 2 / due for seen, due in cells)
        freedom += len(cells) - sum(due for _, due in cells) / total
    assert freedom > 20 and stats.chi2.sf(statistic, freedom) > 1e-4


def test_a_few_steps_need_no_tables_and_have_the_same_chances():
    rows = [(a, (a + n) % 3000, n) for a in range(3000) for n in (1, 3)]
    steps = [(b - a) % 3000 for a, b in Corpus.from_graph(rows, 1, 2, directed=True)]
    assert np.mean(np.equal(steps, 3)) == pytest.approx(0.75, abs=0.03)


def test_extreme_biases_end():
    ring = nx.cycle_graph(9)
    assert all(len(set(walk)) == 9 for walk in Corpus.from_graph(ring, 3, 9, p=1e9))
    assert all(len(set(walk)) == 2 for walk in Corpus.from_graph(ring, 3, 9, p=1e-9))
    assert all(len(walk) == 9 for walk in Corpus.from_graph(nx.star_graph(99), 3, 9, 1e9, 1e9))


def test_a_seed_gives_the_same_walks_on_any_threads_and_for_any_order_of_edges():
    edges = np.random.default_rng(0).integers(400, size=(3000, 2))

    def walks(edges=edges, **options):
        return list(Corpus.from_graph(edges, 12, p=0.5, q=2, **options))

    first = walks(workers=1)
    assert first == walks(workers=7) == walks(edges[::-1, ::-1], memory_mb=1) != walks(seed=2)
    assert Counter(walk[0] for walk in first) == dict.fromkeys(range(400), 12)
    assert {*map(len, first)} == {40} and len(set(map(tuple, first))) == len(first)


def test_a_walk_stops_at_a_dead_end():
    graph = nx.path_graph("abc", nx.DiGraph)
    graph.add_node("d")
    corpus = Corpus.from_graph(graph, walks=2)
    assert sorted(map("".join, corpus)) == sorted(["abc", "bc", "c", "d"] * 2)
    corpus.save("walks.ids")
    wv = Word2Vec(Corpus.load("walks.ids"), min_count=1).wv
    assert {key: wv.get_vecattr(key, "count") for key in wv} == {"a": 2, "b": 4, "c": 6, "d": 2}


@pytest.mark.parametrize("bad", [{"p": 0}, {"q": np.nan}, {"walks": 0}, {"length": 1}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        Corpus.from_graph([(1, 2)], **bad)
