"""Sums over paths from an author to a paper, one hop at a time, for a batch of authors at a time.

No power of a matrix is ever formed. A batch's rows are pushed through all hops but the last,
and the last is summed only at the papers that were asked about. Keeping only each row's
largest entries after a hop bounds the work per author, whatever the size of the graph.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numba
import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.common.store.arrays import Columns, join_chunks
from linkstack.graph.queries import author_chunks

BATCH_AUTHORS = 128
FEW_STEPS, SAMPLE_EVERY = 20_000, 31
BIN_SHIFT = 19  # when pruning, values within about 6% of each other count as equal


class Terms(NamedTuple):
    """A sum over a paper's neighbours, and its two largest terms."""

    total: np.ndarray
    first: np.ndarray
    second: np.ndarray

    def named(self, prefix: str) -> Columns:
        """Return the three arrays as the columns PREFIX_total, PREFIX_first and PREFIX_second."""
        return {f"{prefix}_{name}": values for name, values in self._asdict().items()}


@dataclass(frozen=True)
class Batch:
    """Some authors and their pairs. Each matrix of `rows` passed to it has one row per author."""

    authors: np.ndarray
    first_pair: np.ndarray
    papers: np.ndarray
    span: slice  # of the whole list of pairs

    @classmethod
    def of_rows(cls, rows: int, pairs: np.ndarray) -> Self:
        """One batch for matrices of this many rows. `pairs` are of a row and a paper, in the order of the rows."""
        first_pair = np.searchsorted(pairs[:, 0], np.arange(rows + 1))
        return cls(np.arange(rows), first_pair, pairs[:, 1].astype(np.int32), slice(0, len(pairs)))

    def per_pair(self, per_author: np.ndarray) -> np.ndarray:
        """Spread one value for each of the batch's authors out to one for each of its pairs."""
        return np.repeat(per_author, np.diff(self.first_pair), axis=0)

    def at(self, rows: Sparse, nodes: np.ndarray | None = None) -> np.ndarray:
        """The entries of `rows` at each pair's paper, or at each of the pair's `nodes`."""
        nodes = self.papers if nodes is None else nodes
        first_node = self.first_pair * (nodes.size // max(len(nodes), 1))
        return _read(parts_of(rows), _zeros(rows.shape[1]), first_node, nodes.ravel(), None)[0].reshape(nodes.shape)

    def through(self, rows: Sparse, arrivals: Sparse) -> np.ndarray:
        """The entries of rows @ arrivals.T at the pairs. `arrivals` has one row per paper."""
        return self.terms(rows, arrivals).total

    def terms(self, rows: Sparse, arrivals: Sparse) -> Terms:
        """For each pair, return the entry of rows @ arrivals.T, as `through` does, and its two largest terms."""
        return Terms(*_read(parts_of(rows), _zeros(rows.shape[1]), self.first_pair, self.papers, parts_of(arrivals)))

    def two_steps_on(self, rows: Sparse, arrivals: Sparse) -> np.ndarray:
        """The entries of rows @ arrivals.T @ arrivals.T at the pairs, found backwards from their papers."""
        return _read_twice(parts_of(rows), _zeros(rows.shape[1]), self.first_pair, self.papers, parts_of(arrivals))


def by_author(pairs: np.ndarray, describe: Callable[[Batch], Columns]) -> Columns:
    """Call `describe` on batches of authors, in threads, and join its columns. Pairs must come in author order."""
    batches = [
        Batch(authors, np.searchsorted(rows, np.arange(len(authors) + 1)), pairs[span, 1].copy(), span)
        for authors, span, rows in author_chunks(pairs, BATCH_AUTHORS)
    ]
    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        return join_chunks(pool.map(describe, batches))


def hop(rows: Sparse, edges: Sparse, keep: int | None = None) -> Sparse:
    """rows @ edges, with no negative entries in either. `keep` prunes each row to that many of its largest."""
    width = edges.shape[1]
    product = _hop(parts_of(rows), parts_of(edges), _zeros(width), min(keep or width, width))
    return Sparse(product, shape=(rows.shape[0], width))


def strongest(rows: Sparse, keep: int) -> Sparse:
    """Prune each row to `keep` of its largest entries, none of which may be negative."""
    return Sparse(_strongest(parts_of(rows), keep), shape=rows.shape)


Parts = tuple[np.ndarray, np.ndarray, np.ndarray]
_scratch = threading.local()


def _zeros(width: int) -> np.ndarray:
    """A dense row, which the kernels leave as they found it. A new one for each batch would cost authors x papers."""
    if len(getattr(_scratch, "row", ())) < width:
        _scratch.row = np.zeros(width, np.float32)
    return _scratch.row[:width]


def parts_of(matrix: Sparse) -> Parts:
    """One set of types, so each kernel compiles once. Unsigned, which spares numba a test at every index."""
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data.astype(np.float32, copy=False)


@numba.njit(nogil=True, cache=True)
def _hop(rows: Parts, edges: Parts, sums: np.ndarray, keep: int) -> Parts:
    starts, nodes, amounts = rows
    first_edge, targets, weights = edges
    reached, values = np.empty(len(sums) + 1, np.uint32), np.empty(len(sums), np.float32)
    bits = values.view(np.uint32)
    out_starts = np.zeros(len(starts), np.int32)
    out_nodes, out_amounts = np.empty(len(starts) * keep, np.int32), np.empty(len(starts) * keep, np.float32)
    size = np.uint64(0)
    for row in range(len(starts) - 1):
        count, steps = np.uint64(0), np.int64(0)
        for entry in range(starts[row], starts[row + 1]):
            steps += np.int64(first_edge[nodes[entry] + 1] - first_edge[nodes[entry]])
        wide = steps > max(len(sums) // 3, FEW_STEPS)  # then a pass over all nodes is cheaper than noting each arrival
        for entry in range(starts[row], starts[row + 1]):
            node, amount = nodes[entry], amounts[entry]
            if wide:
                for edge in range(first_edge[node], first_edge[node + 1]):
                    sums[targets[edge]] += amount * weights[edge]
                continue
            for edge in range(first_edge[node], first_edge[node + 1]):
                target = targets[edge]
                before = sums[target]
                sums[target] = after = before + amount * weights[edge]
                reached[count] = target
                count += np.uint64((before == 0) & (after != 0))
        if wide:
            count = _list_contenders(sums.view(np.uint32), keep, reached)
        for i in range(count):
            values[i], sums[reached[i]] = sums[reached[i]], 0
        if wide:
            sums[:] = 0
        lowest_bin, room_in_it = _cutoff(bits[:count], keep)
        for i in range(count):
            on_the_edge = (bits[i] >> BIN_SHIFT == lowest_bin) & (room_in_it > 0)
            out_nodes[size], out_amounts[size] = reached[i], values[i]
            size += np.uint64((bits[i] >> BIN_SHIFT > lowest_bin) | on_the_edge)
            room_in_it -= on_the_edge
        out_starts[row + 1] = size
    return out_amounts[:size], out_nodes[:size], out_starts


@numba.njit(nogil=True, cache=True)
def _list_contenders(bits: np.ndarray, keep: int, places: np.ndarray) -> np.uint64:
    """List places that include the `keep` highest, and count them. A sample guesses how high those are."""
    guess = _cutoff(bits[::SAMPLE_EVERY].copy(), keep * 3 // 2 // SAMPLE_EVERY + 8)[0] << BIN_SHIFT
    for lowest in (np.uint32(max(guess, 1)), np.uint32(1)):
        count = np.uint64(0)
        for place in range(len(bits)):
            places[count] = place
            count += np.uint64(bits[place] >= lowest)
        if count >= keep or lowest == 1:
            break
    return count


@numba.njit(nogil=True, cache=True)
def _strongest(rows: Parts, keep: int) -> Parts:
    starts, nodes, amounts = rows
    out_starts, bits, room = np.zeros(len(starts), np.int32), amounts.view(np.uint32), 1
    for row in range(len(starts) - 1):
        room += min(keep, len(nodes[starts[row] : starts[row + 1]]))
    out_nodes, out_amounts, size = np.empty(room, np.int32), np.empty(room, np.float32), 0
    for row in range(len(starts) - 1):
        lowest_bin, room_in_it = _cutoff(bits[starts[row] : starts[row + 1]], keep)
        for entry in range(starts[row], starts[row + 1]):
            on_the_edge = (bits[entry] >> BIN_SHIFT == lowest_bin) & (room_in_it > 0)
            out_nodes[size], out_amounts[size] = nodes[entry], amounts[entry]
            size += ((bits[entry] >> BIN_SHIFT > lowest_bin) | on_the_edge) & (amounts[entry] > 0)
            room_in_it -= on_the_edge
        out_starts[row + 1] = size
    return out_amounts[:size], out_nodes[:size], out_starts


@numba.njit(nogil=True, cache=True)
def _cutoff(bits: np.ndarray, keep: int) -> tuple[int, int]:
    """Positive floats sort as their bits do, so a histogram of the leading bits finds the cutoff without a sort."""
    if len(bits) <= keep:
        return 0, keep
    counts = np.zeros(1 << 32 - BIN_SHIFT, np.int32)
    for pattern in bits:
        counts[pattern >> BIN_SHIFT] += 1
    lowest_bin = len(counts) // 2
    while lowest_bin and counts[lowest_bin] < keep:
        keep -= counts[lowest_bin]
        lowest_bin -= 1
    return lowest_bin, keep


@numba.njit(nogil=True, cache=True)
def _read(
    rows: Parts, dense: np.ndarray, first_pair: np.ndarray, papers: np.ndarray, arrivals: Parts | None
) -> np.ndarray:
    starts, nodes, amounts = rows
    values = np.empty((3, len(papers)), np.float32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            dense[nodes[entry]] = amounts[entry]
        for pair in range(first_pair[row], first_pair[row + 1]):
            if arrivals is None:
                values[0, pair] = dense[papers[pair]]
            else:
                first_edge, sources, weights = arrivals
                total = first = second = np.float32(0)
                for edge in range(first_edge[papers[pair]], first_edge[papers[pair] + 1]):
                    term = weights[edge] * dense[sources[edge]]
                    total, first, second = total + term, max(first, term), max(second, min(first, term))
                values[0, pair], values[1, pair], values[2, pair] = total, first, second
        for entry in range(starts[row], starts[row + 1]):
            dense[nodes[entry]] = 0
    return values


@numba.njit(nogil=True, cache=True)
def _read_twice(
    rows: Parts, dense: np.ndarray, first_pair: np.ndarray, papers: np.ndarray, arrivals: Parts
) -> np.ndarray:
    (starts, nodes, amounts), (first_edge, sources, weights) = rows, arrivals
    values = np.zeros(len(papers), np.float32)
    # A row's sum at a node halfway is kept, since a hub lies halfway to many papers.
    halfway, kept_for = np.empty(len(dense), np.float32), np.zeros(len(dense), np.int32)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            dense[nodes[entry]] = amounts[entry]
        for pair in range(first_pair[row], first_pair[row + 1]):
            for edge in range(first_edge[papers[pair]], first_edge[papers[pair] + 1]):
                node = sources[edge]
                if kept_for[node] != row + 1:
                    total = np.float32(0)
                    for earlier in range(first_edge[node], first_edge[node + 1]):
                        total += weights[earlier] * dense[sources[earlier]]
                    halfway[node], kept_for[node] = total, row + 1
                values[pair] += weights[edge] * halfway[node]
        for entry in range(starts[row], starts[row + 1]):
            dense[nodes[entry]] = 0
    return values
