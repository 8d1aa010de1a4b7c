"""Retrieval, the feature blocks and a reranker, put together on one graph."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkstack.core.arrays import as_table, chunks_of
from linkstack.core.progress import progress
from linkstack.papers.blocks import BlockJob
from linkstack.papers.describer import Describer
from linkstack.papers.graph import Graph
from linkstack.papers.recommend.reasons import reasons
from linkstack.papers.recommend.retrieval import Candidates, retrieve
from linkstack.stackers.interface import Fitted

CHUNK_AUTHORS = 512


class Lists(NamedTuple):
    """One row per recommendation, by author and then best first."""

    pairs: np.ndarray
    ranks: np.ndarray  # from 1
    scores: np.ndarray
    reasons: np.ndarray


class Recommender:
    def __init__(
        self, graph: Graph, blocks: Mapping[str, BlockJob], embeddings: Mapping[str, np.ndarray], candidates: int
    ) -> None:
        self.graph, self.count = graph, candidates
        self.describer = Describer(graph, blocks, embeddings)

    def candidates(self, authors: np.ndarray, at_least: int = 0) -> Candidates:
        return retrieve(self.graph, authors, max(self.count, at_least))

    def describe(self, candidates: Candidates) -> dict[str, np.ndarray]:
        retrieval = {f"retrieval.{name}": values for name, values in candidates.columns.items()}
        return retrieval | self.describer.columns(candidates.pairs)

    def lists(self, authors: np.ndarray, reranker: Fitted, k: int) -> Lists:
        """For authors in ascending order."""
        chunks = progress(chunks_of(len(authors), CHUNK_AUTHORS), "chunks of authors")
        parts = [self._best(self.candidates(authors[chunk], k), reranker, k) for chunk in chunks]
        return Lists(*map(np.concatenate, zip(*parts, strict=True)))

    def _best(self, candidates: Candidates, reranker: Fitted, k: int) -> Lists:
        if not len(candidates.pairs):  # these authors cite everything
            return Lists(candidates.pairs, np.empty(0, int), np.empty(0), np.empty(0, object))
        columns = self.describe(candidates)
        scores, authors = reranker.predict(as_table(columns), list(columns)), candidates.pairs[:, 0]
        ranks = places_in_list(authors)
        best = np.lexsort([-scores, authors])[ranks <= k]
        why = reasons(self.graph, candidates.pairs[best])
        return Lists(candidates.pairs[best], ranks[ranks <= k], scores[best], np.array(why, object))


def places_in_list(authors: np.ndarray) -> np.ndarray:
    """From 1, for rows in author order."""
    return np.arange(1, len(authors) + 1) - np.searchsorted(authors, authors)
