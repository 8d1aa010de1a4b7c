"""An embedding's score and its ranks."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.ranks import RANK_COLUMNS, rank_columns
from linkstack.graph.similarity import pair_dots


class EmbeddingScore(Block):
    """The rank columns of the dot product in one embedding."""

    ranks = True
    outputs = RANK_COLUMNS

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        (embedding,) = self.embeddings.values()
        return rank_columns(graph, lambda some: pair_dots(graph, embedding, some), pairs, self.among)


class LightGCNScore(EmbeddingScore):
    """The rank columns of the LightGCN ensemble's score."""

    name, family, reads = "lightgcn", "LightGCN", ("lightgcn",)


class MFScore(EmbeddingScore):
    """The rank columns of matrix factorisation's score."""

    name, family, reads = "mf", "variants, content and MF", ("mf",)
