"""How close the pair is in the graph's low-rank embedding."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.profile import profile
from linkstack.papers.similarity import decode


def columns(graph: Graph, pairs: np.ndarray, embeddings: dict[str, np.ndarray]) -> Columns:
    embedding = embeddings["spectral"]
    return profile(graph, embedding, pairs) | {"cosine": decode(graph, embedding, pairs).cosine}
