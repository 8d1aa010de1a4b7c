"""One row of a sparse matrix, for work that goes a query at a time."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.matrices import Sparse


class SparseVector(NamedTuple):
    """The indices and the values of a vector's entries. SciPy's own cost far more for each small step."""

    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of_row(cls, rows: Sparse, row: int) -> Self:
        """One row of a matrix."""
        entries = slice(rows.indptr[row], rows.indptr[row + 1])
        return cls(rows.indices[entries], rows.data[entries])

    @classmethod
    def of_dense(cls, values: np.ndarray) -> Self:
        """The entries that are above 0."""
        indices = np.flatnonzero(values > 0)
        return cls(indices, values[indices])

    def top(self, count: int) -> "SparseVector":
        """Its `count` highest entries above 0, in the order of their indices."""
        lowest = np.partition(self.values, -count)[-count] if len(self.values) > count else 0
        kept = np.flatnonzero(self.values >= lowest if lowest > 0 else self.values > 0)
        if len(kept) > count:
            kept = np.sort(kept[np.argsort(-self.values[kept], kind="stable")[:count]])
        return SparseVector(self.indices[kept], self.values[kept])

    def ranked(self, count: int) -> "SparseVector":
        """The same entries, the highest first."""
        top = self.top(count)
        order = np.argsort(-top.values, kind="stable")
        return SparseVector(top.indices[order], top.values[order])

    def sharpened(self, power: int, count: int) -> "SparseVector":
        """Its `count` highest entries, as shares of the highest, to a power."""
        top = self.top(count)
        return SparseVector(top.indices, as_shares(top.values) ** power)

    def times(self, factors: np.ndarray) -> "SparseVector":
        """Each entry times that of a dense vector."""
        return SparseVector(self.indices, self.values * factors[self.indices])

    def unit(self) -> "SparseVector":
        """At length 1."""
        return SparseVector(self.indices, self.values / max(float(np.linalg.norm(self.values)), 1e-12))

    def dot(self, matrix: Sparse) -> np.ndarray:
        """vector @ matrix, as a dense vector."""
        return matrix[self.indices].T @ self.values.astype(np.float32)

    def sparse_dot(self, matrix: Sparse) -> "SparseVector":
        """vector @ matrix, as a sparse vector, which costs less where the matrix is wide."""
        rows = matrix[self.indices]
        indices, columns = np.unique(rows.indices, return_inverse=True)
        return SparseVector(indices, np.bincount(columns, rows.data * np.repeat(self.values, np.diff(rows.indptr))))


def as_matrix(rows: Sequence[SparseVector], width: int) -> Sparse:
    """Stack sparse vectors of this `width` as the rows of a matrix."""
    indices, values = map(np.concatenate, zip(*rows, strict=True))
    return Sparse((values, indices, np.cumsum([0, *(len(row.indices) for row in rows)])), shape=(len(rows), width))


def as_shares(values: np.ndarray) -> np.ndarray:
    """Each value divided by the highest. Zeros stay zeros."""
    return values / max(values.max(initial=0), 1e-12)
