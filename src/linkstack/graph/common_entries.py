"""What two rows have in common, at a cost that follows the shorter one. So a hub's row is searched, and never read.

This serves reasons. Unlike common_neighbours.py, it needs no numba, which the light install lacks.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.data.pairs import distinct_pairs, keys_of

MOST_AT_ONCE = 2**21  # entries


class Rows:
    """A sparse matrix whose entries can be looked up."""

    def __init__(self, matrix: Sparse) -> None:
        self.matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        self.lengths = np.diff(self.matrix.indptr)

    def at(self, pairs: np.ndarray) -> np.ndarray:
        """The entry at each (row, column), or 0."""
        if not self.matrix.nnz:
            return np.zeros(len(pairs), np.float32)
        places = np.searchsorted(self._keys, wanted := keys_of(pairs)).clip(max=self.matrix.nnz - 1)
        return self.matrix.data[places] * (self._keys[places] == wanted)

    @cached_property
    def column_counts(self) -> np.ndarray:
        """How many rows fill each column."""
        return np.bincount(self.matrix.indices, minlength=self.matrix.shape[1])

    @cached_property
    def _keys(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int64) << 32, self.lengths) | self.matrix.indices


class Common(NamedTuple):
    """For each pair of rows."""

    counts: np.ndarray  # of the columns that both fill
    examples: np.ndarray  # the one of those that the second matrix fills least often, or -1


def common(first: Rows, second: Rows, pairs: np.ndarray) -> Common:
    """For pairs of a row of `first` and a row of `second`, in any order."""
    pairs, given = distinct_pairs(pairs)
    counts, examples = np.zeros(len(pairs), np.int64), np.full(len(pairs), -1)
    lengths = np.column_stack([first.lengths[pairs[:, 0]], second.lengths[pairs[:, 1]]])
    for end, (read, searched) in enumerate([(first, second), (second, first)]):
        places = np.flatnonzero(lengths.argmin(axis=1) == end)
        breaks = np.flatnonzero(np.diff(lengths[places, end].cumsum() // MOST_AT_ONCE)) + 1
        for start, stop in pairwise([0, *breaks, len(places)]):
            some = places[start:stop]
            entries = read.matrix[pairs[some, end]].tocoo()
            owners, columns = some[entries.coords[0]], entries.coords[1]
            is_common = searched.at(np.column_stack([pairs[owners, 1 - end], columns])) > 0
            owners, columns = owners[is_common], columns[is_common]
            order = np.lexsort([second.column_counts[columns], owners])
            found, firsts, counts_found = np.unique(owners[order], return_index=True, return_counts=True)
            counts[found], examples[found] = counts_found, columns[order][firsts]
    return Common(counts[given], examples[given])
