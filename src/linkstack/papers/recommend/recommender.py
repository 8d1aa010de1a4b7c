"""Retrieval, the feature blocks and a reranker, put together on one graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.core.store.arrays import as_table, chunks_of
from linkstack.core.workflow.components import Component, build
from linkstack.core.workflow.progress import progress
from linkstack.papers.features.describe import BlockJob, Describer, block_jobs, block_records
from linkstack.papers.graph import Graph
from linkstack.papers.recommend.reasons import reasons
from linkstack.papers.recommend.retrieval import Candidates, Retriever, retrieve
from linkstack.stackers.interface import Fitted

CHUNK_AUTHORS = 512


class Lists(NamedTuple):
    """One row per recommendation, by author and then best first."""

    pairs: np.ndarray
    ranks: np.ndarray  # from 1
    scores: np.ndarray
    reasons: np.ndarray


class Recipe(NamedTuple):
    """How candidates are found and described."""

    retrievers: list[Retriever]
    candidates: int  # for each author
    blocks: dict[str, BlockJob]

    @property
    def components(self) -> list[Component]:
        """The retrievers and the blocks."""
        return [*self.retrievers, *(job.block for job in self.blocks.values())]

    def to_record(self) -> dict[str, Any]:
        """Plain JSON values, which `from_record` reads."""
        retrievers = [retriever.reference() for retriever in self.retrievers]
        return {"retrievers": retrievers, "candidates": self.candidates, "blocks": block_records(self.blocks)}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], run_folder: Path = Path()) -> Self:
        """The reverse of `to_record`. Components of the user's own are imported from `run_folder`."""
        retrievers = [build(reference, run_folder) for reference in record["retrievers"]]
        return cls(retrievers, record["candidates"], block_jobs(record["blocks"], run_folder))


class Recommender:
    """Makes reading lists from one graph."""

    def __init__(self, graph: Graph, recipe: Recipe, embeddings: Mapping[str, np.ndarray]) -> None:
        self.graph, self.retrievers, self.count = graph, recipe.retrievers, recipe.candidates
        self.describer = Describer(graph, recipe.blocks, embeddings)

    def candidates(self, authors: np.ndarray, at_least: int = 0) -> Candidates:
        """The recipe's number of candidates for each author, or `at_least` if that is more."""
        return retrieve(self.graph, self.retrievers, authors, max(self.count, at_least))

    def describe(self, candidates: Candidates) -> dict[str, np.ndarray]:
        """The columns that the reranker reads: what the retrievers said, and then the blocks'."""
        retrieval = {f"retrieval.{name}": values for name, values in candidates.columns.items()}
        return retrieval | self.describer.columns(candidates.pairs)

    def lists(self, authors: np.ndarray, reranker: Fitted, k: int) -> Lists:
        """The `k` best candidates of each author, with reasons. The authors must be in ascending order."""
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
