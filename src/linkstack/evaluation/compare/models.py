"""An embedding model or a retriever on its own: fitted to one training graph, and asked about pairs or for lists."""

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.common.store.arrays import chunks_of
from linkstack.data.pairs import distinct_pairs
from linkstack.embeddings.elsewhere import ImportedScores
from linkstack.embeddings.interface import Embedding, joined
from linkstack.embeddings.lightgcn import LightGCNGrid
from linkstack.features.listed_score import ListedScore
from linkstack.graph import Graph
from linkstack.graph.nearest import highest
from linkstack.graph.paths import Batch
from linkstack.graph.queries import Queries
from linkstack.graph.similarity import pair_dots
from linkstack.recommend.rerank.two_stage import CHUNK_QUERIES
from linkstack.recommend.retrieve.candidates import Retriever, retrieve


def fit_alone(model: Embedding, graph: Graph, fitting: Fitting) -> np.ndarray:
    """The array that a block would get of this model."""
    if isinstance(model, LightGCNGrid):  # it has seeds of its own, and would be trained alike for every split
        model = model.with_settings({"seeds": [(seed + fitting.seed) % 2**31 for seed in model.settings.seeds]})
    runs = list(model.runs().values())
    arrays = [run.checked_fit(graph, fitting)[0] for run in (runs if model.ensemble else runs[:1])]
    return joined(arrays) if model.ensemble else arrays[0]


class ComparedModel:
    """A model on one graph. `arrays` holds an embedding model's own array, or those that a retriever reads."""

    def __init__(self, graph: Graph, model: Embedding | Retriever, arrays: dict[str, np.ndarray]) -> None:
        self.graph, self.model = graph, model.reading(arrays) if isinstance(model, Retriever) else model
        self.array = next(iter(arrays.values()), np.empty(0))

    def scores(self, pairs: np.ndarray) -> np.ndarray:
        """A score for each (author, paper). A retriever gives 0 to a paper that it does not reach.

        An undirected pair gets the mean of its two directions, unless a file lists its score.
        """
        if self.graph.kind == "undirected" and not isinstance(self.model, ImportedScores):
            return self._one_way(np.vstack([pairs, pairs[:, ::-1]])).reshape(2, -1).mean(axis=0)
        return self._one_way(pairs)

    def _one_way(self, pairs: np.ndarray) -> np.ndarray:
        graph, (distinct, rows) = self.graph, distinct_pairs(pairs)
        if isinstance(self.model, ImportedScores):
            block = ListedScore({"default": self.model.settings.default})
            block.name, block.embeddings = self.model.name, {"scores": self.array}
            return block.columns(graph, distinct)["score"][rows]
        if isinstance(self.model, Embedding):
            return pair_dots(graph, self.array, pairs)
        (authors, owners), parts = np.unique(distinct[:, 0], return_inverse=True), []
        for chunk in chunks_of(len(authors), CHUNK_QUERIES):
            own, queries = (owners >= chunk.start) & (owners < chunk.stop), Queries.of_authors(graph, authors[chunk])
            batch = Batch.of_rows(len(queries), np.column_stack([owners[own] - chunk.start, distinct[own, 1]]))
            parts.append(batch.at(self.model.checked_scores(graph, queries, graph.n_papers)))
        return np.concatenate(parts)[rows]

    def lists(self, queries: Queries, k: int) -> np.ndarray:
        """Up to `k` new papers for each query, as rows of its number and a paper, best first."""
        if isinstance(self.model, Retriever):
            return retrieve(self.graph, [self.model], queries, k).pairs
        scores = self.array[queries.author] @ self.array[self.graph.n_authors : -1].T
        scores[queries.excluded.nonzero()] = -np.inf
        rows, papers = highest(scores, k).tocoo().coords
        pairs = np.column_stack([rows, papers])[np.lexsort([papers, -scores[rows, papers], rows])]
        return pairs[scores[tuple(pairs.T)] > -np.inf]
