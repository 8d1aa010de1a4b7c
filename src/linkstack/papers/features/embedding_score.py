"""An embedding's score and its ranks."""

import numpy as np

from linkstack.core.store.arrays import Columns
from linkstack.papers.features.interface import Block
from linkstack.papers.graph import Graph
from linkstack.papers.graph.ranks import RANK_COLUMNS, rank_columns
from linkstack.papers.graph.similarity import pair_dots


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
