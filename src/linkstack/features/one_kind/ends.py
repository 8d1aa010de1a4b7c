"""Each end of a pair on its own: how well linked it is, and in what surroundings."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from linkstack.common.matrices import degrees, inverse, row_maxima, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_neighbours import triangles
from linkstack.graph.one_kind import at_both_ends


@once_per_graph
def components_of(graph: Graph) -> np.ndarray:
    """The number of each node's connected component, whatever the edges' directions."""
    return connected_components(graph.adjacency, connection="strong")[1]  # the same here, and it needs no copy


@once_per_graph
def _by_node(graph: Graph) -> Columns:
    edges, degree, component = graph.adjacency, degrees(graph.adjacency), components_of(graph)
    clustering = triangles(graph) * inverse(degree * (degree - 1) / 2)
    sizes = np.bincount(component)
    sizes[sizes.argmax()] = graph.n_authors  # its own size would only tell one training graph from another
    return {
        "degree": degree,
        "repeats": graph.link_counts.sum(axis=1) - degrees(graph.history),
        "component_size": sizes[component],
        "clustering": clustering,
        "neighbours_clustering": edges @ clustering * inverse(degree),
        "neighbours_degree": edges @ degree * inverse(degree),
        "neighbours_log_degree": edges @ np.log1p(degree) * inverse(degree),
        "neighbours_inverse_degrees": edges @ inverse(degree),
        "neighbours_highest_degree": row_maxima(scaled(edges, columns=degree)),
        "neighbours_lowest_degree": inverse(row_maxima(scaled(edges, columns=inverse(degree)))),
    }


class Ends(Block):
    """Each end's degree, clustering and component, and the same of its neighbours."""

    name, needs = "ends", ("one_kind",)
    baseline = "degree_"
    outputs = ("degree_{source,target,product}", "source_*", "target_*")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        found = at_both_ends(_by_node(graph), pairs)
        source, target = found.pop("source_degree"), found.pop("target_degree")
        return {"degree_source": source, "degree_target": target, "degree_product": source * target} | found
