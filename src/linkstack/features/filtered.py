"""What graph filters make of the author's history, at the paper."""

import numpy as np

from linkstack.common.matrices import inverse
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.filters import LANES, chebyshev_terms
from linkstack.graph.kernels import row_dots
from linkstack.graph.queries import author_chunks

BANDS, ORDER = 4, 4


@once_per_graph
def _bands(graph: Graph, embedding: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each band's dimensions, and the nodes' squared lengths in it. A band is as wide as all the lower ones."""
    edges = [embedding.shape[1] >> shift for shift in range(BANDS - 1, 0, -1)]
    bands = map(np.ascontiguousarray, np.split(embedding, edges, axis=1))
    return [(band, np.einsum("ij,ij->i", band, band)) for band in bands]


class LowPassBands(Block):
    """Does the history reach the paper through a low-pass filter? With 1/8, 1/4, 1/2 and all of its frequencies."""

    name, reads = "low_pass", ("low_pass",)
    outputs = ("{dot,cosine}{1,2,3,4}",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        authors, papers = pairs[:, 0].copy(), pairs[:, 1] + np.int32(graph.n_authors)
        found: Columns = {}
        totals = np.zeros((3, len(pairs)), np.float32)
        for number, (band, squares) in enumerate(_bands(graph, self.embeddings["low_pass"]), 1):
            totals = totals + np.array([row_dots(band, authors, band, papers), squares[authors], squares[papers]])
            found |= {f"dot{number}": totals[0], f"cosine{number}": totals[0] / np.sqrt(totals[1] * totals[2] + 1e-12)}
        return found


class Polynomial(Block):
    """The first four Chebyshev terms of any polynomial filter on the links. Its cost grows with authors times links."""

    name = "polynomial"
    outputs = ("term{1,2,3,4}", "term{2,3,4}_relative")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        terms = np.empty((ORDER + 1, len(pairs)), np.float32)
        for authors, own, lanes in author_chunks(pairs, LANES):
            for k, term in enumerate(chebyshev_terms(graph, authors, ORDER)):
                terms[k, own] = term[pairs[own, 1], lanes]
        found = {f"term{k}": terms[k] for k in range(1, ORDER + 1)}
        # Five steps may reach a paper that three do not, so the first term alone is no measure.
        return found | {f"term{k}_relative": terms[k] * inverse(np.abs(terms).sum(axis=0)) for k in range(2, ORDER + 1)}
