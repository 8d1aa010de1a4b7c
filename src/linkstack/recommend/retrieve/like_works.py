"""The retriever of the built-in model."""

from linkstack.common.matrices import Sparse
from linkstack.common.sparse_vectors import SparseVector, as_matrix
from linkstack.graph import Graph
from linkstack.graph.neighbourhoods import neighbourhoods
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.candidates import QueryRetriever


class ByLikeWorks(QueryRetriever):
    """What the works cite that are most like the query in references, words or people, and those works themselves."""

    name, weight = "by_like_works", 3.0

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        rows = [SparseVector(near.papers, near.scores) for near in neighbourhoods(graph, queries, count)]
        return as_matrix(rows, graph.n_papers)
