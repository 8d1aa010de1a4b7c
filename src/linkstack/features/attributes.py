"""What the attributes in users.csv and items.csv say of a pair."""

import numpy as np

from linkstack.common.matrices import row_normalised
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.attributes import affinity, features_of
from linkstack.graph.relations import SIDES

CHUNK_PAIRS = 4096


@once_per_graph
def _usual_ranks(graph: Graph, side: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each number of a side, its mean and its spread over the links of each node of the other."""
    links = row_normalised((graph.readers, graph.history)[side])
    means = {name: (links @ ranks, links @ ranks**2) for name, ranks in features_of(graph, side).ranks.items()}
    return {name: (mean, np.sqrt(np.maximum(square - mean**2, 0))) for name, (mean, square) in means.items()}


class Attributes(Block):
    """Do users with the author's attributes like the paper, and does the author like items with the paper's?"""

    name = "attributes"
    needs = ("attributes",)
    outputs = ("author_*", "paper_*")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return join_chunks(self._of(graph, pairs[chunk]) for chunk in chunks_of(len(pairs), CHUNK_PAIRS))

    def _of(self, graph: Graph, pairs: np.ndarray) -> Columns:
        found: Columns = {}
        for side, name in enumerate(SIDES):
            features, nodes, others = features_of(graph, side), pairs[:, side], pairs[:, 1 - side]
            lifts = {
                f"{name}_{column}_lift": affinity(graph, side, column).log_lift(own[nodes], others)
                for column, own in features.by_column.items()
            }
            found |= lifts | {f"{name}_lift": sum(lifts.values(), np.zeros(len(pairs), np.float32))}
            for column, ranks in features.ranks.items():
                mean, spread = (usual[others] for usual in _usual_ranks(graph, side)[column])
                found[f"{name}_{column}_value"] = ranks[nodes]
                found[f"{name}_{column}_gap"] = np.abs(ranks[nodes] - mean) / (spread + 0.1) * (spread > 0)
        return found
