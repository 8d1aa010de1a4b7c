"""The author's history, and their co-authors', spread along citations in either direction. Repeats are weights."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.propagated import TINY, popularity, propagate


class HighOrder(Block):
    """H_k and G_k along citations in either direction, with repeated rows as weights."""

    name = "high_order"
    family = "high order"
    needs = ("citations",)
    outputs = ("{h1,h2,h3,h4,g0,g1,g2,g3}{,_by_popularity,_log}",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        citations = graph.citation_counts + graph.citation_counts.T
        spread = propagate(graph, graph.link_counts, citations, pairs, h_hops=4, g_hops=3)
        del spread["h0"]
        popular = popularity(graph, pairs)
        found: Columns = {}
        for name, values in spread.items():
            found |= {name: values, f"{name}_by_popularity": values / popular, f"{name}_log": np.log(values + TINY)}
        return found
