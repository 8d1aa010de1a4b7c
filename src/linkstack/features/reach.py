"""Exact walks from the author. Unlike pruned ones, they tell far from very far, which is where most errors lie."""

import numba
import numpy as np

from linkstack.common.matrices import Sparse, aligned_zeros, inverse, row_normalised, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.filters import LANES
from linkstack.graph.kernels import multiply, multiply_add, renumbered
from linkstack.graph.paths import hop
from linkstack.graph.queries import author_chunks

LENGTHS = (2, 3, 4, 5, 6)
SIDES, SUMMARIES = ("readers", "neighbours"), ("mean", "best", "typical")
FLOOR = np.float32(1e-7)  # added to a lift before its logarithm is taken


@once_per_graph
def _operators(graph: Graph) -> tuple[Sparse, Sparse, np.ndarray]:
    """One step, and one that ends in lifts: a node's chance, over its chance after a very long walk.

    The last is each node's number in those two.
    """
    edges, numbers = renumbered(graph.weighted, graph.n_authors)
    volumes, step = edges.sum(axis=1), row_normalised(edges)
    return step, scaled(step, columns=volumes.sum() * inverse(volumes)), numbers


class Reach(Block):
    """How far above chance do exact walks of 2 to 6 steps reach the paper, its readers and its citation neighbours?"""

    name = "reach"
    is_slow = True
    outputs = ("steps{2,3,4,5,6}_paper", "steps{2,3,4,5,6}_{readers,neighbours}_{mean,best,typical}")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        step, last_step, numbers = _operators(graph)
        papers, nothing = numbers[pairs[:, 1] + graph.n_authors], np.zeros(step.shape[0], np.float32)
        names = ["paper", *(f"{side}_{summary}" for side in SIDES for summary in SUMMARIES)]
        found = np.empty((len(LENGTHS), len(pairs), len(names)), np.float32)
        lifts, spare = (aligned_zeros(step.shape[0], LANES) for _ in range(2))
        for authors, own, lanes in author_chunks(pairs, LANES):
            start = hop(step[numbers[authors]], last_step).tocoo()
            lifts[:] = 0
            lifts[start.col, start.row] = start.data
            for place in range(len(LENGTHS)):
                if place == len(LENGTHS) - 1:  # nothing follows, so only the nodes that are read need a lift
                    is_read = np.zeros(len(lifts), bool)
                    is_read[papers[own]] = is_read[step[papers[own]].indices] = True
                    lifts[is_read] = multiply(step[is_read], lifts)
                elif place:  # on undirected edges, a node's next lift is the weighted mean of its neighbours'
                    lifts, spare = multiply_add(step, lifts, 1, lifts, nothing, spare), lifts
                _read(step.indptr, step.indices, graph.n_authors, lifts, papers[own], lanes, found[place, own])
        return {
            f"steps{length}_{name}": values
            for length, table in zip(LENGTHS, found, strict=True)
            for name, values in zip(names, table.T, strict=True)
        }


@numba.njit(cache=True, nogil=True)
def _read(
    starts: np.ndarray,
    others: np.ndarray,
    n_authors: int,
    lifts: np.ndarray,
    papers: np.ndarray,
    lanes: np.ndarray,
    out: np.ndarray,
) -> None:
    """Logarithms of the paper's lift, and of the mean, the highest and the geometric mean on each side of it."""
    for i in range(len(papers)):
        first, end = np.int64(starts[papers[i]]), np.int64(starts[papers[i] + 1])
        middle = first + np.searchsorted(others[first:end], n_authors)
        out[i, 0] = np.log(lifts[papers[i], lanes[i]] + FLOOR)
        for side, (start, stop) in enumerate(((first, middle), (middle, end))):
            total, best, logs, product = 0.0, 0.0, 0.0, 1.0
            for edge in range(start, stop):
                lift = lifts[others[edge], lanes[i]]
                total, best, product = total + lift, max(best, lift), product * (lift + FLOOR)
                if not 1e-200 < product < 1e200:  # a logarithm for each lift would cost most of the time
                    logs, product = logs + np.log(product), 1.0
            count = max(int(stop - start), 1)
            out[i, 1 + 3 * side] = np.log(np.float32(total / count) + FLOOR)
            out[i, 2 + 3 * side] = np.log(np.float32(best) + FLOOR)
            out[i, 3 + 3 * side] = (logs + np.log(product)) / count
