"""The paper's highest cosines with the author's history."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.similarity import likeness_to_history


def columns(graph: Graph, pairs: np.ndarray) -> Columns:
    likeness = likeness_to_history(graph, graph.vectors, pairs)
    return {f"top{k}": likeness.top(k) for k in (1, 3, 5)}
