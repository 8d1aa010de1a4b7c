"""A graph convolutional network on a graph with one kind of node, as a baseline."""

from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import EarlyStop, Range, Search
from linkstack.common.settings import Section
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph


class GCN(Embedding):
    """A graph autoencoder: PyTorch Geometric's GCN, trained to tell links from random pairs (Kipf and Welling, 2016).

    It starts from the nodes' vectors, or from a free vector for each if there are none.
    """

    name, needs = "gcn", ("one_kind",)
    threads, gpu, memory = MANY_THREADS, True, (3500, 60)
    if_directed = ("two_roles",)

    class Settings(Section):
        """The hidden layers are twice as wide as `dim`. An epoch is one step on the whole graph."""

        dim: PositiveInt = 32
        layers: int = Field(default=2, ge=1, le=8)
        dropout: float = Field(default=0, ge=0, lt=1)
        learning_rate: PositiveFloat = 0.01
        epochs: PositiveInt = 100
        two_roles: bool = True  # whether a node of a directed graph gets one vector as a source and one as a target

    search: ClassVar[Search] = {
        "dim": [16, 32, 64, 128],
        "layers": Range(1, 3),
        "dropout": Range(0.0, 0.6),
        "learning_rate": Range(0.002, 0.05, log=True),
        "two_roles": [True, False],
        "epochs": EarlyStop(400),
    }

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        from linkstack.embeddings.gcn.training import train

        return train(graph, self.settings, fitting)
