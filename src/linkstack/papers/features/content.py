"""How close the pair is by the papers' vectors, as given and smoothed over the graph."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.embeddings.content import content_embeddings
from linkstack.papers.graph import Graph
from linkstack.papers.profile import profile


def columns(graph: Graph, pairs: np.ndarray) -> Columns:
    return {
        f"{kind}_{name}": values
        for kind, embedding in content_embeddings(graph).items()
        for name, values in profile(graph, embedding, pairs).items()
    }
