"""What holds only for a graph with one kind of node."""

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.graph.relations import Graph, once_per_graph


def by_degree(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """The pairs, each with the end first that has more neighbours, or else better linked ones."""
    places = _places_by_degree(graph)
    return np.where((places[pairs[:, 0]] >= places[pairs[:, 1]])[:, None], pairs, pairs[:, ::-1])


@once_per_graph
def _places_by_degree(graph: Graph) -> np.ndarray:
    own = degrees(graph.adjacency)
    return np.argsort(np.lexsort([graph.adjacency @ own, own]))
