"""One row of a sparse matrix, for work that goes a query at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse


class SparseVector(NamedTuple):
    """A sparse vector."""

    places: np.ndarray
    values: np.ndarray

    @classmethod
    def of_row(cls, rows: Sparse, row: int) -> "SparseVector":
        """One row of a matrix."""
        entries = slice(rows.indptr[row], rows.indptr[row + 1])
        return cls(rows.indices[entries], rows.data[entries])

    @classmethod
    def of_dense(cls, values: np.ndarray) -> "SparseVector":
        """The entries that are above 0."""
        places = np.flatnonzero(values > 0)
        return cls(places, values[places])

    def best(self, count: int) -> "SparseVector":
        """Its `count` highest entries above 0, in the order of their places."""
        lowest = np.partition(self.values, -count)[-count] if len(self.values) > count else 0
        kept = np.flatnonzero(self.values >= lowest if lowest > 0 else self.values > 0)
        if len(kept) > count:
            kept = np.sort(kept[np.argsort(-self.values[kept], kind="stable")[:count]])
        return SparseVector(self.places[kept], self.values[kept])

    def sharpened(self, power: int, count: int) -> "SparseVector":
        """Its `count` highest entries, as shares of the highest, to a power."""
        best = self.best(count)
        return SparseVector(best.places, as_shares(best.values) ** power)

    def times(self, factors: np.ndarray) -> "SparseVector":
        """Each entry times that of a dense vector."""
        return SparseVector(self.places, self.values * factors[self.places])

    def unit(self) -> "SparseVector":
        """At length 1."""
        return SparseVector(self.places, self.values / max(float(np.linalg.norm(self.values)), 1e-12))

    def through(self, edges: Sparse) -> np.ndarray:
        """This vector times a matrix, as a dense vector."""
        return edges[self.places].T @ self.values.astype(np.float32)

    def along(self, edges: Sparse) -> "SparseVector":
        """The same as a sparse vector, which costs less where the matrix is wide and few of its columns are reached."""
        rows = edges[self.places]
        places, columns = np.unique(rows.indices, return_inverse=True)
        return SparseVector(places, np.bincount(columns, rows.data * np.repeat(self.values, np.diff(rows.indptr))))


def as_matrix(rows: Sequence[SparseVector], width: int) -> Sparse:
    """One row for each."""
    places, values = map(np.concatenate, zip(*rows, strict=True))
    return Sparse((values, places, np.cumsum([0, *(len(row.places) for row in rows)])), shape=(len(rows), width))


def as_shares(values: np.ndarray) -> np.ndarray:
    """Of the highest, or all 0."""
    return values / max(values.max(initial=0), 1e-12)
