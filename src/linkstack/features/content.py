"""How close the pair is by the papers' vectors, as given and smoothed over the graph."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.content import content_embeddings
from linkstack.graph.profile import profile


class Content(Block):
    """The same as `spectral`, for the 96 main components of the vectors, as given and smoothed over the graph."""

    name = "content"
    is_slow = True
    needs = ("vectors",)
    outputs = ("own_*", "smoothed_*")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return {
            f"{kind}_{name}": values
            for kind, embedding in content_embeddings(graph).items()
            for name, values in profile(graph, embedding, pairs).items()
        }
