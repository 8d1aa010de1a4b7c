"""Rebuild a query's references from those of the works most like it, so that near copies of one list count once."""

import numba
import numpy as np

from linkstack.common.matrices import Sparse, with_entries

PENALTY, SWEEPS = 0.3, 12


def ridge_weights(overlaps: Sparse, references: Sparse, weights: np.ndarray) -> Sparse:
    """For each row of `overlaps`, solve (K + penalty) w = overlaps over its works, by Gauss-Seidel.

    K holds the overlaps of those works' `references` with each other, in which each paper counts by `weights`.
    """
    lists = references.indptr, references.indices, references.data
    return with_entries(overlaps, _solve(overlaps.indptr, overlaps.indices, overlaps.data, *lists, weights))


@numba.njit(fastmath=True, cache=True)
def _solve(
    starts: np.ndarray,
    works: np.ndarray,
    overlaps: np.ndarray,
    first_reference: np.ndarray,
    papers: np.ndarray,
    amounts: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    solved, last_entry = np.zeros(len(works), np.float32), np.full(len(weights), -1, np.int32)
    for row in range(len(starts) - 1):
        first, count = starts[row], starts[row + 1] - starts[row]
        size = 0
        for work in works[first : first + count]:
            size += first_reference[work + 1] - first_reference[work]
        # The entries of one paper form a chain, so only works that share it ever meet.
        earlier, owner, amount = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32)
        gram, entry = np.zeros((count, count), np.float32), 0
        for i in range(count):
            for at in range(first_reference[works[first + i]], first_reference[works[first + i] + 1]):
                earlier[entry], owner[entry], amount[entry] = last_entry[papers[at]], i, amounts[at]
                other, last_entry[papers[at]] = entry, entry
                while other >= 0:
                    gram[i, owner[other]] += weights[papers[at]] * amounts[at] * amount[other]
                    other = earlier[other]
                entry += 1
        for i in range(count):
            last_entry[papers[first_reference[works[first + i]] : first_reference[works[first + i] + 1]]] = -1
            gram[:i, i] = gram[i, :i]
            gram[i, i] += PENALTY
        residual = overlaps[first : first + count].copy()
        for _ in range(SWEEPS):
            for i in range(count):
                change = residual[i] / gram[i, i]
                solved[first + i] += change
                for j in range(count):
                    residual[j] -= change * gram[i, j]
    return solved
