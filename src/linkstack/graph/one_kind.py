"""What the blocks for a graph with one kind of node share. No step here costs more at a hub than at any other node."""

from collections.abc import Callable

import numpy as np

from linkstack.common.matrices import Sparse, degrees, scaled, with_entries
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.graph.relations import Graph, once_per_graph

ENDS = ("source", "target")
ENTRIES = 2**22  # of one matrix of walks, whose rows are the nodes of a chunk of pairs
NARROWEST = 64


def by_degree(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """The pairs, each with the end first that has more neighbours, or else better linked ones."""
    places = _places_by_degree(graph)
    return np.where((places[pairs[:, 0]] >= places[pairs[:, 1]])[:, None], pairs, pairs[:, ::-1])


@once_per_graph
def _places_by_degree(graph: Graph) -> np.ndarray:
    own = degrees(graph.adjacency)
    return np.argsort(np.lexsort([graph.adjacency @ own, own]))


@once_per_graph
def upward_edges(graph: Graph) -> Sparse:
    """Each edge once, from its less linked end. No row is then longer than the root of twice the edges."""
    places, edges = _places_by_degree(graph), graph.adjacency
    upward = with_entries(edges, places[edges.indices] > np.repeat(places, np.diff(edges.indptr)))
    upward.eliminate_zeros()
    return upward


def at_both_ends(by_node: Columns, pairs: np.ndarray) -> Columns:
    """Values of single nodes as the columns source_NAME and target_NAME."""
    return {
        f"{end}_{name}": values[nodes]
        for end, nodes in zip(ENDS, pairs.T, strict=True)
        for name, values in by_node.items()
    }


def beam_width(graph: Graph) -> int:
    """How many nodes a walk keeps after each step. In a graph of up to 2,000 nodes that is all, so walks are exact."""
    return max(min(ENTRIES // graph.n_authors, graph.n_authors), NARROWEST)


@once_per_graph
def narrowed(graph: Graph, way: str = "adjacency") -> Sparse:
    """The graph's `adjacency`, `history` or `readers`. A hub keeps only its `beam_width` least linked neighbours."""
    from linkstack.graph.paths import strongest  # it needs numba, which the light install lacks

    edges = getattr(graph, way)
    if degrees(edges).max() <= beam_width(graph):
        return edges
    return strongest(scaled(edges, columns=1 / (degrees(graph.adjacency) + 1)), beam_width(graph)).sign()


def by_nodes(graph: Graph, pairs: np.ndarray, describe: Callable[[np.ndarray, np.ndarray], Columns]) -> Columns:
    """Call `describe` on chunks of pairs: with the nodes that they name, and with the pairs as places among those."""
    size = len(pairs) if beam_width(graph) > NARROWEST else ENTRIES // (2 * NARROWEST)
    chunks = (np.unique(pairs[chunk], return_inverse=True) for chunk in chunks_of(len(pairs), size))
    return join_chunks(describe(nodes, places.reshape(-1, 2)) for nodes, places in chunks)
