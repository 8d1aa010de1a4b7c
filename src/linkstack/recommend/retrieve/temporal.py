"""The built-in retrievers that know about time, and that serve a new reader or a draft as well as a known author."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, scaled, unit_rows
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.content import filled_vectors
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.decayed_paths import decayed_paths_of, joined, topics_of
from linkstack.graph.nearest import nearest
from linkstack.graph.queries import Queries
from linkstack.graph.timeline import timeline_of
from linkstack.recommend.retrieve.candidates import QueryRetriever, same_for_all

# What a draft itself says outweighs what its authors did before.
SEED_WEIGHTS = {"given": 3, "text": 2, "recent": 1, "own": 0.5, "past": 0.3}


def _by_paths(graph: Graph, queries: Queries, team: str, **paths: float) -> Sparse:
    weights = {f"{seed}_{path}": SEED_WEIGHTS[seed] * own for seed in SEED_WEIGHTS for path, own in paths.items()}
    return joined(decayed_paths_of(graph, queries), weights | {team: 0.5})


class CitedLately(QueryRetriever):
    """What the recent works that are most like the query cite, and what its peers and co-authors cited lately."""

    name, weight = "cited_lately", 3.0

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        return _by_paths(graph, queries, "team_cites", co_cited=1, co_cited_ever=0.5, peers_cite=0.5, references=0.3)


class NewNearby(QueryRetriever):
    """New papers that share references or authors with the query's. It needs no citation of them."""

    name, weight = "new_nearby", 1.5

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        near = _by_paths(graph, queries, "team_wrote", coupled=1, followers=1, authors_wrote=0.3, peers_wrote=0.3)
        return scaled(near, columns=_prospects(graph))


class AtHand(QueryRetriever):
    """What a draft's authors wrote or cited before, and the papers whose text is most like it."""

    name = "at_hand"

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        weights = {"text_direct": 1, "own_direct": 1, "recent_direct": 1, "past_direct": 0.5}
        return joined(decayed_paths_of(graph, queries), weights)


class OnTopic(QueryRetriever):
    """Papers whose vectors are near the query's, the new ones first."""

    name, needs, weight = "on_topic", ("vectors",), 0.5

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        topics = topics_of(graph, queries)
        wanted = unit_rows(2 * topics["draft"] + 2 * topics["given"] + topics["recent"] + topics["own"])
        found = nearest(graph, filled_vectors(graph)[0], wanted, count, queries.allowed)
        return scaled(found, columns=1 + timeline_of(graph).fast / 4)


class Rising(QueryRetriever):
    """The papers that are cited most lately, and then the newest. They fill a list that would be short."""

    name, weight = "rising", 0.3

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        return same_for_all(graph, _popularity(graph), queries, count)


@once_per_graph
def _prospects(graph: Graph) -> np.ndarray:
    return timeline_of(graph).prospects(decayed_edges(graph).recent_citations)


@once_per_graph
def _popularity(graph: Graph) -> np.ndarray:
    time, edges = timeline_of(graph), decayed_edges(graph)
    exists = time.is_dated | (degrees(graph.cites) + degrees(edges.writers) > 0)
    exists[graph.load_words()[:, 0]] = True  # `graph.words` is large, and an author's list has no other use for it
    return edges.recent_citations + exists * time.slow / 100
