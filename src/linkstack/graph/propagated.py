"""H_k = R C^k and G_k = S R C^k at given pairs, for links R, citations C and co-authors S, each row-normalised."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, row_normalised, transposed
from linkstack.common.store.arrays import Columns
from linkstack.graph import Graph
from linkstack.graph.paths import Batch, by_author, hop

TINY = 1e-9


def propagate(graph: Graph, links: Sparse, citations: Sparse, pairs: np.ndarray, h_hops: int, g_hops: int) -> Columns:
    """Return how much of an author's links reaches each pair's paper after each number of hops along `citations`.

    The columns h0 to h<h_hops> start from the author's own links, and g0 to g<g_hops> from their co-authors'.
    Both counts are at least 2.
    """
    links, citations, coauthors = map(row_normalised, (links, citations, graph.coauthors))
    arrivals = transposed(citations)

    def follow(batch: Batch) -> Columns:
        found = {}
        own, teams = links[batch.authors], hop(coauthors[batch.authors], links)
        for name, rows, hops in (("h", own, h_hops), ("g", teams, g_hops)):
            found[f"{name}0"] = batch.at(rows)
            for k in range(1, hops):
                if k > 1:
                    rows = hop(rows, citations)
                found[f"{name}{k}"] = batch.through(rows, arrivals)
            found[f"{name}{hops}"] = batch.two_steps_on(rows, arrivals)
        return found

    return by_author(pairs, follow)


def popularity(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """Return, for each pair, one more than the number of its paper's links and citation neighbours."""
    return (1 + degrees(graph.readers) + degrees(graph.neighbours))[pairs[:, 1]]
