"""Steps from a query's node to its neighbours and on, in a graph with one kind of node.

A step keeps at most WIDTH nodes, and a hub leads on to only as many. So the work for one node has a bound.
"""

from typing import Literal

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, scaled, transposed, with_entries, without_self
from linkstack.graph.paths import hop, strongest
from linkstack.graph.queries import Queries
from linkstack.graph.relations import Graph, once_per_graph

Direction = Literal["either", "out", "in"]  # along any link, from its source to its target, or back
WIDTH = 2000


@once_per_graph
def edges_of(graph: Graph, direction: Direction) -> Sparse:
    """Node by node: 1 where one step leads from the first to another."""
    if direction == "either" or graph.kind == "undirected":
        return graph.adjacency
    outward = without_self(graph.history, np.arange(graph.n_authors))
    return outward if direction == "out" else transposed(outward)


@once_per_graph
def steps_of(graph: Graph, direction: Direction, at_random: bool = False) -> Sparse:
    """The same, but a hub leads only to its best linked neighbours. A step `at_random` has its probability."""
    edges = edges_of(graph, direction)
    kept = strongest(scaled(edges, columns=degrees(graph.adjacency)), WIDTH)
    return scaled(with_entries(kept, np.ones(kept.nnz)), rows=inverse(degrees(edges)) if at_random else None)


def first_step(graph: Graph, queries: Queries, direction: Direction, at_random: bool = False) -> Sparse:
    """A row for each query: where one step leads from its node. A new node has links to its references."""
    if queries.are_authors or (direction == "in" and graph.kind == "directed"):
        return steps_of(graph, direction, at_random)[queries.author]
    given = queries.references
    return strongest(scaled(given, rows=inverse(degrees(given)) if at_random else None), WIDTH)


def next_step(queries: Queries, reached: Sparse, steps: Sparse) -> Sparse:
    """Where one more step leads. A node that stands in for a new one is passed over, since that has no way back."""
    further = hop(reached, steps, WIDTH)
    return further if queries.are_authors else without_self(further, queries.itself)
