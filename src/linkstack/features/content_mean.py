"""The paper's cosine with the author's mean vector, and its ranks."""

import numpy as np

from linkstack.common.matrices import unit_rows
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.ranks import RANK_COLUMNS, rank_columns
from linkstack.graph.similarity import pair_dots


@once_per_graph
def _embedding(graph: Graph) -> np.ndarray:
    return np.vstack([unit_rows(graph.history @ graph.vectors), graph.vectors])


class ContentMean(Block):
    """The rank columns of the paper's cosine with the author's mean vector."""

    name = "content_mean"
    family = "variants, content and MF"
    needs = ("vectors",)
    ranks = True
    outputs = RANK_COLUMNS

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return rank_columns(graph, lambda some: pair_dots(graph, _embedding(graph), some), pairs, self.among)
