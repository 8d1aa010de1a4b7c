"""Five scores from each LightGCN of the grid: three decoders of its best checkpoint, and two of another."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.ranks import Among, reference_pairs, unit_rank, z_score
from linkstack.papers.similarity import decode


def _scores(graph: Graph, pairs: np.ndarray, embeddings: dict[str, np.ndarray]) -> Columns:
    scores: Columns = {}
    for name, embedding in embeddings.items():
        name, decoded = name.removeprefix("lightgcn_"), decode(graph, embedding, pairs)
        scores |= {f"{name}_dot": decoded.dot, f"{name}_cosine": decoded.cosine}
        if not name.endswith("_other"):
            scores[f"{name}_nearness"] = -decoded.distance
    return scores


def columns(graph: Graph, pairs: np.ndarray, embeddings: dict[str, np.ndarray], among: Among) -> Columns:
    scores = _scores(graph, pairs, embeddings)
    others = scores if among == "list" else _scores(graph, reference_pairs(graph), embeddings)
    z_scores = {f"{name}_z": z_score(values, others[name]) for name, values in scores.items()}
    ranks = {f"{name}_rank": unit_rank(values, others[name]) for name, values in scores.items()}
    return {
        **z_scores,
        **ranks,
        "z_mean": np.mean(list(z_scores.values()), axis=0),
        "z_spread": np.std(list(z_scores.values()), axis=0),
        "rank_mean": np.mean(list(ranks.values()), axis=0),
    }
