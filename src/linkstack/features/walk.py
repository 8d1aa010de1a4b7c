"""What one random-walk embedding says about a pair, directly and through each side's links."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.embeddings.interface import Models
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.ranks import rank_columns
from linkstack.graph.similarity import decode, directions, similarity_to_history, similarity_to_readers


class Walk(Block):
    """What a walk's embedding says directly, and through history and readers. Each walk has its own `walk_NAME`."""

    name = "walk"
    family = "random walks"
    reads = ("walks",)
    ranks = True
    outputs = ("dot", "cosine", "distance", "rank", "author_percentile", "{history,readers}_{top1,top3,mean}")

    def jobs(self, models: Models) -> dict[str, list[str]]:
        return {run: [run] for run in models["walks"].runs()}

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        (embedding,) = self.embeddings.values()
        decoded = decode(graph, embedding, pairs)
        ranks = rank_columns(graph, lambda some: decode(graph, embedding, some).cosine, pairs, self.among)
        authors, papers = np.split(directions(graph, embedding), [graph.n_authors])
        history, readers = similarity_to_history(graph, papers, pairs), similarity_to_readers(graph, authors, pairs)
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
