"""What an embedding model is judged by while it trains, if it keeps its best epoch."""

import numpy as np

from linkstack.graph import Graph
from linkstack.graph.similarity import pair_dots
from linkstack.scoring.measures import measure


def dot_product_figure(
    graph: Graph, pairs: np.ndarray, labels: np.ndarray, embedding: np.ndarray, metric: str = "f1"
) -> float:
    """How well an embedding's dot products alone sort labelled pairs."""
    return measure(metric, labels, pair_dots(graph, embedding, pairs), pairs[:, 0]) or 0
