"""The same spreading along citations forward, backward, and both ways.

Both ways, a step first picks a direction and then an edge, so these columns differ from `high_order`'s.
"""

import numpy as np

from linkstack.common.matrices import row_normalised
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.propagated import TINY, popularity, propagate

HOPS = 3


class DirectedHighOrder(Block):
    """H_k and G_k along citations by direction. A `_change` is the log ratio to the last hop."""

    name = "high_order_directed"
    family = "high order"
    needs = ("citations",)
    outputs = (
        "{forward,backward,both}_h{1,2,3}{,_by_popularity,_change}",
        "{forward,backward,both}_g{1,2,3}{,_by_popularity}",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        both = row_normalised(graph.cites) + row_normalised(graph.cited_by)
        popular = popularity(graph, pairs)
        found: Columns = {}
        for direction, citations in (("forward", graph.cites), ("backward", graph.cited_by), ("both", both)):
            spread = propagate(graph, graph.history, citations, pairs, h_hops=HOPS, g_hops=HOPS)
            for k in range(1, HOPS + 1):
                h, g = spread[f"h{k}"], spread[f"g{k}"]
                found |= {
                    f"{direction}_h{k}": h,
                    f"{direction}_h{k}_by_popularity": h / popular,
                    f"{direction}_h{k}_change": np.log((h + TINY) / (spread[f"h{k - 1}"] + TINY)),
                    f"{direction}_g{k}": g,
                    f"{direction}_g{k}_by_popularity": g / popular,
                }
        return found
