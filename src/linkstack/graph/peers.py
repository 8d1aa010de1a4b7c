"""Which authors resemble which, and which papers, by the links alone."""

from typing import NamedTuple

import numba
import numpy as np

from linkstack.common.matrices import (
    Sparse,
    degrees,
    row_normalised,
    scaled,
    transposed,
    unit_length,
    with_entries,
    without_self,
)
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import Parts, hop, parts_of, strongest

KNOWN_COSINES, NEAREST = 400, 150
KNOWN_PAPERS, NEAREST_PAPERS = 200, 64
RIDGE_PENALTY, RIDGE_SWEEPS = 1.0, 10


class Peers(NamedTuple):
    """How alike the authors' histories are: what gives any author's cosines, and weights for their nearest others."""

    unit_history: Sparse  # rows of length 1, in which a rarely read paper weighs more
    unit_readers: Sparse  # its transpose
    shares: Sparse  # the squared cosines of each author's nearest others, as shares of 1
    ridge: Sparse  # the weights that best rebuild an author's history from the nearest others'

    def cosines(self, authors: np.ndarray) -> Sparse:
        """Return these authors' cosines with every other author, a row each."""
        return without_self(hop(self.unit_history[authors], self.unit_readers), authors)


@once_per_graph
def find_peers(graph: Graph) -> Peers:
    """Compare the authors by the papers that they link to, and find and weigh each one's nearest others."""
    history, readers, _, nearest, ridge = _compare_rows(
        graph.link_weights, degrees(graph.readers), KNOWN_COSINES, NEAREST
    )
    return Peers(history, readers, row_normalised(with_entries(nearest, nearest.data**2)), ridge)


class SimilarPapers(NamedTuple):
    """The same from the other side: how alike the papers' readers are."""

    unit_history: Sparse  # author by paper, with columns of length 1, in which an author who reads little weighs more
    known: Sparse  # the cosines of each paper's nearest others
    ridge: Sparse  # the weights that best rebuild a paper's readers from those of the very nearest


@once_per_graph
def find_similar_papers(graph: Graph) -> SimilarPapers:
    """Compare the papers by their readers, and find and weigh each one's nearest others."""
    readers = transposed(graph.link_weights)
    _, history, known, _, ridge = _compare_rows(readers, degrees(graph.history), KNOWN_PAPERS, NEAREST_PAPERS)
    return SimilarPapers(history, known, ridge)


def _compare_rows(rows: Sparse, column_degrees: np.ndarray, n_known: int, n_nearest: int) -> tuple[Sparse, ...]:
    """The rows at length 1, their transpose, each one's highest cosines at two depths, and its ridge weights."""
    rows = scaled(rows, columns=(column_degrees + 1) ** -0.25)
    rows = unit_length(rows)
    columns, everyone = transposed(rows), np.arange(rows.shape[0])
    cosines = hop(rows, columns, n_known)
    known, nearest = (without_self(kept, everyone) for kept in (cosines, strongest(cosines, n_nearest)))
    ridge = _local_ridge(parts_of(nearest), parts_of(known), n_nearest)
    return rows, columns, known, nearest, with_entries(nearest, ridge)


def by_shared_readers(links: Sparse, start: np.ndarray, via: np.ndarray, end: np.ndarray, keep: int) -> Sparse:
    """Paper by paper: the `keep` highest sums over shared readers, with a factor for each of a path's three nodes."""
    found = hop(scaled(transposed(links), start, via), scaled(links, columns=end), keep)
    return without_self(found, np.arange(links.shape[1]))


@numba.njit(fastmath=True, cache=True)
def _local_ridge(nearest: Parts, known: Parts, most: int) -> np.ndarray:
    """For each author, solve (K + penalty) w = k over the nearest others, by Gauss-Seidel.

    This is EASE on the author side, without the dense Gram matrix. Two peers who resemble each
    other share their weight, so a team that cites as one counts as one.
    """
    (starts, peers, cosines), (known_starts, known_peers, known_cosines) = nearest, known
    # Anyone who is not near is written to a spare column, which is quicker than a test.
    weights, slot = np.zeros(len(peers), np.float32), np.full(len(starts) - 1, most, np.uint32)
    for author in range(len(starts) - 1):
        near, first = peers[starts[author] : starts[author + 1]], np.int64(starts[author])
        count, gram = len(near), np.zeros((len(near), most + 1), np.float32)
        for i in range(count):
            slot[near[i]] = i
        for i in range(count):
            for entry in range(known_starts[near[i]], known_starts[near[i] + 1]):
                gram[i, slot[known_peers[entry]]] = known_cosines[entry]
        for i in range(count):
            gram[i, i] = 1 + RIDGE_PENALTY
            for j in range(i):  # only one of the two may know the other
                gram[i, j] = gram[j, i] = max(gram[i, j], gram[j, i])
        residual = cosines[first : first + count].copy()
        for _ in range(RIDGE_SWEEPS):
            for i in range(count):
                change = residual[i] / gram[i, i]
                weights[first + i] += change
                for j in range(count):
                    residual[j] -= change * gram[i, j]
        for i in range(count):
            slot[near[i]] = most
    return weights
