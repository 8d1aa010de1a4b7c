"""The built-in retrievers that go by the links alone: papers' neighbours, graph filters and trained embeddings."""

from typing import ClassVar

import numpy as np
from numpy.polynomial import Chebyshev
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from linkstack.common.components.search import Range, Search
from linkstack.common.matrices import Sparse, degrees, inverse, scaled, transposed, with_entries
from linkstack.common.settings import Section
from linkstack.common.store.arrays import chunks_of
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.filters import LANES, chebyshev_terms, link_operators
from linkstack.graph.nearest import highest, nearest
from linkstack.graph.paths import hop
from linkstack.graph.peers import KNOWN_PAPERS, by_shared_readers, find_similar_papers
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.candidates import Retriever


@once_per_graph
def _to_papers_they_rebuild(graph: Graph) -> Sparse:
    ridge = find_similar_papers(graph).ridge
    return transposed(with_entries(ridge, ridge.data.clip(min=0)))


class ItemNeighbours(Retriever):
    """Item kNN: the papers with the same readers as the author's, by the sum of their cosines."""

    name = "item_knn"

    class Settings(Section):
        """How two papers' readers are compared."""

        neighbours: PositiveInt = KNOWN_PAPERS
        activity: NonNegativeFloat = 0.5  # a shared reader counts less by this power of their number of papers
        asymmetry: float = Field(default=0.5, ge=0, le=1)  # above 0.5, the cosine favours rarely read papers
        shrink: NonNegativeFloat = 0  # readers that are added to each paper, so that sharing a few counts less

    search: ClassVar[Search] = {
        "neighbours": Range(20, 1000, log=True),
        "activity": Range(0.0, 1.5),
        "asymmetry": Range(0.0, 1.0),
        "shrink": Range(0.1, 100.0, log=True),
    }

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        as_the_blocks_have_them = self.settings == self.Settings()
        cosines = find_similar_papers(graph).known if as_the_blocks_have_them else _cosines(graph, self.settings)
        return hop(graph.link_weights[authors], cosines)


@once_per_graph
def _cosines(graph: Graph, settings: ItemNeighbours.Settings) -> Sparse:
    links, readers = graph.link_weights, (degrees(graph.history) + 1) ** -settings.activity
    sizes = inverse(readers @ links.power(2) + settings.shrink * readers[graph.link_rows[:, 0]].mean())
    start, end = sizes ** (1 - settings.asymmetry), sizes**settings.asymmetry
    return by_shared_readers(links, start, readers, end, settings.neighbours)


class ItemRidge(Retriever):
    """The same by a ridge filter, which counts papers that are always read together as one."""

    name, weight = "item_ridge", 2.0

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(find_similar_papers(graph).unit_history[authors], _to_papers_they_rebuild(graph))


class GraphFilter(Retriever):
    """A polynomial filter plus the low-pass one, as in GF-CF and ChebyCF. Its cost grows with authors times links."""

    name, reads, weight = "graph_filter", ("low_pass",), 2.0

    class Settings(Section):
        """The polynomial stands in for x (1 + ridge) / (x + ridge) of the eigenvalue x. At order 1 it is x itself."""

        order: int = Field(default=1, ge=1, le=32)
        ridge: PositiveFloat = 1.0
        low_pass: NonNegativeFloat = 0.3  # the weight of that filter

    search: ClassVar[Search] = {"order": Range(1, 4), "ridge": Range(0.03, 3.0, log=True), "low_pass": Range(0.0, 1.0)}

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        order, ridge, nodes = self.settings.order, self.settings.ridge, self.embeddings["low_pass"]
        points = (1 - np.cos(np.linspace(0, np.pi, order + 1))) / 2
        factors = Chebyshev.fit(points, points * (1 + ridge) / (points + ridge), order, domain=(0, 1)).coef.tolist()
        scores = np.float32(self.settings.low_pass) * nodes[authors] @ nodes[graph.n_authors :].T
        undamping = inverse(link_operators(graph).damping)
        for lanes in chunks_of(len(authors), LANES):
            terms = zip(factors, chebyshev_terms(graph, authors[lanes], order), strict=True)
            filtered = np.asarray(sum(factor * term for factor, term in terms))
            scores[lanes] += filtered.T[: lanes.stop - lanes.start] * undamping
        return highest(scores, count)


class ByEmbedding(Retriever):
    """A base for a retriever that `reads` one embedding model, and proposes the highest dot products."""

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        (nodes,) = self.embeddings.values()
        found = nearest(graph, nodes, nodes[queries.author], count, queries.allowed)
        has_edges = degrees(graph.weighted) > 0  # training leaves any other node with the vector that it drew
        return scaled(found, has_edges[queries.author], has_edges[graph.n_authors :])


class ByLowPass(ByEmbedding):
    """The papers that the history reaches through the low-pass filter."""

    name, reads = "low_pass", ("low_pass",)


class ByContrastive(ByEmbedding):
    """The papers nearest to the author in the contrastive LightGCN."""

    name, reads = "contrastive", ("contrastive",)


class ByLightGCN(ByEmbedding):
    """The papers that the LightGCN ensemble scores highest."""

    name, reads = "lightgcn", ("lightgcn",)
