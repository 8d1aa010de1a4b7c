"""The author's history, and their co-authors', spread along citations in either direction. Repeats are weights."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.propagated import TINY, popularity, propagate


def columns(graph: Graph, pairs: np.ndarray) -> Columns:
    citations = graph.citation_counts + graph.citation_counts.T
    spread = propagate(graph, graph.link_counts, citations, pairs, h_hops=4, g_hops=3)
    del spread["h0"]
    popular = popularity(graph, pairs)
    found: Columns = {}
    for name, values in spread.items():
        found |= {name: values, f"{name}_by_popularity": values / popular, f"{name}_log": np.log(values + TINY)}
    return found
