"""The matrix that one of LightGCN's layers multiplies by, whole or with some links hidden."""

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, inverse, scaled
from linkstack.graph import Graph


def layer_of(graph: Graph, normalisation: str) -> Sparse:
    """`mean` averages within each relation. `symmetric` is the original's: an edge over the root of both degrees."""
    if normalisation == "mean":
        from linkstack.embeddings.lightgcn.relations import layer_matrix  # PyG is slow to import

        return layer_matrix(graph.hetero_data())
    scale = np.sqrt(inverse(graph.weighted.sum(axis=1)))
    return scaled(graph.weighted, scale, scale)


class HiddenLinks:
    """Hides links from a layer, so that the model must predict them and cannot just pass them on."""

    def __init__(self, graph: Graph, layer: Sparse) -> None:
        history = graph.history
        numbered = Sparse((np.arange(1, history.nnz + 1), history.indices, history.indptr), shape=history.shape)
        both_ways = sp.block_array([[None, numbered], [numbered.T, None]], format="csr")
        self.link_of_entry = both_ways[layer.tocoo().coords]  # from 1, or 0 for another kind of edge
        self.entries, self.n_links = layer.data, history.nnz

    def without(self, links: np.ndarray) -> np.ndarray:
        """The layer's entries without these links, by their order in `history`. The others make up their weight."""
        factors = np.full(self.n_links + 1, self.n_links / max(self.n_links - len(links), 1), np.float32)
        factors[0], factors[links + 1] = 1, 0
        return self.entries * factors.take(self.link_of_entry)
