"""How close the two ends' vectors are, as given and smoothed over the graph."""

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, inverse, row_maxima, scaled, unit_rows, with_entries
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_neighbours import CHUNK_PAIRS
from linkstack.graph.content import main_components
from linkstack.graph.kernels import multiply, row_dots
from linkstack.graph.one_kind import ENDS, narrowed

MAIN, LEAST_WIDTH = 48, 128
MOST_NUMBERS = 2**25  # in the vectors of all nodes. Beyond that, `all` leaves out the weakest components
SMOOTHINGS = [(0, 0), (1, 1), (2, 2), (4, 4), (0, 1), (1, 0), (0, 2), (2, 0)]  # steps at the source, and at the target


@once_per_graph
def _smoothed(graph: Graph) -> dict[str, dict[int, np.ndarray]]:
    """Unit vectors of `all` components and of the `main` ones, by the number of steps."""
    width, scale = max(MOST_NUMBERS // graph.n_authors, LEAST_WIDTH), (degrees(graph.adjacency) + 1) ** -0.5
    step = scaled(graph.adjacency + sp.eye_array(graph.n_authors, format="csr"), scale, scale)
    components = main_components(graph.load_vectors(), width, idf=True)
    found = {"all": {0: unit_rows(components)}, "main": {0: unit_rows(components[:, -MAIN:])}}
    for by_steps in found.values():
        vectors = by_steps[0]
        for steps in range(1, 5):
            vectors = multiply(step, vectors)
            by_steps |= {steps: unit_rows(vectors)} if (steps, steps) in SMOOTHINGS else {}
    return found


class NodeVectors(Block):
    """Are their vectors close, as given, after up to 4 steps of smoothing, and to those of each other's neighbours?"""

    name, family, needs = "node_vectors", "content", ("one_kind", "vectors")
    outputs = ("{all,main}_*",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return join_chunks(_describe(graph, pairs[chunk]) for chunk in chunks_of(len(pairs), CHUNK_PAIRS))


def _describe(graph: Graph, pairs: np.ndarray) -> Columns:
    ends, found = np.ascontiguousarray(pairs.T), Columns()
    neighbours = [narrowed(graph)[nodes] for nodes in ends]
    for name, vectors in _smoothed(graph).items():
        for own, other in SMOOTHINGS:
            found[f"{name}_cosine_{own}_{other}"] = row_dots(vectors[own], ends[0], vectors[other], ends[1])
        for end, nodes, own_rows, other_rows in zip(ENDS, ends, neighbours, neighbours[::-1], strict=True):
            usual = _cosines(vectors[0], nodes, own_rows)
            found[f"{name}_{end}_to_own_neighbours"] = usual.sum(axis=1) * inverse(degrees(usual))
            found[f"{name}_{end}_to_nearest_of_other"] = row_maxima(_cosines(vectors[0], nodes, other_rows))
    return found


def _cosines(vectors: np.ndarray, nodes: np.ndarray, rows: Sparse) -> Sparse:
    """Of each of `nodes` with the nodes in its row."""
    own = np.repeat(nodes, np.diff(rows.indptr))
    return with_entries(rows, row_dots(vectors, own, vectors, rows.indices.astype(own.dtype)))
