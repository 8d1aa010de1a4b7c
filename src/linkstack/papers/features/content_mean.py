"""The paper's cosine with the author's mean vector, and its ranks."""

import numpy as np

from linkstack.core.matrices import unit_rows
from linkstack.core.store.arrays import Columns
from linkstack.papers.features.interface import Block
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.ranks import RANK_COLUMNS, rank_columns
from linkstack.papers.graph.similarity import pair_dots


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
