"""The built-in retrievers for known authors, where there are no dates."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, degrees, row_normalised, scaled, with_entries
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.content import content_embeddings
from linkstack.graph.nearest import nearest
from linkstack.graph.paths import hop
from linkstack.graph.peers import find_peers
from linkstack.graph.queries import Queries
from linkstack.graph.works import infer_works
from linkstack.recommend.retrieve.candidates import QueryRetriever, Retriever, same_for_all


class _Steps(NamedTuple):
    ridge: Sparse
    to_neighbours: Sparse
    to_citing: Sparse
    to_team: Sparse


@once_per_graph
def _steps(graph: Graph) -> _Steps:
    ridge = find_peers(graph).ridge
    return _Steps(
        with_entries(ridge, ridge.data.clip(min=0)),
        scaled(graph.neighbours, rows=(degrees(graph.neighbours) + 1) ** -0.5),
        scaled(graph.cited_by, rows=(degrees(graph.cited_by) + 1) ** -0.5, columns=1 / (degrees(graph.cites) + 3)),
        row_normalised(graph.coauthors),
    )


class Ridge(Retriever):
    """What similar authors cite, weighted by a ridge filter that counts a team as one."""

    name, weight = "ridge", 2.0

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(_steps(graph).ridge[authors], find_peers(graph).unit_history)


class Peers(Retriever):
    """What similar authors cite, weighted by their squared cosines."""

    name, weight = "peers", 2.0

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(find_peers(graph).shares[authors], graph.link_weights)


class Citations(Retriever):
    """Papers that cite the author's, or are cited by them."""

    name, needs = "citations", ("citations",)

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(graph.own_papers[authors], _steps(graph).to_neighbours)


class CoCitations(Retriever):
    """Papers that are cited beside the author's."""

    name, needs = "co_citations", ("citations",)

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        covered = hop(graph.own_papers[authors], _steps(graph).to_citing)
        return hop(with_entries(covered, covered.data**2), graph.cites)


class OwnWorks(Retriever):
    """The references of what the author probably wrote."""

    name, needs = "own_works", ("citations",)

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(infer_works(graph).written[authors], graph.cites)


class Team(Retriever):
    """What co-authors cite."""

    name, needs, weight = "team", ("coauthors",), 0.25

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        return hop(_steps(graph).to_team[authors], graph.link_weights)


class Content(QueryRetriever):
    """Papers whose vectors are near the author's. It reaches a paper with no edges."""

    name, needs, weight = "content", ("vectors",), 2.0

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        nodes = content_embeddings(graph)["smoothed"]
        return nearest(
            graph, nodes, graph.own_papers[queries.author] @ nodes[graph.n_authors :], count, queries.allowed
        )


class Popular(QueryRetriever):
    """The papers with the most links and citations, which fill a list that would be short."""

    name, weight = "popular", 0.01

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        return same_for_all(graph, _popularity(graph), queries, count)


@once_per_graph
def _popularity(graph: Graph) -> np.ndarray:
    return degrees(graph.readers) + degrees(graph.cited_by)
