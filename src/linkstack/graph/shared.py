"""What a row of one matrix has in common with a row of another. It compiles nothing, so a first list need not wait."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from linkstack.common.matrices import Sparse, row_maxima


def shared(rows: Sparse, arrivals: Sparse, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of a row of `rows` and one of `arrivals`: how many columns both fill, and the highest in `rows`.

    The pairs come in the order of `rows`, whose entries count only if they are above 0.
    """
    counts, best = np.zeros(len(pairs), np.int32), np.full(len(pairs), -1, np.int32)
    if not rows.nnz:
        return counts, best
    ends, dense = arrivals[pairs[:, 1]], np.zeros(rows.shape[1], np.float32)
    for own, span in _by_row(rows, pairs):
        entries = slice(ends.indptr[span.start], ends.indptr[span.stop])
        dense[rows.indices[own]] = rows.data[own]
        ends.data[entries] = dense[ends.indices[entries]]
        dense[rows.indices[own]] = 0
    ends.eliminate_zeros()
    counts = np.diff(ends.indptr)
    owners = np.repeat(np.arange(len(pairs)), counts)
    highest = np.flatnonzero(ends.data == row_maxima(ends)[owners])[::-1]  # so that the first is written last
    best[owners[highest]] = ends.indices[highest]
    return counts, best


def most_co_cited(rows: Sparse, cited_by: Sparse, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of a row and a paper: the row's paper that is most cited beside it, and before that, how often.

    Counts are weighted by the row's entries, so that a classic need not win every time.
    """
    counts, best = np.zeros(len(pairs), np.int32), np.full(len(pairs), -1, np.int32)
    for own, span in _by_row(rows, pairs):
        if own.start < own.stop and (theirs := cited_by[pairs[span, 1]]).nnz:
            citers, columns = np.unique(theirs.indices, return_inverse=True)
            theirs = Sparse((theirs.data, columns, theirs.indptr), shape=(theirs.shape[0], len(citers)))
            together = (cited_by[rows.indices[own]][:, citers] @ theirs.T).toarray()
            places = (together * rows.data[own, None]).argmax(axis=0)
            counts[span], best[span] = together[places, np.arange(len(places))], rows.indices[own][places]
    return counts, best


def _by_row(rows: Sparse, pairs: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """The entries of each row that has pairs, and the span of those."""
    starts = np.searchsorted(pairs[:, 0], np.arange(rows.shape[0] + 1)).tolist()
    for (first, last), (start, stop) in zip(pairwise(rows.indptr.tolist()), pairwise(starts), strict=True):
        if start < stop:
            yield slice(first, last), slice(start, stop)
