"""Papers that are close to an author in the graph, and so make hard non-links."""

import numpy as np

from linkstack.graph import Graph


def near_papers(graph: Graph, authors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Where a walk ends that goes to a paper, to one of its readers, and to a paper. Each author needs a link.

    With one kind of node, it has two steps, and stays put at a node that is linked to itself alone.
    """
    nodes = authors.copy()
    for edges in [graph.adjacency] * 2 if graph.has_one_kind else (graph.history, graph.readers, graph.history):
        first, end = edges.indptr[nodes], edges.indptr[nodes + 1]
        nodes[first < end] = edges.indices[rng.integers(first[first < end], end[first < end])]
    return nodes
