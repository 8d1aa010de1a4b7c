"""An embedding's score and its ranks: the blocks `lightgcn` and `mf`."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.ranks import Among, rank_columns
from linkstack.papers.similarity import pair_dots


def columns(graph: Graph, pairs: np.ndarray, embeddings: dict[str, np.ndarray], among: Among) -> Columns:
    (embedding,) = embeddings.values()
    return rank_columns(graph, lambda some: pair_dots(graph, embedding, some), pairs, among)
