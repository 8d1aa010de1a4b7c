"""The ideal low-pass filter of GF-CF (Shen et al., 2021), as an embedding."""

from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import Range, Search
from linkstack.common.matrices import inverse, whitening
from linkstack.common.seeds import named_rng
from linkstack.common.settings import Section
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph
from linkstack.graph.filters import link_operators
from linkstack.graph.kernels import multiply

ROUNDS = 5
NODES_PER_DIM = 8  # on the smaller side. With as many dimensions as authors, the filter would pass everything


class LowPass(Embedding):
    """The lowest frequencies of the links alone, in order. A dot product is a history after a low-pass filter."""

    name = "low_pass"
    threads, memory = MANY_THREADS, (1000, 8)
    trained = False

    class Settings(Section):
        """How many frequencies pass. A small graph gets fewer."""

        dim: PositiveInt = 256

    search: ClassVar[Search] = {"dim": Range(16, 1024, log=True)}

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        links, smaller_side = link_operators(graph), min(graph.n_authors, graph.n_papers)
        dim = max(1, min(self.settings.dim, smaller_side // NODES_PER_DIM))
        basis = named_rng("low pass").standard_normal((graph.n_papers, dim), dtype=np.float32)
        for _ in range(ROUNDS):
            for step in (links.to_authors, links.to_papers):
                basis = multiply(step, basis)
                if len(basis) == smaller_side:  # either side spans the same frequencies
                    basis = basis @ whitening(basis)
        orthonormal = whitening(basis)
        reached = multiply(links.to_authors, basis) @ orthonormal
        basis = basis @ (orthonormal @ np.linalg.eigh(reached.T @ reached)[1][:, ::-1])
        return np.vstack([multiply(links.signals, basis), basis * inverse(links.damping)[:, None]])
