"""Graph filters. An author's history is a signal on the papers, and two papers are neighbours if they share readers.

With R the links, each over the root of both its degrees, the filters are functions of P = R'R, whose eigenvalues
run from 0 for the highest frequency to 1 for the lowest.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, aligned_zeros, inverse, scaled, transposed
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.kernels import multiply_add

DAMPING = 0.25  # a signal is divided by this power of the papers' degrees before a filter, and multiplied after it
LANES = 32  # authors at a time. Their signals then stay in a core's cache


class LinkOperators(NamedTuple):
    """R and its transpose, and the signals that they filter."""

    to_authors: Sparse
    to_papers: Sparse
    signals: Sparse  # author by paper
    damping: np.ndarray  # each paper's factor in `signals`


@once_per_graph
def link_operators(graph: Graph) -> LinkOperators:
    """Normalise the graph's links for filtering."""
    links = graph.link_weights
    per_author, per_paper = inverse(links.sum(axis=1)), inverse(links.sum(axis=0))
    normalised, damping = scaled(links, per_author**0.5, per_paper**0.5), per_paper**DAMPING
    return LinkOperators(normalised, transposed(normalised), scaled(links, columns=damping), damping)


def chebyshev_terms(graph: Graph, authors: np.ndarray, order: int) -> Iterator[np.ndarray]:
    """The signals of up to LANES authors times T_k(2P - 1), for k from 0 to `order`, each as papers x LANES.

    They are exact, so each costs a pass over all the links. A term holds only until the one after next is asked for.
    """
    links, own = link_operators(graph), link_operators(graph).signals[authors].tocoo()
    term, earlier = (aligned_zeros(graph.n_papers, LANES) for _ in range(2))
    term[own.col, own.row] = own.data
    reached = aligned_zeros(graph.n_authors, LANES)
    nothing, minus_one = np.zeros(graph.n_authors, np.float32), np.full(graph.n_papers, -1, np.float32)
    yield term
    for k in range(order):
        multiply_add(links.to_authors, term, 1, reached, nothing, reached)
        earlier += term if k == 0 else 2 * term
        multiply_add(links.to_papers, reached, 2 if k == 0 else 4, earlier, minus_one, earlier)
        term, earlier = earlier, term
        yield term
