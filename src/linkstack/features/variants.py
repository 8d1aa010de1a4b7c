"""Five scores from each LightGCN of the grid: three decoders of its best checkpoint, and two of another."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.embeddings.interface import Models
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.ranks import reference_pairs, unit_rank, z_score
from linkstack.graph.similarity import decode


def _scores(graph: Graph, pairs: np.ndarray, embeddings: dict[str, np.ndarray]) -> Columns:
    scores: Columns = {}
    for name, embedding in embeddings.items():
        name, decoded = name.removeprefix("lightgcn_"), decode(graph, embedding, pairs)
        scores |= {f"{name}_dot": decoded.dot, f"{name}_cosine": decoded.cosine}
        if not name.endswith("_other"):
            scores[f"{name}_nearness"] = -decoded.distance
    return scores


class Variants(Block):
    """Five scores of each LightGCN: `dot`, `cosine` and `nearness` of the kept epoch, and two of another."""

    name = "variants"
    family = "variants, content and MF"
    reads = ("lightgcn",)
    ranks = True
    outputs = ("*_{z,rank}", "z_{mean,spread}", "rank_mean")

    def jobs(self, models: Models) -> dict[str, list[str]]:
        return {self.name: [name for run in models["lightgcn"].runs() for name in models["lightgcn"].given_by(run)]}

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        scores = _scores(graph, pairs, self.embeddings)
        others = scores if self.among == "list" else _scores(graph, reference_pairs(graph), self.embeddings)
        z_scores = {f"{name}_z": z_score(values, others[name]) for name, values in scores.items()}
        ranks = {f"{name}_rank": unit_rank(values, others[name]) for name, values in scores.items()}
        return {
            **z_scores,
            **ranks,
            "z_mean": np.mean(list(z_scores.values()), axis=0),
            "z_spread": np.std(list(z_scores.values()), axis=0),
            "rank_mean": np.mean(list(ranks.values()), axis=0),
        }
