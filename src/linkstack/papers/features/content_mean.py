"""The paper's cosine with the author's mean vector, and its ranks."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph, unit_rows
from linkstack.papers.ranks import rank_columns
from linkstack.papers.similarity import pair_dots


def columns(graph: Graph, pairs: np.ndarray) -> Columns:
    embedding = np.vstack([unit_rows(graph.history @ graph.vectors), graph.vectors])
    return rank_columns(pair_dots(graph, embedding, pairs), pairs)
