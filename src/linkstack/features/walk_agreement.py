"""How far the random-walk embeddings agree on a pair."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.embeddings.interface import Models
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.similarity import decode


class WalkAgreement(Block):
    """How far the walks' embeddings agree."""

    name = "walk_agreement"
    family = "random walks"
    reads = ("walks",)
    outputs = ("cosine_{mean,spread,lowest,median,highest,range}", "share_close", "{dot,distance}_{mean,spread}")

    def jobs(self, models: Models) -> dict[str, list[str]]:
        return {self.name: runs} if (runs := list(models["walks"].runs())) else {}

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        dots, cosines, distances = np.stack(
            [decode(graph, embedding, pairs) for embedding in self.embeddings.values()], axis=1
        )
        return {
            "cosine_mean": cosines.mean(axis=0),
            "cosine_spread": cosines.std(axis=0),
            "cosine_lowest": cosines.min(axis=0),
            "cosine_median": np.median(cosines, axis=0),
            "cosine_highest": cosines.max(axis=0),
            "cosine_range": np.ptp(cosines, axis=0),
            "share_close": (cosines > 0.5).mean(axis=0),
            "dot_mean": dots.mean(axis=0),
            "dot_spread": dots.std(axis=0),
            "distance_mean": distances.mean(axis=0),
            "distance_spread": distances.std(axis=0),
        }
