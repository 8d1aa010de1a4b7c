"""Walks of 3 to 5 steps from the author over the weighted graph: the terms of personalised PageRank, pruned."""

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, inverse, row_lengths, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import Batch, by_author, hop

FRONTIER = 2000
LENGTHS = (3, 4, 5)


@once_per_graph
def _operators(graph: Graph) -> tuple[Sparse, Sparse, Sparse]:
    """One step, and the last step to a paper from its readers and from its citation neighbours."""
    scale = np.sqrt(inverse(graph.weighted.sum(axis=1)))
    from_readers = sp.hstack([graph.readers, Sparse(graph.neighbours.shape)], format="csr")
    from_neighbours = sp.hstack([Sparse(graph.readers.shape), graph.neighbours], format="csr")
    return (
        scaled(graph.weighted, scale, scale),
        scaled(from_readers, columns=scale),
        scaled(from_neighbours, columns=scale),
    )


class Diffusion(Block):
    """Do walks of 3 to 5 steps reach the paper? The terms of personalised PageRank, pruned to 2,000 nodes a step."""

    name = "diffusion"
    is_slow = True
    outputs = ("steps{3,4,5}{,_per_reader,_per_neighbour,_best_neighbour,_relative}",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        step, from_readers, from_neighbours = _operators(graph)
        n_readers, n_neighbours = degrees(graph.readers), degrees(graph.neighbours)

        def spread(batch: Batch) -> Columns:
            found: Columns = {}
            rows, readers, neighbours = step[batch.authors], n_readers[batch.papers], n_neighbours[batch.papers]
            for length in LENGTHS:
                rows = hop(rows, step, FRONTIER)
                by_readers, by_neighbours = batch.through(rows, from_readers), batch.terms(rows, from_neighbours)
                total = by_readers + by_neighbours.total
                found |= {
                    f"steps{length}": total,
                    f"steps{length}_per_reader": by_readers * inverse(readers),
                    f"steps{length}_per_neighbour": by_neighbours.total * inverse(neighbours),
                    f"steps{length}_best_neighbour": by_neighbours.first,
                    f"steps{length}_relative": total
                    * inverse(np.sqrt(readers + neighbours) * batch.per_pair(row_lengths(rows))),
                }
            return found

        return by_author(pairs, spread)
