"""The neighbours that both ends share."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, row_maxima, scaled, transposed
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_neighbours import CHUNK_PAIRS, common_neighbours, triangles
from linkstack.graph.one_kind import upward_edges
from linkstack.graph.paths import Batch


@once_per_graph
def _weights(graph: Graph) -> Columns:
    """What a common neighbour counts for. `closing` is the log-odds that two of its neighbours are linked."""
    degree, closed = degrees(graph.adjacency), triangles(graph)
    wedges = degree * (degree - 1) / 2
    return {
        "resource_allocation": inverse(degree),
        "adamic_adar": inverse(np.log(np.maximum(degree, 1))),
        "clustering": closed * inverse(wedges),
        "open_wedges": inverse(wedges - closed),
        "closing": np.log((closed + 0.5) / (np.maximum(wedges - closed, 0) + 0.5)),
    }


@once_per_graph
def _with_repeats(graph: Graph) -> Sparse:
    return graph.link_weights.maximum(transposed(graph.link_weights)).multiply(graph.adjacency).tocsr().sorted_indices()


class Neighbours(Block):
    """How many neighbours do they share? Adamic-Adar, resource allocation, Jaccard, and the links among those."""

    name, family, needs = "neighbours", "common neighbours", ("one_kind",)
    outputs = (
        "{count,with_repeats,jaccard,share_of_source,share_of_target}",
        "{resource_allocation,adamic_adar,clustering,open_wedges,closing}",
        "highest_{resource_allocation,clustering}",
        "links_among{,_density}",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return join_chunks(_describe(graph, pairs[chunk]) for chunk in chunks_of(len(pairs), CHUNK_PAIRS))


def _describe(graph: Graph, pairs: np.ndarray) -> Columns:
    weighted, weights = common_neighbours(_with_repeats(graph), _with_repeats(graph), pairs), _weights(graph)
    common, count, (source, target) = weighted.sign(), degrees(weighted), degrees(graph.adjacency)[pairs.T]
    owners, nodes = common.tocoo().coords
    links = Batch.of_rows(len(pairs), np.column_stack([owners, nodes])).through(common, upward_edges(graph))
    among = np.bincount(owners, links, len(pairs))
    return {
        "count": count,
        "with_repeats": weighted.sum(axis=1),
        "jaccard": count * inverse(source + target - count),
        "share_of_source": count * inverse(source),
        "share_of_target": count * inverse(target),
        **{name: common @ values for name, values in weights.items()},
        **{
            f"highest_{name}": row_maxima(scaled(common, columns=weights[name]))
            for name in ("resource_allocation", "clustering")
        },
        "links_among": among,
        "links_among_density": among * inverse(count * (count - 1) / 2),
    }
