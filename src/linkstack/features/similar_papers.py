"""How much the author's papers resemble the paper, by who reads them."""

import numpy as np

from linkstack.common.matrices import Sparse, inverse, transposed, with_entries
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import Batch, by_author
from linkstack.graph.peers import find_similar_papers


@once_per_graph
def _arrivals(graph: Graph) -> tuple[Sparse, Sparse, np.ndarray]:
    similar = find_similar_papers(graph)
    squares = with_entries(similar.known, similar.known.data**2)
    return transposed(similar.ridge), squares, inverse(squares.sum(axis=1))


class SimilarPapers(Block):
    """Do the author's papers have the same readers as the paper? Cosines, and a ridge filter on the 64 nearest."""

    name = "similar_papers"
    outputs = ("{ridge,ridge_back,cosine}_{total,first,second}", "cosine_squares{,_of_all}", "ridge_unscaled")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        similar, (back, squares, per_square) = find_similar_papers(graph), _arrivals(graph)

        def compare(batch: Batch) -> Columns:
            own, weighted = graph.history[batch.authors], similar.unit_history[batch.authors]
            return {
                **batch.terms(weighted, similar.ridge).named("ridge"),
                **batch.terms(weighted, back).named("ridge_back"),
                **batch.terms(own, similar.known).named("cosine"),
                "cosine_squares": batch.through(own, squares),
                "ridge_unscaled": batch.through(own, similar.ridge),
            }

        found = by_author(pairs, compare)
        return found | {"cosine_squares_of_all": found["cosine_squares"] * per_square[pairs[:, 1]]}
