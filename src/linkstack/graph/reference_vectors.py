"""A vector for each paper from the reference lists that it appears in, with recent lists counting most."""

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, scaled, transposed, unit_rows, whitening
from linkstack.common.seeds import named_rng
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.kernels import multiply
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
    spare = np.zeros((max(lists.shape), DIM), np.float32)  # two such arrays are most of a large collection's memory
    by_list, by_paper = spare[: lists.shape[0]], spare[: graph.n_papers]
    for _ in range(ROUNDS):
        multiply(postings, multiply(lists, basis, by_list), basis)
        basis[:] = np.matmul(basis, whitening(basis), out=by_paper)
    of_references = unit_rows(multiply(own, basis, by_paper), in_place=True)
    return unit_rows(np.add(unit_rows(basis, in_place=True), of_references, out=basis), in_place=True)
