"""The nodes that lie one step from both ends of a pair, and the triangles that they close."""

import numba
import numpy as np

from linkstack.common.matrices import Sparse, degrees
from linkstack.common.store.arrays import chunks_of
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.one_kind import upward_edges
from linkstack.graph.paths import Parts, parts_of

CHUNK_PAIRS = 16_384


def common_neighbours(first: Sparse, second: Sparse, pairs: np.ndarray) -> Sparse:
    """Pair by node: first[source] * second[target]. Both need sorted indices, and the shorter row sets the cost."""
    most = np.minimum(degrees(first)[pairs[:, 0]], degrees(second)[pairs[:, 1]]).sum(dtype=np.int64)
    found = _intersect(parts_of(first), parts_of(second), np.ascontiguousarray(pairs, np.int32), most)
    return Sparse(found, shape=(len(pairs), first.shape[1]))


@once_per_graph
def triangles(graph: Graph) -> np.ndarray:
    """How many each node is in."""
    upward, counts = upward_edges(graph), np.zeros(graph.n_authors)
    edges = np.column_stack(upward.tocoo().coords)
    for chunk in chunks_of(len(edges), 16 * CHUNK_PAIRS):
        tops = common_neighbours(upward, upward, edges[chunk])
        counts += np.bincount(edges[chunk].ravel(), degrees(tops).repeat(2), len(counts)) + tops.sum(axis=0)
    return counts


@numba.njit(nogil=True, cache=True)
def _intersect(first: Parts, second: Parts, pairs: np.ndarray, most: int) -> Parts:
    starts, nodes, values = np.zeros(len(pairs) + 1, np.int32), np.empty(most, np.int32), np.empty(most, np.float32)
    size = 0
    for row, (source, target) in enumerate(pairs):
        one, other = slice(first[0][source], first[0][source + 1]), slice(second[0][target], second[0][target + 1])
        few, few_values, many, many_values = first[1][one], first[2][one], second[1][other], second[2][other]
        if len(few) > len(many):
            few, few_values, many, many_values = many, many_values, few, few_values
        for entry, node in enumerate(few):
            place = np.searchsorted(many, node)
            if place < len(many) and many[place] == node:
                nodes[size], values[size] = node, few_values[entry] * many_values[place]
                size += 1
        starts[row + 1] = size
    return values[:size], nodes[:size], starts
