"""Retrievers for authors and papers that have no link yet."""

import numpy as np

from linkstack.common.matrices import Sparse, row_normalised
from linkstack.graph import Graph
from linkstack.graph.attributes import feature_links
from linkstack.graph.cold_start import guessed_embeddings
from linkstack.graph.nearest import nearest
from linkstack.graph.paths import hop, strongest
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.candidates import QueryRetriever, Retriever

MOST_FEATURES = 50


class ByAttributes(Retriever):
    """What users with the author's attributes link to, and items with the attributes of the author's papers."""

    name, needs = "attributes", ("attributes",)

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        of_authors, of_papers = feature_links(graph, 0), feature_links(graph, 1)
        like_users = hop(of_authors.features[authors], of_authors.shares)
        taste = strongest(hop(graph.link_weights[authors], of_papers.features), MOST_FEATURES)
        return row_normalised(like_users) + row_normalised(hop(taste, of_papers.postings))


class NewPapers(QueryRetriever):
    """The papers with no link whose attributes, vector and neighbours place them nearest to the author."""

    name, needs, weight = "new_papers", ("cold",), 0.5

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        nodes, is_new = guessed_embeddings(graph)["paper"], graph.is_cold(1) & graph.is_described[1]
        is_new &= True if queries.allowed is None else queries.allowed
        if not is_new.any():
            return Sparse((len(queries), graph.n_papers), dtype=np.float32)
        return nearest(graph, nodes, nodes[queries.author], count, is_new)
