"""The paper's highest cosines with the author's history."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.similarity import similarity_to_history


class TopSimilarity(Block):
    """The means of the paper's highest cosines with the history."""

    name = "top_similarity"
    family = "meta-paths"
    needs = ("vectors",)
    outputs = ("top{1,3,5}",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        similarity = similarity_to_history(graph, graph.vectors, pairs)
        return {f"top{k}": similarity.top(k) for k in (1, 3, 5)}
