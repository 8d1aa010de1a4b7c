"""A retriever by the nodes' own vectors, in a graph with one kind of node."""

from linkstack.common.matrices import Sparse, unit_rows
from linkstack.graph import Graph
from linkstack.graph.content import content_embeddings
from linkstack.graph.nearest import nearest
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.candidates import QueryRetriever


class NearestVectors(QueryRetriever):
    """The nodes whose vectors are nearest, once each is mixed with its neighbours'. It reaches a node with no links."""

    name, needs = "nearest_vectors", ("one_kind", "vectors")

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        both_sides = content_embeddings(graph)["smoothed"]
        nodes = both_sides[graph.n_authors :]
        wanted = unit_rows(nodes[queries.author] + queries.references @ nodes)
        return nearest(graph, both_sides, wanted, count, queries.allowed)
