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
