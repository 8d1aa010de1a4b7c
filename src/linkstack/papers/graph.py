"""The graph that stage 1 may see, as sparse matrices that are built when first used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy.sparse as sp

Sparse: TypeAlias = sp.csr_array
Derived = TypeVar("Derived")


@dataclass(eq=False)
class Graph:
    """The last author and the last paper have no edges. They stand for ids that no training file names."""

    n_authors: int
    n_papers: int
    link_rows: np.ndarray
    coauthor_rows: np.ndarray
    citation_rows: np.ndarray
    load_vectors: Callable[[], np.ndarray]
    derived: dict[Any, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def link_counts(self) -> Sparse:
        """Author by paper: how many rows link them."""
        return count_matrix(self.link_rows, self.n_authors, self.n_papers)

    @cached_property
    def history(self) -> Sparse:
        """Author by paper: 1 for a link."""
        return self.link_counts.sign()

    @cached_property
    def readers(self) -> Sparse:
        """Paper by author: 1 for a link."""
        return transposed(self.history)

    @cached_property
    def coauthors(self) -> Sparse:
        listed = count_matrix(_without_loops(self.coauthor_rows), self.n_authors, self.n_authors)
        return (listed + listed.T).sign()

    @cached_property
    def citation_counts(self) -> Sparse:
        """Paper by paper: how many rows say that the first cites the second."""
        return count_matrix(_without_loops(self.citation_rows), self.n_papers, self.n_papers)

    @cached_property
    def cites(self) -> Sparse:
        return self.citation_counts.sign()

    @cached_property
    def cited_by(self) -> Sparse:
        return transposed(self.cites)

    @cached_property
    def neighbours(self) -> Sparse:
        """Paper by paper: 1 for a citation in either direction."""
        return (self.cites + self.cited_by).sign()

    @cached_property
    def mixed(self) -> Sparse:
        """Every edge in both directions, between nodes numbered authors first, then papers."""
        return sp.block_array([[self.coauthors, self.history], [self.readers, self.neighbours]], format="csr")

    @cached_property
    def vectors(self) -> np.ndarray:
        """The papers' vectors at length 1, or 0 if all zero. There may be no columns."""
        return unit_rows(self.load_vectors())


def once_per_graph(derive: Callable[[Graph], Derived]) -> Callable[[Graph], Derived]:
    """Keep a block's preparation, since the block is called again for each chunk of pairs."""

    @wraps(derive)
    def remembered(graph: Graph) -> Derived:
        if derive not in graph.derived:
            graph.derived[derive] = derive(graph)
        return graph.derived[derive]

    return remembered


def count_matrix(edges: np.ndarray, rows: int, columns: int) -> Sparse:
    return Sparse((np.ones(len(edges), np.float32), tuple(edges.T.astype(np.int32))), shape=(rows, columns))


def degrees(matrix: Sparse) -> np.ndarray:
    return np.diff(matrix.indptr).astype(np.float32)


def transposed(matrix: Sparse) -> Sparse:
    return matrix.T.tocsr()


def scaled(matrix: Sparse, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> Sparse:
    """Each entry times its row's factor and its column's factor."""
    data = matrix.data
    if rows is not None:
        data = data * np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        data = data * columns[matrix.indices]
    return Sparse((data.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def row_normalised(matrix: Sparse) -> Sparse:
    return scaled(matrix, rows=inverse(matrix.sum(axis=1)))


def inverse(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 where there is nothing to divide by."""
    return np.divide(1, values, out=np.zeros(values.shape, np.float32), where=values > 0)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    return vectors.astype(np.float32, copy=False) * inverse(lengths)[:, None]


def _without_loops(edges: np.ndarray) -> np.ndarray:
    return edges[edges[:, 0] != edges[:, 1]]
