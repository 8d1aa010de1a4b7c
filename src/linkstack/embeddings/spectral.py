"""A low-rank embedding of the weighted graph, in closed form. It carries the long paths that pruning drops."""

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.common.matrices import Sparse, aligned_zeros, scaled, whitening
from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import chunks_of
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph
from linkstack.graph.filters import LANES
from linkstack.graph.kernels import multiply_add, renumbered

DIM = 128
ROUNDS, STEPS_PER_ROUND, LAST_STEPS = 3, 5, 2
EXTRA_DEGREE = 5  # keeps tiny components, whose eigenvalue is 1, from using up the dimensions
STAY = 0.3  # shifts the spectrum, so that negative eigenvalues fade


class Spectral(Embedding):
    """The 128 lowest frequencies of the weighted graph, in closed form."""

    name = "spectral"
    rule, memory = "spectral", (1000, 2)
    trained = False

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        """One row per node, authors first, and up to DIM columns.

        It is subspace iteration, stopped early on purpose: the higher frequencies that are left tell close nodes apart.
        """
        edges, numbers = renumbered(graph.weighted, graph.n_authors)
        scale = (edges.sum(axis=1) + EXTRA_DEGREE) ** -0.5
        adjacency = scaled(edges, scale, scale)
        shape = len(scale), min(DIM, len(scale) // 2)
        basis = named_rng("spectral").standard_normal(shape, dtype=np.float32)[numbers.argsort()]
        for _ in range(ROUNDS):
            _spread(adjacency, basis, STEPS_PER_ROUND, STAY)
            basis = basis @ whitening(basis)
        _spread(adjacency, basis, LAST_STEPS, 0)
        return basis[numbers]


def _spread(adjacency: Sparse, basis: np.ndarray, steps: int, stay: float) -> None:
    """Multiply by (adjacency + stay) so often, in place. A few columns at a time stay in the processor's cache."""
    stays = np.full(len(basis), stay, np.float32)
    for lanes in chunks_of(basis.shape[1], LANES):
        some, spare = (aligned_zeros(*basis[:, lanes].shape) for _ in range(2))
        some[:] = basis[:, lanes]
        for _ in range(steps):
            some, spare = multiply_add(adjacency, some, 1, some, stays, spare), some
        basis[:, lanes] = some
