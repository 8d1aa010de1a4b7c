"""A low-rank embedding of the weighted graph, in closed form. It carries the long paths that pruning drops."""

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.common.matrices import aligned_zeros, scaled, whitening
from linkstack.common.seeds import named_rng
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph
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
        nodes = len(scale)
        basis, spare = (aligned_zeros(nodes, min(DIM, nodes // 2)) for _ in range(2))
        basis[numbers] = named_rng("spectral").standard_normal(dtype=np.float32, out=spare)
        stay = np.full(nodes, STAY, np.float32)
        for _ in range(ROUNDS):
            for _ in range(STEPS_PER_ROUND):
                basis, spare = multiply_add(adjacency, basis, 1, basis, stay, spare), basis
            basis, spare = np.matmul(basis, whitening(basis), out=spare), basis
        for _ in range(LAST_STEPS):
            basis, spare = multiply_add(adjacency, basis, 1, basis, 0 * stay, spare), basis
        return basis.take(numbers, axis=0, out=spare, mode="clip")  # the default mode would copy it once more
