"""What kind of author and paper these are: how recent, and how well read and cited their surroundings are."""

import numpy as np

from linkstack.common.matrices import degrees, row_normalised
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.recency import recency

TOWARDS_NEWEST = 3


@once_per_graph
def _by_node(graph: Graph) -> tuple[Columns, Columns]:
    over_history, over_readers, over_neighbours, over_citing = map(
        row_normalised, (graph.link_weights, graph.readers, graph.neighbours, graph.cited_by)
    )
    readers, references, citations = (
        np.log1p(degrees(edges)) for edges in (graph.readers, graph.cites, graph.cited_by)
    )
    recent = recency(graph)
    usual = over_history @ recent
    authors = {
        "recency": usual,
        "recency_spread": np.sqrt(np.maximum(over_history @ recent**2 - usual**2, 0)),
        "recency_newest": np.log(over_history @ np.exp(TOWARDS_NEWEST * recent.clip(max=20)) + 1e-3) / TOWARDS_NEWEST,
        "papers_readers": over_history @ readers,
        "papers_references": over_history @ references,
        "papers_citations": over_history @ citations,
        "repeats": graph.link_counts.sum(axis=1) - degrees(graph.history),
    }
    papers = {
        "recency": recent,
        "readers_recency": over_readers @ usual,
        "readers_activity": over_readers @ np.log1p(degrees(graph.history)),
        "neighbours_recency": over_neighbours @ recent,
        "neighbours_readers": over_neighbours @ readers,
        "neighbours_references": over_neighbours @ references,
        "neighbours_citations": over_neighbours @ citations,
        "second_neighbours_readers": over_neighbours @ (over_neighbours @ readers),
        "citing_readers": over_citing @ readers,
        "citing_references": over_citing @ references,
        "repeats": graph.link_counts.sum(axis=0) - degrees(graph.readers),
    }
    return authors, papers


class Context(Block):
    """How recent are the paper and the history, judging by citations? How well read are their surroundings?"""

    name = "context"
    outputs = ("author_*", "paper_*", "recency_{gap,z}")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        found = {
            f"{side}_{name}": values[nodes]
            for side, described, nodes in zip(("author", "paper"), _by_node(graph), pairs.T, strict=True)
            for name, values in described.items()
        }
        gap = found["paper_recency"] - found["author_recency"]
        return found | {"recency_gap": gap, "recency_z": gap / (found["author_recency_spread"] + 0.2)}
