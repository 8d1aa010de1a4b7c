"""Paths of two to four steps from a query's node, which may be new to the graph."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, row_maxima
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import QueryBlock
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import Batch
from linkstack.graph.queries import Queries
from linkstack.graph.steps import Direction, first_step, next_step, steps_of
from linkstack.graph.timeline import faded, timeline_of

HALF_LIFE = 0.1  # as a share of the time that the links span


@once_per_graph
def _recent_steps(graph: Graph) -> Sparse:
    """A step either way, at random, which counts for less the longer ago its link was last made."""
    dated = np.flatnonzero(~np.isnan(graph.link_dates))
    ages = (timeline_of(graph).now - graph.link_dates[dated]).clip(0)
    weights = faded(ages, HALF_LIFE * ages.max(initial=1e-9))
    recent = Sparse((weights, tuple(graph.link_rows[dated].T)), shape=graph.adjacency.shape)
    return steps_of(graph, "either", True).multiply(recent.maximum(recent.T)).tocsr()


class ShortPaths(QueryBlock):
    """Both degrees, the neighbours in common, and the chance that a walk of up to four steps ends at the other node."""

    name, family, needs = "short_paths", "walks", ("one_kind",)
    outputs = ("{own_,}degree", "walk{2,3,4}*", "common*", "*_links", "recent*")

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        batch, degree = Batch.of_rows(len(queries), pairs), degrees(graph.adjacency)
        own = batch.per_pair(degree[queries.author] + degrees(queries.references))
        found, other = {"own_degree": own, "degree": degree[pairs[:, 1]]}, degree[pairs[:, 1]]
        common = batch.at(next_step(queries, first_step(graph, queries, "either"), steps_of(graph, "either")))
        found |= {"common": common, "common_share": common * inverse(other), "common_own_share": common * inverse(own)}
        reached = start = first_step(graph, queries, "either", at_random=True)
        for length in (2, 3, 4):
            reached = next_step(queries, reached, steps_of(graph, "either", True))
            chance = batch.at(reached)
            found[f"walk{length}"], found[f"walk{length}_back"] = chance, chance * own * inverse(other)
            found[f"walk{length}_share"] = chance * batch.per_pair(inverse(row_maxima(reached)))
        if graph.kind == "directed":
            found |= _by_direction(graph, queries, batch)
        if graph.has("dates"):
            recent = _recent_steps(graph)
            found["recent_degree"] = (recent.sum(axis=1) * degree)[pairs[:, 1]]
            found["recent_last_step"] = batch.at(next_step(queries, start, recent))
            lately = recent[queries.author] if queries.are_authors else start
            found["recent_steps"] = batch.at(next_step(queries, lately, recent))
        return found


def _by_direction(graph: Graph, queries: Queries, batch: Batch) -> Columns:
    ways: tuple[Direction, ...] = ("out", "in")
    found = {"reverse_links": batch.at(first_step(graph, queries, "in"))}
    found |= {"out_links": degrees(graph.history)[batch.papers], "in_links": degrees(graph.readers)[batch.papers]}
    for first in ways:
        for last in ways:
            reached = next_step(queries, first_step(graph, queries, first, True), steps_of(graph, last, True))
            found[f"walk2_{first}_{last}"] = batch.at(reached)
            if last != first:  # on from the nodes that link alike, or are linked alike
                found[f"walk3_{first}_{last}_out"] = batch.at(next_step(queries, reached, steps_of(graph, "out", True)))
    return found
