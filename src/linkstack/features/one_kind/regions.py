"""Whether the two ends lie in one region of the graph, or in regions of one sort."""

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import degrees, inverse, row_normalised, unit_rows
from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_neighbours import triangles
from linkstack.graph.kernels import multiply, row_dots
from linkstack.graph.one_kind import at_both_ends

PROPERTIES = ("log_degree", "leaves", "clustering")
NEAR, FAR, NOISE = (3, 10, 30), (10, 30, 100), 29  # steps for the properties and for the noise, and its columns


@once_per_graph
def _smoothed(graph: Graph) -> tuple[Columns, dict[int, np.ndarray]]:
    """Each node takes the mean of itself and its neighbours, again and again. Noise then turns into a place."""
    degree, step = degrees(graph.adjacency), row_normalised(graph.adjacency + sp.eye_array(graph.n_authors))
    own = np.log1p(degree), degree == 1, triangles(graph) * inverse(degree * (degree - 1) / 2)
    # Far enough out, every node has the mean, which would only tell one training graph from another.
    centred = (one - np.average(one, weights=degree + 1) for one in own)
    values = np.column_stack([*centred, named_rng("regions").standard_normal((graph.n_authors, NOISE))])
    properties, places = Columns(), {}
    for steps in range(1, FAR[-1] + 1):
        values = multiply(step, values)
        if steps in NEAR:
            properties |= {f"{name}_{steps}": values[:, place].copy() for place, name in enumerate(PROPERTIES)}
        if steps in FAR:
            places[steps] = unit_rows(values[:, len(PROPERTIES) :])
    return properties, places


class Regions(Block):
    """How dense is the graph around each end, within 3 to 30 steps? Does noise that spreads over it reach both?"""

    name, needs = "regions", ("one_kind",)
    outputs = ("source_*", "target_*", "gap_*", "cosine_*")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        (properties, places), (sources, targets) = _smoothed(graph), np.ascontiguousarray(pairs.T)
        return {
            **at_both_ends(properties, pairs),
            **{f"gap_{name}": np.abs(values[sources] - values[targets]) for name, values in properties.items()},
            **{f"cosine_{steps}": row_dots(nodes, sources, nodes, targets) for steps, nodes in places.items()},
        }
