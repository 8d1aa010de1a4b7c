"""Exact walks from the author. Unlike pruned ones, they tell far from very far, which is where most errors lie."""

import numba
import numpy as np

from linkstack.core.matrices import Sparse, aligned_zeros, inverse, row_normalised, scaled
from linkstack.core.store.arrays import Columns, chunks_of
from linkstack.papers.features.interface import Block
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.filters import LANES
from linkstack.papers.graph.kernels import multiply_add
from linkstack.papers.graph.paths import hop

LENGTHS = (2, 3, 4, 5, 6)
SIDES, SUMMARIES = ("readers", "neighbours"), ("mean", "best", "typical")
FLOOR = np.float32(1e-7)  # added to a lift before its logarithm is taken


@once_per_graph
def _operators(graph: Graph) -> tuple[Sparse, Sparse]:
    """One step, and one that ends in lifts: a node's chance, over its chance after a very long walk."""
    volumes, step = graph.weighted.sum(axis=1), row_normalised(graph.weighted)
    return step, scaled(step, columns=volumes.sum() * inverse(volumes))


class Reach(Block):
    """How far above chance do exact walks of 2 to 6 steps reach the paper, its readers and its citation neighbours?"""

    name = "reach"
    outputs = ("steps{2,3,4,5,6}_paper", "steps{2,3,4,5,6}_{readers,neighbours}_{mean,best,typical}")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        step, last_step = _operators(graph)
        authors, owners = np.unique(pairs[:, 0], return_inverse=True)
        papers, nothing = pairs[:, 1] + np.int32(graph.n_authors), np.zeros(step.shape[0], np.float32)
        names = ["paper", *(f"{side}_{summary}" for side in SIDES for summary in SUMMARIES)]
        found = np.empty((len(LENGTHS), len(pairs), len(names)), np.float32)
        lifts, spare = (aligned_zeros(step.shape[0], LANES) for _ in range(2))
        for lanes in chunks_of(len(authors), LANES):
            own = slice(*np.searchsorted(owners, [lanes.start, lanes.stop]))
            start, own_lanes = hop(step[authors[lanes]], last_step).tocoo(), owners[own] - lanes.start
            lifts[:] = 0
            lifts[start.col, start.row] = start.data
            for place in range(len(LENGTHS)):
                if place:  # on undirected edges, a node's next lift is the weighted mean of its neighbours'
                    lifts, spare = multiply_add(step, lifts, 1, lifts, nothing, spare), lifts
                _read(step.indptr, step.indices, graph.n_authors, lifts, papers[own], own_lanes, found[place, own])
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
    sums = np.empty((2, 4))
    for i in range(len(papers)):
        sums[:] = 0
        for other in others[starts[papers[i]] : starts[papers[i] + 1]]:
            side, lift = int(other >= n_authors), lifts[other, lanes[i]]
            sums[side, 0] += 1
            sums[side, 1] += lift
            sums[side, 2] = max(sums[side, 2], lift)
            sums[side, 3] += np.log(lift + FLOOR)
        out[i, 0] = np.log(lifts[papers[i], lanes[i]] + FLOOR)
        for side in range(2):
            count = max(sums[side, 0], 1)
            out[i, 1 + 3 * side] = np.log(sums[side, 1] / count + FLOOR)
            out[i, 2 + 3 * side] = np.log(sums[side, 2] + FLOOR)
            out[i, 3 + 3 * side] = sums[side, 3] / count
