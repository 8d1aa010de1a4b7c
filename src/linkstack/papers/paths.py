"""Sums over paths from an author to a paper, one hop at a time, for a batch of authors at a time.

No power of a matrix is ever formed. A batch's rows are pushed through all hops but the last,
and the last is summed only at the papers that were asked about.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numba
import numpy as np

from linkstack.core.arrays import Columns, chunks_of, join_chunks
from linkstack.papers.graph import Sparse

BATCH_AUTHORS = 128


@dataclass(frozen=True)
class Batch:
    """Some authors and their pairs. Each matrix passed to it has one row per author."""

    authors: np.ndarray
    first_pair: np.ndarray
    papers: np.ndarray

    def per_pair(self, per_author: np.ndarray) -> np.ndarray:
        return np.repeat(per_author, np.diff(self.first_pair), axis=0)

    def at(self, rows: Sparse) -> np.ndarray:
        """The entries of `rows` at the pairs."""
        return _read(_parts(rows), rows.shape[1], self.first_pair, self.papers, None)

    def through(self, rows: Sparse, arrivals: Sparse) -> np.ndarray:
        """The entries of rows @ arrivals.T at the pairs. `arrivals` has one row per paper."""
        return _read(_parts(rows), rows.shape[1], self.first_pair, self.papers, _parts(arrivals))


def by_author(pairs: np.ndarray, describe: Callable[[Batch], Columns]) -> Columns:
    """Columns for pairs that come in author order."""
    authors, first_pair = np.unique(pairs[:, 0], return_index=True)
    first_pair, papers = np.append(first_pair, len(pairs)), pairs[:, 1].copy()
    batches = []
    for chunk in chunks_of(len(authors), BATCH_AUTHORS):
        bounds = first_pair[chunk.start : chunk.stop + 1]
        batches.append(Batch(authors[chunk], bounds - bounds[0], papers[bounds[0] : bounds[-1]]))
    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        return join_chunks(pool.map(describe, batches))


def hop(rows: Sparse, edges: Sparse) -> Sparse:
    """rows @ edges"""
    return Sparse(_hop(_parts(rows), _parts(edges), edges.shape[1]), shape=(rows.shape[0], edges.shape[1]))


Parts = tuple[np.ndarray, np.ndarray, np.ndarray]


def _parts(matrix: Sparse) -> Parts:
    """One set of types, so each kernel compiles once. Unsigned, which spares numba a test at every index."""
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data.astype(np.float32, copy=False)


@numba.njit(nogil=True, cache=True)
def _hop(rows: Parts, edges: Parts, width: int) -> Parts:
    starts, nodes, amounts = rows
    first_edge, targets, weights = edges
    sums, reached = np.zeros(width, np.float32), np.empty(width + 1, np.uint32)
    out_starts = np.zeros(len(starts), np.int32)
    out_nodes, out_amounts = np.empty(len(starts) * width, np.int32), np.empty(len(starts) * width, np.float32)
    size = 0
    for row in range(len(starts) - 1):
        count = 0
        for entry in range(starts[row], starts[row + 1]):
            node, amount = nodes[entry], amounts[entry]
            for edge in range(first_edge[node], first_edge[node + 1]):
                target = targets[edge]
                before = sums[target]
                sums[target] = after = before + amount * weights[edge]
                reached[count] = target
                count += (before == 0) & (after != 0)
        for target in reached[:count]:
            out_nodes[size], out_amounts[size] = target, sums[target]
            sums[target] = 0
            size += 1
        out_starts[row + 1] = size
    return out_amounts[:size], out_nodes[:size], out_starts


@numba.njit(nogil=True, cache=True)
def _read(rows: Parts, width: int, first_pair: np.ndarray, papers: np.ndarray, arrivals: Parts | None) -> np.ndarray:
    starts, nodes, amounts = rows
    dense, values = np.zeros(width, np.float32), np.zeros(len(papers), np.float32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            dense[nodes[entry]] = amounts[entry]
        for pair in range(first_pair[row], first_pair[row + 1]):
            if arrivals is None:
                values[pair] = dense[papers[pair]]
            else:
                first_edge, sources, weights = arrivals
                total = np.float32(0)
                for edge in range(first_edge[papers[pair]], first_edge[papers[pair] + 1]):
                    total += weights[edge] * dense[sources[edge]]
                values[pair] = total
        for entry in range(starts[row], starts[row + 1]):
            dense[nodes[entry]] = 0
    return values
