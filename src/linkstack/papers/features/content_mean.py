"""The paper's cosine with the author's mean vector, and its ranks."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.core.matrices import unit_rows
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.ranks import Among, rank_columns
from linkstack.papers.similarity import pair_dots


@once_per_graph
def _embedding(graph: Graph) -> np.ndarray:
    return np.vstack([unit_rows(graph.history @ graph.vectors), graph.vectors])


def columns(graph: Graph, pairs: np.ndarray, among: Among) -> Columns:
    return rank_columns(graph, lambda some: pair_dots(graph, _embedding(graph), some), pairs, among)
