"""Node2Vec: a graph's nodes as vectors, from random walks."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from zipfvec import _core
from zipfvec._types import Floats, PathLike
from zipfvec.corpus.edge_columns import Wanted
from zipfvec.corpus.edge_inputs import locations_in, read_edges
from zipfvec.corpus.edges import SIDES, Edges, new_graph
from zipfvec.corpus.inputs import Reading
from zipfvec.corpus.walks import WalkSettings
from zipfvec.evaluation.link_ranking import LinksResult
from zipfvec.graphs import smoothing, tables, trial, updating
from zipfvec.graphs.links import Links
from zipfvec.graphs.training import Training, usual_walks, usual_window
from zipfvec.io.columns import Layout
from zipfvec.io.headers import Name
from zipfvec.io.model_file import Stored
from zipfvec.io.paths import is_standard_stream
from zipfvec.io.saving import added_and_live
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.training.mpi import ranks_of
from zipfvec.training.ranks import Ranks
from zipfvec.training.settings import for_core
from zipfvec.vectors import checks, description
from zipfvec.vectors.access import changes, copies, query
from zipfvec.vectors.declared import held_by
from zipfvec.vectors.queries import Neighbours
from zipfvec.vectors.weights import Weights

Weight = Name | Literal[False] | None
OF_TRAINING = (
    "vector_size",
    "window",
    "negative",
    "sample",
    "alpha",
    "epochs",
    "seed",
    "deterministic",
    "shards",
    "precision",
)
"""The settings that it shares with `Word2Vec`."""
_SHARDS = 8


class Node2Vec(Saveable):
    """Gives each node of a graph a vector, and scores links. It trains skip-gram on random walks.

    Parameters
    ----------
    edges
        Files, a data frame, an array or pairs, with a row for each edge and perhaps its weight. Or
        a networkx graph, or a SciPy matrix. An edge that is listed again counts once, with its
        largest weight. A weight of 0 is no edge.
    directed : bool, optional
        Whether walks follow edges one way. By default, only in a directed networkx graph.
    p, q : float
        node2vec's biases. A step back has its weight over ``p``. One to a node that the node before
        has no edge to has it over ``q``.
    walks : int, optional
        From each node. By default about 20 in a sparse graph, 40 in a dense one and 10 in a very
        large one. There are more if they are short.
    window : int, optional
        The farthest step that counts as near. By default from 3 to 10, the most in a sparse graph.
    length : int
        The nodes in a walk, unless it meets a dead end.
    source, target, weight : str or int, optional
        A table's columns, by name or by place from 0. By default they are found from the table.
        ``weight`` may also name networkx's attribute, and False ignores any weights. Later
        calls take the same columns, where their tables have them.
    bipartite : bool, optional
        Whether the two columns number their nodes apart. Keys then begin with ``left:`` and
        ``right:``, as they do for a file that says so, or a sparse matrix that is not square.
    separator, encoding
        As for `Corpus.from_text`.
    epochs : int
        Each has walks of its own.
    comm
        An MPI communicator. Every rank needs all the edges, and takes its share of the walks.
    deterministic : bool
        Whether a seed gives the same vectors on any number of threads. At most ``shards`` of them
        then train, by default 8.
    vector_size, negative, sample, alpha, seed, workers, precision, progress, memory_mb, scratch
        As for `Word2Vec`.

    Attributes
    ----------
    wv : KeyedVectors
        The nodes' vectors, which have length 2, or are zeros for a node without edges. Their order
        is that of a networkx graph or a matrix, and otherwise sorted.

    Raises
    ------
    ValueError
        If there is no edge, a weight is negative or missing, or a column's meaning is unclear.
    """

    KIND = tables.KIND
    LOADS = (KIND,)
    _SETTINGS = ("directed", "bipartite", "p", "q", "walks", "length", *OF_TRAINING)
    _LOCAL = ("workers", "progress", "memory_mb", "scratch")

    def __init__(
        self,
        edges: Any,
        directed: bool | None = None,
        p: float = 1,
        q: float = 1,
        *,
        walks: int | None = None,
        length: int = 40,
        source: Name | None = None,
        target: Name | None = None,
        weight: Weight = None,
        bipartite: bool | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        vector_size: int = 128,
        window: int | None = None,
        negative: int = 5,
        sample: float = 0.001,
        alpha: float = 0.025,
        epochs: int = 1,
        seed: int = 1,
        workers: int | None = None,
        deterministic: bool = False,
        shards: int = 0,
        precision: str = "auto",
        comm: Any = None,
        progress: bool | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
    ) -> None:
        self.directed, self.bipartite, self.p, self.q = directed, bipartite, p, q
        self.walks, self.length, self.vector_size, self.window = walks, length, vector_size, window
        self.negative, self.sample, self.alpha, self.epochs = negative, sample, alpha, epochs
        self.seed, self.deterministic, self.shards = seed, deterministic, shards
        self.precision, self.progress, self.memory_mb, self.scratch = (
            precision,
            progress,
            memory_mb,
            scratch,
        )
        ranks = ranks_of(comm)
        self.workers = ranks.workers if workers is None else workers
        if directed not in (None, False, True):
            raise ValueError(f"directed must be True, False or None, not {directed!r:.60}")
        if ranks.size > 1 and any(map(is_standard_stream, locations_in(edges))):
            raise ValueError("every rank needs all the edges: name a file, and not standard input")
        with ranks.together():
            self._training(ranks)  # Refuses a bad setting before anything is read.
            shown = progress if ranks.leads else False
            wanted, layout = Wanted(source, target, weight), Layout(encoding, separator)
            found = read_edges(edges, wanted, layout, bipartite, shown)
            self.directed = bool(found.is_directed if directed is None else directed)
            self.bipartite, self._columns, keys = found.is_bipartite, found.columns, found.keys
            graph = new_graph(found, self.directed, workers or -1)
            del found
            self.wv = self._trained(keys, graph, ranks)

    def __repr__(self) -> str:
        return f"Node2Vec<{len(self.wv):,} nodes, {self.edge_count:,} edges>"

    def _training(self, ranks: Ranks) -> Training:
        values = {name: getattr(self, name) for name in OF_TRAINING}
        values |= {"sg": 1, "workers": self.workers, "init_range": 1}
        values["window"] = 1 if self.window is None else self.window
        values["shards"] = self.shards or _SHARDS * bool(self.deterministic)
        if not self.negative:
            raise ValueError("negative must be 1 or more, not 0")
        reading = Reading(for_core(values).thread_count, None, self.memory_mb, self.scratch)
        walks = WalkSettings(
            1 if self.walks is None else self.walks, self.length, self.p, self.q, self.seed
        )
        return Training(values, walks, reading, ranks, self.progress)

    def _trained(self, keys: list[Any], graph: Any, ranks: Ranks) -> KeyedVectors:
        self.window = usual_window(graph) if self.window is None else self.window
        if self.walks is None:
            first = self._training(ranks)
            self.walks = usual_walks(graph, first.walk_settings, first.reading)
        training, ways = self._training(ranks), tables.ways_of(graph, bool(self.directed))
        counts, inputs, outputs = training.run(graph)
        vectors, centres = smoothing.of_all(ways, inputs, training.reading.workers)
        wv = KeyedVectors.from_vectors(keys, vectors)
        wv.tokenizer = str.split
        wv.weights.put_attributes({"count": counts})
        found = {"node_inputs": inputs, "node_outputs": outputs, "centres": centres}
        wv.weights.put(found | tables.of_graph(graph))
        wv.weights.cached("ways", lambda: ways)
        return wv

    @property
    def weights(self) -> Weights:
        """The owner of the keys and tables."""
        return self.wv.weights

    @property
    @query
    def edge_count(self) -> int:
        """An undirected edge counts once."""
        graph, nodes = self._graph(), np.arange(len(self.wv))
        loops = np.count_nonzero(graph.weights_of(nodes, nodes))
        return len(graph.targets) if self.directed else (len(graph.targets) + int(loops)) // 2

    def _graph(self) -> _core.Graph:
        return tables.ways(self.weights, bool(self.directed))[0]

    def _links(self) -> Links:
        return Links.of(self.weights, bool(self.directed))

    def _sides(self) -> Any:
        """For a bipartite graph, whether each node is on the left."""
        keys = self.weights.keys
        are_left = lambda: np.array([str(key).startswith(SIDES[0]) for key in keys], bool)  # noqa: E731
        return self.weights.cached("sides", are_left) if self.bipartite else None

    def _read(self, edges: Any, wanted: Wanted, layout: Layout) -> Edges:
        wanted = wanted._replace(earlier=self._columns)
        return read_edges(edges, wanted, layout, self.bipartite, known=self.weights.rows)

    @query
    def score_links(
        self, pairs: Any, *, source: Name | None = None, target: Name | None = None
    ) -> Floats:
        """Score pairs of nodes, which may come in any form that edges do. Higher is likelier.

        A score is no probability. An unknown node raises `KeyError`.
        """
        found = self._read(pairs, Wanted(source, target, False), Layout())
        if found.has_gaps:
            raise ValueError("a row has no nodes, so it can have no score: drop the empty rows")
        rows = self.wv.lookup.rows(found.keys)
        return self._links().scores(rows[found.sources], rows[found.targets])

    @query
    def likely_links(self, node: Any, topn: int | None = 10) -> Neighbours:
        """Rank the nodes that this one has no edge to, by `score_links`.

        With ``bipartite`` they are those of the other side. ``topn=None`` gives all. An unknown
        node raises `KeyError`.
        """
        if self.bipartite and not str(node).startswith(SIDES):
            raise KeyError(f"name the node's side, as in 'left:{node}' or 'right:{node}'")
        if (topn := len(self.wv) if topn is None else topn) < 0:
            raise ValueError(f"topn must not be negative, not {topn}")
        row, sides = self.wv.lookup.row(node), self._sides()
        barred = np.zeros(len(self.wv), bool) if sides is None else sides == sides[row]
        rows, scores = self._links().best(row, topn, barred)
        return [
            (self.weights.keys[n], score)
            for n, score in zip(rows.tolist(), scores.tolist(), strict=True)
        ]

    @changes
    def update(
        self,
        edges: Any,
        *,
        source: Name | None = None,
        target: Name | None = None,
        weight: Weight = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """Add edges, which may have new nodes. Only the vectors at their ends move.

        A weight replaces that of a known edge, and 0 removes it. A new edge without one weighs 1.
        """
        found = self._read(edges, Wanted(source, target, weight), Layout(encoding, separator))
        training = self._training(Ranks())
        given = bool(self.directed), training.walk_settings, for_core(training.values)
        updating.update(self.weights, found, *given)

    @query
    def evaluate(
        self,
        edges: Any = None,
        *,
        source: Name | None = None,
        target: Name | None = None,
        weight: Weight = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> LinksResult:
        """Score `score_links` on edges that the model has not seen, beside the Adamic-Adar index.

        Without ``edges``, it hides a tenth of its own, and trains a trial model on the rest.
        """
        is_directed = bool(self.directed)
        if edges is None:
            known, hidden = trial.split(self._graph(), is_directed, self.seed)
            wv = self._trained(known.keys, new_graph(known, is_directed, -1), Ranks())
            links = Links(wv.weights, is_directed)
        else:
            found = self._read(edges, Wanted(source, target, weight), Layout(encoding, separator))
            hidden, _ = updating.as_rows(found, self.weights)
            links = self._links()
        return trial.judged(links, hidden, is_directed, self._sides(), self.seed)

    @copies
    def __getstate__(self) -> Stored:
        _, tensors = description.of_tables(self.weights, self.weights.names(self.KIND))
        state = {
            "wv": self.wv,
            "settings": {name: vars(self)[name] for name in self._SETTINGS},
            "columns": list(self._columns[:3]),
            **added_and_live(self, (*self._SETTINGS, "wv", "_columns"), self._LOCAL),
        }
        return Stored(self.KIND, state, tensors | tables.of_graph(self._graph()))

    def _restore(self, stored: Stored) -> None:
        state = stored.state
        vars(self).update(dict.fromkeys(self._LOCAL) | state.get("live", {}))
        vars(self).update({name: state["settings"][name] for name in self._SETTINGS})
        self._columns = Wanted(*state["columns"])
        self.wv = state["wv"] if "wv" in state else KeyedVectors.restored(stored)
        description.restore_tables(self.weights, stored, held_by(self.weights, self.KIND))

    def _require_fit(self) -> None:
        checks.require_tables(self.weights)
        self._training(Ranks())
        if self.weights["centres"].shape[0] != 2 or self.weights.counts.min(initial=0) < 0:
            raise ValueError("the graph's tables do not match")
        self._links()

    def _require_storable(self) -> None:
        checks.require_whole(self.weights, self.weights.names())
