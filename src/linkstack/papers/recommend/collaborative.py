"""The built-in retrievers that go by the links alone: papers' neighbours, graph filters and trained embeddings."""

import numpy as np
from numpy.polynomial import Chebyshev
from pydantic import Field, NonNegativeFloat, PositiveFloat

from linkstack.core.matrices import Sparse, degrees, inverse, scaled, transposed, with_entries
from linkstack.core.settings import Section
from linkstack.core.store.arrays import chunks_of
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.filters import LANES, chebyshev_terms, link_operators
from linkstack.papers.graph.nearest import highest, nearest
from linkstack.papers.graph.paths import hop
from linkstack.papers.graph.peers import find_similar_papers
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.retrieval import Retriever


@once_per_graph
def _to_papers_they_rebuild(graph: Graph) -> Sparse:
    ridge = find_similar_papers(graph).ridge
    return transposed(with_entries(ridge, ridge.data.clip(min=0)))


class ItemNeighbours(Retriever):
    """Item kNN: the papers with the same readers as the author's, by the sum of their cosines."""

    name = "item_knn"

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(graph.link_weights[authors], find_similar_papers(graph).known)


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
