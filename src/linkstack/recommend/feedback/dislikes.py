"""Fewer like these: lower the scores of the papers that resemble one which the reader turned down."""

import numpy as np

from linkstack.common.matrices import Sparse, unit_length
from linkstack.graph import Graph
from linkstack.graph.index import index_of

# A paper at these cosines with a disliked one keeps half of its score, and one twice as close a seventeenth.
HALVING = {"edges": 0.1, "vectors": 0.6, "words": 0.2}
STEEPNESS = 4


def discounts(graph: Graph, disliked: Sparse, pairs: np.ndarray) -> np.ndarray:
    """A factor from 0 to 1 for each (query, paper), by the references, citers, readers and content that it shares."""
    factors = np.ones(len(pairs))
    for query in np.flatnonzero(np.diff(disliked.indptr)):
        rows = pairs[:, 0] == query
        papers, unwanted = pairs[rows, 1], disliked[[query]].indices
        by_edges = [
            (unit_length(edges[papers]) @ unit_length(edges[unwanted]).T).toarray()
            for edges in (graph.cites, graph.cited_by, graph.readers)
        ]
        by_vectors = graph.vectors[papers] @ graph.vectors[unwanted].T
        similarity = np.maximum(np.mean(by_edges, axis=0) / HALVING["edges"], by_vectors / HALVING["vectors"])
        if not graph.has("vectors") and (words := index_of(graph).words).nnz:
            similarity = np.maximum(similarity, (words[papers] @ words[unwanted].T).toarray() / HALVING["words"])
        factors[rows] = 1 / (1 + similarity.max(axis=1) ** STEEPNESS)
    return factors
