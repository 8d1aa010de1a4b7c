"""A base for an embedding model that is any network of PyTorch Geometric."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import EarlyStop, Range, Search
from linkstack.common.settings import Section
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph

if TYPE_CHECKING:
    from torch.nn import Module
    from torch_geometric.data import HeteroData


class PyGEmbedding(Embedding):
    """Trains a network of PyTorch Geometric by BPR, on whichever device the config names.

    A subclass sets `name`, and writes `network`.
    """

    threads, gpu, memory = MANY_THREADS, True, (3500, 8)

    class Settings(Section):
        """Each step passes the whole graph through the network, so an epoch has few of them."""

        dim: PositiveInt = 64
        epochs: PositiveInt = 20
        batches: int = Field(default=4, ge=2)
        learning_rate: PositiveFloat = 0.01
        l2: NonNegativeFloat = 1e-3

    search: ClassVar[Search] = {
        "learning_rate": Range(0.001, 0.05, log=True),
        "l2": Range(1e-5, 0.1, log=True),
        "epochs": EarlyStop(60),
    }

    def network(self, data: "HeteroData") -> "Module":
        """A module that is called with `x_dict` and `edge_index_dict`, and returns a dict like the first.

        Each `x` has `settings.dim` columns. A pair's score is the dot product of its `author` and `paper` outputs.
        """
        raise NotImplementedError(f"the embedding model {self.name} has no `network`")

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        from linkstack.embeddings.pyg.training import train

        return train(self.network, graph, self.settings, fitting)
