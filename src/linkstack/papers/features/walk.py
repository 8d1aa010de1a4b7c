"""What one random-walk embedding says about a pair, directly and through each side's links."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.ranks import Among, rank_columns
from linkstack.papers.similarity import decode, directions, likeness_to_history, likeness_to_readers


def columns(graph: Graph, pairs: np.ndarray, embeddings: dict[str, np.ndarray], among: Among) -> Columns:
    (embedding,) = embeddings.values()
    decoded = decode(graph, embedding, pairs)
    ranks = rank_columns(graph, lambda some: decode(graph, embedding, some).cosine, pairs, among)
    authors, papers = np.split(directions(graph, embedding), [graph.n_authors])
    history, readers = likeness_to_history(graph, papers, pairs), likeness_to_readers(graph, authors, pairs)
    return {
        **decoded._asdict(),
        "rank": ranks["rank"],
        "author_percentile": ranks["author_percentile"],
        "history_top1": history.top(1),
        "history_top3": history.top(3),
        "history_mean": history.mean,
        "readers_top1": readers.top(1),
        "readers_top3": readers.top(3),
        "readers_mean": readers.mean,
    }
