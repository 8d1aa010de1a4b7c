"""Which authors resemble which, as sparse author-by-author matrices."""

from typing import NamedTuple

import numba
import numpy as np

from linkstack.core.matrices import (
    Sparse,
    degrees,
    inverse,
    row_lengths,
    row_normalised,
    scaled,
    transposed,
    with_entries,
)
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.paths import hop

KNOWN_COSINES, NEAREST = 400, 150
RIDGE_PENALTY, RIDGE_SWEEPS = 1.0, 10


class Peers(NamedTuple):
    """How alike the authors' histories are: what gives any author's cosines, and weights for their nearest others."""

    unit_history: Sparse  # rows of length 1, in which a rarely read paper weighs more
    unit_readers: Sparse  # its transpose
    nearest: Sparse  # the cosines of each author's nearest others
    shares: Sparse  # their squares, as shares of 1
    ridge: Sparse  # the weights that best rebuild an author's history from the nearest others'

    def cosines(self, authors: np.ndarray, keep: int | None = None) -> Sparse:
        """Return these authors' cosines with every other author, a row each. `keep` prunes a row to its largest."""
        return without_self(hop(self.unit_history[authors], self.unit_readers, keep), authors)


@once_per_graph
def find_peers(graph: Graph) -> Peers:
    """Compare the authors by the papers that they link to, and find and weigh each one's nearest others."""
    history = scaled(graph.link_weights, columns=(degrees(graph.readers) + 1) ** -0.25)
    history = scaled(history, rows=inverse(row_lengths(history)))
    readers, everyone = transposed(history), np.arange(graph.n_authors)
    known, nearest = (without_self(hop(history, readers, keep), everyone) for keep in (KNOWN_COSINES, NEAREST))
    ridge = _local_ridge(nearest.indptr, nearest.indices, nearest.data, known.indptr, known.indices, known.data)
    shares = row_normalised(with_entries(nearest, nearest.data**2))
    return Peers(history, readers, nearest, shares, with_entries(nearest, ridge))


def without_self(rows: Sparse, authors: np.ndarray) -> Sparse:
    """Return a copy of some authors' rows of an author-by-author matrix, without each one's entry for themselves."""
    others = with_entries(rows, rows.data * (rows.indices != np.repeat(authors, np.diff(rows.indptr))))
    others.eliminate_zeros()
    return others


@numba.njit(fastmath=True, cache=True)
def _local_ridge(
    starts: np.ndarray,
    peers: np.ndarray,
    cosines: np.ndarray,
    known_starts: np.ndarray,
    known_peers: np.ndarray,
    known_cosines: np.ndarray,
) -> np.ndarray:
    """For each author, solve (K + penalty) w = k over the nearest others, by Gauss-Seidel.

    This is EASE on the author side, without the dense Gram matrix. Two peers who resemble each
    other share their weight, so a team that cites as one counts as one.
    """
    weights, slot = np.zeros(len(peers), np.float32), np.full(len(starts) - 1, -1, np.int32)
    for author in range(len(starts) - 1):
        first, count = starts[author], starts[author + 1] - starts[author]
        near, gram = peers[first : first + count], np.zeros((count, count), np.float32)
        for i in range(count):
            slot[near[i]], gram[i, i] = i, 1 + RIDGE_PENALTY
        for i in range(count):
            for entry in range(known_starts[near[i]], known_starts[near[i] + 1]):
                other = slot[known_peers[entry]]
                if other >= 0:
                    gram[i, other], gram[other, i] = known_cosines[entry], known_cosines[entry]
        residual = cosines[first : first + count].copy()
        for _ in range(RIDGE_SWEEPS):
            for i in range(count):
                change = residual[i] / gram[i, i]
                weights[first + i] += change
                for j in range(count):
                    residual[j] -= change * gram[i, j]
        for i in range(count):
            slot[near[i]] = -1
    return weights
