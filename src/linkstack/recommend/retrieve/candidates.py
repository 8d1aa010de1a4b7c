"""Candidates for a list: the best papers of several retrievers, merged by their places."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.components.component import Component
from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, degrees
from linkstack.common.sparse_vectors import SparseVector
from linkstack.common.store.arrays import Columns
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.queries import Queries

DEPTH = 2  # each retriever proposes this many times the candidates wanted
DAMPING = 20  # of reciprocal rank fusion: place p counts 1 / (DAMPING + p)


class Retriever(Component):
    """Proposes papers for reading lists, by a score that is cheap enough for the whole catalogue.

    A subclass sets `name`, and writes `scores`. The reranker gets its outputs as columns, after its name.
    """

    kind = "retriever"
    outputs = ("place", "share_of_best")
    weight: float = 1.0  # of its vote, when the retrievers' places are merged
    reads: tuple[str, ...] = ()  # the names of the embedding models whose arrays it finds in `embeddings`
    embeddings: dict[str, np.ndarray]  # a run fills this in

    def reading(self, embeddings: Mapping[str, np.ndarray]) -> Self:
        """A copy that has these arrays, by the names of their models."""
        ready = copy(self)
        ready.embeddings = dict(embeddings)
        return ready

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse | np.ndarray:
        """A matrix, sparse or dense, with a row for each of `authors` and a column for each paper.

        Only each row's `count` highest entries matter, and only if they are above 0.
        The authors' own papers are taken out afterwards.
        """
        raise NotImplementedError(f"the retriever {self.name} has no `scores`")

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse | np.ndarray:
        """The same with a row for each query, where only the papers that it allows matter.

        By default they are the scores of the query's known author. A draft is then an author with no edges.
        """
        return self.scores(graph, queries.author, count if queries.allowed is None else graph.n_papers)

    def checked_scores(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        """`for_queries` as a sparse matrix. It is empty if the graph lacks what the retriever needs."""
        shape = len(queries), graph.n_papers
        if not all(map(graph.has, self.needs)):
            return Sparse(shape, dtype=np.float32)
        scores = Sparse(self.for_queries(graph, queries, count))
        if scores.shape != shape or not np.isfinite(scores.data).all():
            raise InputError(f"the retriever {self.name} must give finite scores of shape {shape}, not {scores.shape}")
        if not self.is_built_in and (summed := scores.tocoo().tocsr()).nnz < scores.nnz:  # a paper gets one vote
            return summed
        return scores


class QueryRetriever(Retriever):
    """A retriever that sees all of a query, and so can serve a draft. A subclass writes `for_queries` alone."""

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse | np.ndarray:
        raise NotImplementedError(f"the retriever {self.name} has no `for_queries`")

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse | np.ndarray:
        return self.for_queries(graph, Queries.of_authors(graph, authors), count)


def same_for_all(graph: Graph, scores: np.ndarray, queries: Queries, count: int) -> Sparse:
    """A row for each query, with the `count` highest of one score for each paper, among those that are allowed."""
    order = _best_first(graph, scores)
    best = (order if queries.allowed is None else order[queries.allowed[order]])[:count]
    rows = np.tile(scores[best], len(queries)), np.tile(best, len(queries)), np.arange(len(queries) + 1) * len(best)
    return Sparse(rows, shape=(len(queries), graph.n_papers))


@once_per_graph
def _best_first(graph: Graph, scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")


class Candidates(NamedTuple):
    """The papers that were retrieved for some queries."""

    pairs: np.ndarray  # the query's row and the paper, by query and then best first
    columns: Columns  # what the retrievers said of each

    def only(self, rows: np.ndarray) -> "Candidates":
        """The candidates that `rows` picks, by position or by a mask."""
        return Candidates(self.pairs[rows], {name: values[rows] for name, values in self.columns.items()})


def retrieve(
    graph: Graph,
    retrievers: Sequence[Retriever],
    queries: Queries,
    count: int,
    depth: int = 0,
    learned: Mapping[str, float] | None = None,
) -> Candidates:
    """Up to `count` papers for each query, among those that it allows and does not exclude.

    Each retriever proposes `depth` of them, or by default DEPTH times the count. `learned` replaces their weights.
    """
    found, depth = [], depth or DEPTH * count
    weights = [learned[retriever.name] if learned else retriever.weight for retriever in retrievers]
    enough = min(depth + int(degrees(queries.excluded).max()), graph.n_papers)
    if queries.among is not None:  # a retriever knows only one set of papers for all, so it scores every list's
        allowed = (queries.among.sum(axis=0) > 0) & (True if queries.allowed is None else queries.allowed)
        queries, enough = queries.changed(allowed=allowed), max(int(allowed.sum()), 1)
    scores = [retriever.checked_scores(graph, queries, enough) for retriever in retrievers]
    is_open = np.ones(graph.n_papers, bool) if queries.allowed is None else queries.allowed.copy()
    is_open[-1] = False  # the last stands for unknown ids
    for row in range(len(queries)):
        excluded = SparseVector.of_row(queries.excluded, row).indices
        were_open, is_open[excluded] = is_open[excluded], False
        own = is_open if queries.among is None else is_open & queries.open_to(row)
        proposals = [SparseVector.of_row(rows, row).times(own).top(depth) for rows in scores]
        papers, table = _fuse(
            proposals, weights, count, np.flatnonzero(own)[:count] if queries.lists_all else excluded[:0]
        )
        is_open[excluded] = were_open
        found.append((np.column_stack([np.full(len(papers), row), papers]), table))
    pairs, table = (np.vstack(parts) for parts in zip(*found, strict=True))
    names = [f"{retriever.name}_{output}" for output in Retriever.outputs for retriever in retrievers]
    return Candidates(pairs.astype(np.int32), dict(zip([*names, "fused", "place"], table.T, strict=True)))


def _fuse(
    proposals: list[SparseVector], weights: list[float], count: int, reserves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Reciprocal rank fusion for one query: its candidates, and what the retrievers said of each as a row.

    `reserves` fill the places that the proposals leave.
    """
    sources = np.arange(len(proposals)).repeat(np.array([len(values) for _, values in proposals], int))
    votes = np.concatenate([[], *(1 / (DAMPING + _places(values)) for _, values in proposals)], dtype=np.float32)
    shares = np.concatenate([[], *(values / values.max(initial=0) for _, values in proposals)], dtype=np.float32)
    papers, rows = np.unique(np.concatenate([*(proposed for proposed, _ in proposals), reserves]), return_inverse=True)
    fused = np.bincount(rows := rows[: len(votes)], votes * np.take(weights, sources), len(papers))
    best = np.argsort(-fused, kind="stable")[:count]
    places = np.full(len(papers), len(best))  # the other papers share a spare row
    places[best] = np.arange(len(best))
    said = np.zeros((2, len(best) + 1, len(proposals)), np.float32)
    said[0, places[rows], sources], said[1, places[rows], sources] = votes, shares
    return papers[best], np.column_stack([*said[:, :-1], fused[best], places[best]])


def _places(values: np.ndarray) -> np.ndarray:
    """How many of the values are higher than each."""
    order, places = values.argsort(), np.empty(len(values), np.int64)
    ascending = values[order]
    places[order] = len(values) - ascending.searchsorted(ascending, "right")
    return places
