"""The adjacency matrix, rebuilt from its main singular vectors."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, scaled
from linkstack.common.store.arrays import CACHED_ROWS, Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.cold_start import main_directions
from linkstack.graph.kernels import multiply

RANKS = (2, 4, 8, 16, 32, 64)
DAMPING = 0.25  # the power of the degrees. With none, hubs take every vector, and with a half, small components do


@once_per_graph
def _factors(graph: Graph) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    ways = {"": graph.adjacency} | ({"directed_": graph.history} if graph.kind == "directed" else {})
    return {way: _singular_vectors(edges) for way, edges in ways.items()}


def _singular_vectors(edges: Sparse) -> tuple[np.ndarray, np.ndarray]:
    """The left ones times their values, and the right ones, with the largest first."""
    matrix = scaled(edges, (degrees(edges) + 1) ** -DAMPING, (edges.sum(axis=0) + 1) ** -DAMPING)
    right = main_directions(matrix, min(RANKS[-1], matrix.shape[0]))
    left = multiply(matrix, right)
    rotation = np.linalg.eigh(left.T @ left)[1][:, ::-1]
    return left @ rotation, right @ rotation


class LowRank(Block):
    """Does the link appear if the graph is rebuilt from its first 2 to 64 singular vectors?"""

    name, family, needs = "low_rank", "low rank", ("one_kind",)
    outputs = ("*rank*",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return join_chunks(_describe(graph, pairs[chunk]) for chunk in chunks_of(len(pairs), CACHED_ROWS))


def _describe(graph: Graph, pairs: np.ndarray) -> Columns:
    found = Columns()
    for way, (left, right) in _factors(graph).items():
        source, target = left[pairs[:, 0]], right[pairs[:, 1]]
        dots, own, other = (terms.cumsum(axis=1) for terms in (source * target, source**2, target**2))
        for rank in RANKS:
            last = min(rank, dots.shape[1]) - 1
            found[f"{way}rank{rank}"] = dots[:, last]
            found[f"{way}rank{rank}_cosine"] = dots[:, last] * inverse(np.sqrt(own[:, last] * other[:, last]) + 1e-6)
    return found
