"""Candidates for an author: the best papers of several retrievers, merged by their places."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.matrices import Sparse, degrees
from linkstack.core.store.arrays import Columns, chunks_of
from linkstack.core.workflow.components import Component
from linkstack.papers.graph import Graph
from linkstack.papers.graph.paths import BATCH_AUTHORS

DEPTH = 2  # each retriever proposes this many times the candidates wanted
DAMPING = 20  # of reciprocal rank fusion: place p counts 1 / (DAMPING + p)


class Retriever(Component):
    """Proposes papers for reading lists, by a score that is cheap enough for the whole catalogue.

    A subclass sets `name`, and writes `scores`. The reranker gets its outputs as columns, after its name.
    """

    kind = "retriever"
    outputs = ("place", "share_of_best")
    weight: float = 1.0  # of its vote, when the retrievers' places are merged

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse | np.ndarray:
        """A matrix, sparse or dense, with a row for each of `authors` and a column for each paper.

        Only each row's `count` highest entries matter, and only if they are above 0.
        The authors' own papers are taken out afterwards.
        """
        raise NotImplementedError(f"the retriever {self.name} has no `scores`")

    def checked_scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        """`scores` as a sparse matrix. It is empty if the graph lacks what the retriever needs."""
        shape = len(authors), graph.n_papers
        if not all(map(graph.has, self.needs)):
            return Sparse(shape, dtype=np.float32)
        scores = Sparse(self.scores(graph, authors, count))
        if scores.shape != shape or not np.isfinite(scores.data).all():
            raise InputError(f"the retriever {self.name} must give finite scores of shape {shape}, not {scores.shape}")
        return scores


class Candidates(NamedTuple):
    """The papers that were retrieved for some authors."""

    pairs: np.ndarray  # by author, and then best first
    columns: Columns  # what the retrievers said of each

    def only(self, rows: np.ndarray) -> "Candidates":
        """The candidates that `rows` picks, by position or by a mask."""
        return Candidates(self.pairs[rows], {name: values[rows] for name, values in self.columns.items()})


def retrieve(graph: Graph, retrievers: Sequence[Retriever], authors: np.ndarray, count: int) -> Candidates:
    """Up to `count` papers for each author, none of which they cite or wrote."""
    found, weights, depth = [], [retriever.weight for retriever in retrievers], DEPTH * count
    for chunk in chunks_of(len(authors), BATCH_AUTHORS):
        batch = authors[chunk]
        own = graph.own_papers[batch]
        enough = min(depth + int(degrees(own).max()), graph.n_papers)
        scores = [retriever.checked_scores(graph, batch, enough) for retriever in retrievers]
        for row, author in enumerate(batch):
            excluded = np.append(_row(own, row)[0], graph.n_papers - 1)  # the last stands for unknown ids
            papers, traits = _merge([_best(*_row(rows, row), excluded, depth) for rows in scores], weights, count)
            found.append((np.column_stack([np.full(len(papers), author), papers]), traits))
    pairs, traits = (np.vstack(parts) for parts in zip(*found, strict=True))
    names = [f"{retriever.name}_{trait}" for trait in Retriever.outputs for retriever in retrievers]
    return Candidates(pairs.astype(np.int32), dict(zip([*names, "fused", "place"], traits.T, strict=True)))


def _row(rows: Sparse, row: int) -> tuple[np.ndarray, np.ndarray]:
    entries = slice(rows.indptr[row], rows.indptr[row + 1])
    return rows.indices[entries], rows.data[entries]


def _best(papers: np.ndarray, values: np.ndarray, excluded: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    if len(values) > (enough := depth + len(excluded)):
        high = values >= np.partition(values, -enough)[-enough]
        papers, values = papers[high], values[high]
    new = np.flatnonzero((values > 0) & ~np.isin(papers, excluded))
    best = new[np.argsort(-values[new], kind="stable")[:depth]]
    return papers[best], values[best]


def _merge(
    proposals: list[tuple[np.ndarray, np.ndarray]], weights: list[float], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """One author's candidates, and a row of traits for each."""
    papers = np.unique(np.concatenate([proposed for proposed, _ in proposals]))
    votes, shares = np.zeros((2, len(papers), len(proposals)), np.float32)
    for source, (proposed, values) in enumerate(proposals):
        rows = np.searchsorted(papers, proposed)
        votes[rows, source] = 1 / (DAMPING + np.searchsorted(-values, -values))  # equal values share a place
        shares[rows, source] = values / values[:1]
    fused = (votes * weights).sum(axis=1)
    best = np.argsort(-fused, kind="stable")[:count]
    return papers[best], np.column_stack([votes[best], shares[best], fused[best], np.arange(len(best))])
