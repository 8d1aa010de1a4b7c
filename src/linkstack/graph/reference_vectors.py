"""A vector for each paper from the reference lists that it appears in, with recent lists counting most."""

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, scaled, transposed, unit_rows, whitening
from linkstack.common.seeds import named_rng
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.relations import Graph, once_per_graph
from linkstack.graph.timeline import timeline_of

DIM, ROUNDS = 96, 3


@once_per_graph
def reference_vectors(graph: Graph) -> np.ndarray:
    """Vectors of length 1, near for papers of one field. A paper that nobody cites yet gets that of its references.

    They are the main components of the lists, in which each work also lists itself, by a few rounds of subspace
    iteration. Where there are no citations, the authors' histories are the lists.
    """
    time, edges = timeline_of(graph), decayed_edges(graph)
    own = edges.references + sp.diags_array(degrees(graph.cites).clip(max=1) / 2, format="csr")
    lists = scaled(own, rows=np.sqrt(time.slow)) if graph.cites.nnz else edges.past_links.sqrt()
    lists = scaled(lists, columns=(Sparse(lists.power(2)).sum(axis=0) + 0.3) ** -0.5)
    postings = transposed(lists)
    basis = named_rng("fields").standard_normal((graph.n_papers, DIM), dtype=np.float32)
    for _ in range(ROUNDS):
        basis = postings @ (lists @ basis)
        basis = basis @ whitening(basis)
    return unit_rows(unit_rows(basis) + unit_rows(own @ basis))
