"""What a row of one matrix has in common with a row of another."""

import numba
import numpy as np

from linkstack.core.matrices import Sparse


def shared(rows: Sparse, arrivals: Sparse, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of a row of `rows` and one of `arrivals`: how many columns both fill, and the highest in `rows`.

    The pairs come in the order of `rows`, whose entries count only if they are above 0.
    """
    dense = np.zeros(rows.shape[1], np.float32)
    left = rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32)
    return _shared(*left, arrivals.indptr, arrivals.indices, pairs.astype(np.int32), dense)


@numba.njit(cache=True)
def _shared(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    first_arrival: np.ndarray,
    arrivals: np.ndarray,
    pairs: np.ndarray,
    dense: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    counts, best, pair = np.zeros(len(pairs), np.int32), np.full(len(pairs), -1, np.int32), 0
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            dense[columns[entry]] = values[entry]
        while pair < len(pairs) and pairs[pair, 0] == row:
            highest = np.float32(0)
            for column in arrivals[first_arrival[pairs[pair, 1]] : first_arrival[pairs[pair, 1] + 1]]:
                counts[pair] += dense[column] > 0
                if dense[column] > highest:
                    highest, best[pair] = dense[column], column
            pair += 1
        for entry in range(starts[row], starts[row + 1]):
            dense[columns[entry]] = 0
    return counts, best


def most_co_cited(rows: Sparse, cited_by: Sparse, cites: Sparse, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of a row and a paper: the row's paper that is most cited beside it, and before that, how often.

    Counts are weighted by the row's entries, so that a classic need not win every time.
    """
    left = rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32)
    return _most_co_cited(*left, cited_by.indptr, cited_by.indices, cites.indptr, cites.indices, pairs.astype(np.int32))


@numba.njit(cache=True)
def _most_co_cited(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    first_citer: np.ndarray,
    citers: np.ndarray,
    first_reference: np.ndarray,
    references: np.ndarray,
    pairs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    counts, best = np.zeros(len(pairs), np.int32), np.full(len(pairs), -1, np.int32)
    together = np.zeros(len(first_citer), np.int32)
    for pair, (row, paper) in enumerate(pairs):
        own = columns[starts[row] : starts[row + 1]]
        together[own] = 0  # the other entries are never read
        for citer in citers[first_citer[paper] : first_citer[paper + 1]]:
            for reference in references[first_reference[citer] : first_reference[citer + 1]]:
                together[reference] += 1
        if len(own) and together[own].any():
            best[pair] = own[np.argmax(together[own] * values[starts[row] : starts[row + 1]])]
            counts[pair] = together[best[pair]]
    return counts, best
