"""Matrix factorisation by alternating least squares, from the library implicit."""

import warnings
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp
from pydantic import PositiveFloat, PositiveInt

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import EarlyStop, Range, Search
from linkstack.common.settings import Section
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph


class ImplicitALS(Embedding):
    """iALS: factors that rebuild the links, and with less weight all the non-links (Hu, Koren and Volinsky, 2008)."""

    name, threads = "ials", MANY_THREADS

    class Settings(Section):
        """`alpha` is a link's weight, where a non-link's is 1."""

        dim: PositiveInt = 128
        alpha: PositiveFloat = 10
        l2: PositiveFloat = 30
        epochs: PositiveInt = 10

    search: ClassVar[Search] = {
        "dim": [32, 64, 128, 256, 512],
        "alpha": Range(1.0, 300.0, log=True),
        "l2": Range(0.1, 1000.0, log=True),
        "epochs": EarlyStop(20),
    }

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        import numba
        from implicit.cpu.als import AlternatingLeastSquares
        from threadpoolctl import threadpool_limits

        def factors() -> np.ndarray:
            return np.vstack([model.user_factors, model.item_factors])

        def after_epoch(*_: Any) -> None:
            if fitting.judge:
                fitting.judge(factors())

        settings = self.settings
        with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):  # its own threads call BLAS
            model = AlternatingLeastSquares(
                factors=settings.dim,
                alpha=settings.alpha,
                regularization=settings.l2,
                iterations=settings.epochs,
                num_threads=numba.get_num_threads(),
                random_state=fitting.seed,
            )
            model.fit(sp.csr_matrix(graph.link_weights), show_progress=False, callback=after_epoch)
        return factors()
