"""node2vec on a graph with one kind of node, as a baseline."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import Range, Search
from linkstack.common.matrices import degrees, unit_rows
from linkstack.common.seeds import named_rng
from linkstack.embeddings.interface import Embedding
from linkstack.embeddings.walks import WalkSettings
from linkstack.graph import Graph

MOST_LINKS = 50_000  # that the regression learns from


class Node2Vec(Embedding):
    """node2vec: skip-gram on biased random walks between nodes of one kind (Grover and Leskovec, 2016).

    The walks go along links either way. The `regression` learns their direction, also from how a node's links divide
    into outward and inward ones.
    """

    name, needs = "node2vec", ("one_kind",)

    class Settings(WalkSettings):
        """A pair's score is the `cosine` of its two vectors, or a logistic `regression` on them and their product."""

        length: int = Field(default=40, ge=2, le=10_000)
        walks_per_node: PositiveInt = 10
        negatives: PositiveInt = 5
        learning_rate: PositiveFloat = 0.025
        decoder: Literal["cosine", "regression"] = "regression"

    search: ClassVar[Search] = {
        "p": [0.25, 0.5, 1, 2, 4],
        "q": [0.25, 0.5, 1, 2, 4],
        "dim": [16, 32, 64, 128],
        "window": Range(1, 10),
        "learning_rate": Range(0.01, 0.1, log=True),
        "decoder": ["cosine", "regression"],
    }

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        from linkstack.embeddings.walks.skipgram import embed

        rng = named_rng(fitting.seed, "node2vec")
        vectors = embed(graph.adjacency, self.settings, rng)
        if self.settings.decoder == "cosine":
            return np.vstack([unit_rows(vectors)] * 2)
        return _by_regression(graph, vectors, rng)


def _by_regression(graph: Graph, vectors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vectors whose dot products are the regression's log odds, up to a constant. It tells links from random pairs."""
    from sklearn.linear_model import LogisticRegression

    if graph.kind == "directed":
        vectors = np.column_stack([vectors, np.log((degrees(graph.history) + 1) / (degrees(graph.readers) + 1))])
    links = rng.permutation(graph.link_rows)[:MOST_LINKS]
    sources, targets = vectors[np.vstack([links, rng.integers(graph.n_authors - 1, size=links.shape)]).T]
    table, labels = np.hstack([sources * targets, sources, targets]), np.repeat([1, 0], len(links))
    of_both, of_source, of_target = LogisticRegression(max_iter=500).fit(table, labels).coef_.reshape(3, -1)
    if graph.kind == "undirected":
        of_source = of_target = (of_source + of_target) / 2
    ones = np.ones(len(vectors))
    as_source = np.column_stack([vectors * of_both, vectors @ of_source, ones])
    return np.vstack([as_source, np.column_stack([vectors, ones, vectors @ of_target])])
