"""Papers that are close to an author in the graph, and so make hard non-links."""

import numpy as np

from linkstack.graph import Graph


def near_papers(graph: Graph, authors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Where a walk ends that goes to a paper, to one of its readers, and to a paper. Each author needs a link."""
    nodes = authors
    for edges in (graph.history, graph.readers, graph.history):
        nodes = edges.indices[rng.integers(edges.indptr[nodes], edges.indptr[nodes + 1])]
    return nodes
