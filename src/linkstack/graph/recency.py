"""How recent each paper is, from citations alone: a paper is newer than those that it cites."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import cg

from linkstack.graph import Graph, once_per_graph

PULL_TO_ZERO = 0.3


@once_per_graph
def recency(graph: Graph) -> np.ndarray:
    """Give each paper a number that is higher the newer it is, judging by citations.

    It is the least-squares fit of recency[citing] - recency[cited] = 1 (SpringRank).
    """
    springs = graph.cites + graph.cited_by
    stiffness = springs.sum(axis=1) + PULL_TO_ZERO
    force = graph.cites.sum(axis=1) - graph.cited_by.sum(axis=1)
    return cg(sp.diags_array(stiffness) - springs, force, rtol=1e-4, M=sp.diags_array(1 / stiffness))[0]
