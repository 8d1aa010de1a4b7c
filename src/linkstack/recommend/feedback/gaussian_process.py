"""More like these, and fewer like those: a Gaussian process over the papers, fitted to the ones that a reader marked.

Its kernel is a sum of kernels of a paper. The marks decide how far each kernel is trusted.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, scaled, transposed, unit_length
from linkstack.common.sparse_vectors import SparseVector
from linkstack.graph.attributes import features_of
from linkstack.graph.content import content_embeddings
from linkstack.graph.neighbourhoods import gram
from linkstack.graph.query_similarity import index_of
from linkstack.graph.relations import Graph, once_per_graph

TRUST = {"words": 1.0, "references": 0.6, "citers": 0.2, "authors": 0.1, "citations": 0.003}  # before any mark
WITHOUT_WORKS = {
    "readers": 2.0,
    "attributes": 0.3,
    "vectors": 0.6,
}  # kernels that stand in where no work makes the links
PRIOR = TRUST | WITHOUT_WORKS
DOUBT, FURTHEST = 20, 5  # after so many yeses, they weigh as much as that prior. They move it by this factor at most
NOISE, NO, MOST_NO_WEIGHT = 1.5, -0.05, 3  # a no is mostly near the topic. All weigh at most 3 times the yeses
CITED_BONUS = 0.01  # for each standard deviation of a record's citations
SPREAD, SPREAD_FROM = 0.5, 20  # the best unmarked papers count a little as marked
MOST_MARKS = 400  # of each kind. The latest count, since they are the nearest to what is left


class Kernel(NamedTuple):
    """A row for each paper. Cosines are taken around the mean record, which also stands in for an empty row."""

    rows: Sparse
    columns: Sparse  # the transpose
    is_filled: np.ndarray
    mean: np.ndarray
    to_mean: np.ndarray  # each row's dot product with it
    mean_squared: float

    @classmethod
    def of(cls, rows: Sparse, columns: Sparse, is_record: np.ndarray) -> Self:
        """With the mean of the records that fill it."""
        counted = is_record & (is_filled := degrees(rows) > 0)
        mean = columns @ (counted / (counted.sum() + 1)).astype(np.float32)
        return cls(rows, columns, is_filled, mean, rows @ mean, float(mean @ mean))

    def matrix(self, rows: Sparse) -> np.ndarray:
        """Among some rows."""
        filled, to_mean = (degrees(rows) > 0).astype(np.float32), rows @ self.mean
        cross = np.outer(to_mean - filled * self.mean_squared / 2, filled)
        return gram(rows) - cross - cross.T

    def to_all(self, rows: Sparse, weights: np.ndarray) -> np.ndarray:
        """Each paper's kernel with a weighted sum of some rows."""
        total, filled = SparseVector(np.arange(len(weights)), weights).along(rows), float(weights @ (degrees(rows) > 0))
        offset = np.float32(self.mean[total.places] @ total.values - filled * self.mean_squared)
        return total.through(self.columns) - filled * self.to_mean - self.is_filled * offset

    def shared_with(self, rows: Sparse) -> np.ndarray:
        """Each paper's plain dot product with the sum of some rows."""
        return SparseVector(np.arange(rows.shape[0]), np.ones(rows.shape[0])).along(rows).through(self.columns)


class Examples(NamedTuple):
    """Papers of the graph, and then texts that stand for papers which it lacks."""

    papers: np.ndarray
    words: Sparse  # counts

    def rows_by_kernel(self, graph: Graph) -> dict[str, Sparse]:
        """A row for each, in each kernel."""
        words, rows = index_of(graph).weighted(self.words), {}
        for name, kernel in kernels_of(graph).items():
            nothing = Sparse((words.shape[0], kernel.rows.shape[1]), dtype=np.float32)
            rows[name] = sp.vstack([kernel.rows[self.papers], _unit(words) if name == "words" else nothing], "csr")
        return rows


@once_per_graph
def kernels_of(graph: Graph) -> dict[str, Kernel]:
    """Those of TRUST. A paper is among its own references and citers, so that a citation counts as a similarity."""
    index, is_record = index_of(graph), index_of(graph).is_record
    count, cited = 2 + is_record.sum(), np.log1p(index.citations)
    citers = graph.cited_by + sp.diags_array((index.is_work | (index.citations > 0)).astype(np.float32))
    fame = (cited - cited[is_record].mean()) / (cited[is_record].std() + 0.3) if is_record.any() else cited
    rows = {
        "words": index.words,
        "references": index.references,
        "citers": _unit(scaled(citers, columns=np.log(count / (1 + graph.cites @ is_record)))),
        "authors": _unit(scaled(index.writers.sign(), columns=np.log(count / (1 + degrees(graph.wrote))))),
        "citations": Sparse((fame * is_record)[:, None].astype(np.float32)),
    }
    if not (graph.has("wrote") and graph.has("citations")):
        rows |= _stand_in_rows(graph)
    columns = {"words": index.postings, "references": index.citers}
    columns |= {name: transposed(some) for name, some in rows.items() if name not in columns}
    return {name: Kernel.of(some, columns[name], is_record) for name, some in rows.items()}


def _stand_in_rows(graph: Graph) -> dict[str, Sparse]:
    """Who links to a paper, its attributes, and its vector if that says more than its words do."""
    rows = {"readers": _unit(scaled(graph.readers, columns=(degrees(graph.history) + 1) ** -0.25))}
    if graph.load_attributes("paper"):
        rows["attributes"] = _unit(features_of(graph, 1).joined(graph.n_papers))
    if graph.has("vectors") and not graph.words.nnz:
        rows["vectors"] = Sparse(content_embeddings(graph)["own"][graph.n_authors :])
    return rows


def kernel_among(graph: Graph, examples: Examples) -> np.ndarray:
    """How alike each two are, before any mark."""
    kernels, rows = kernels_of(graph), examples.rows_by_kernel(graph)
    return np.sum([PRIOR[name] * kernels[name].matrix(rows[name]) for name in kernels if name != "citations"], axis=0)


def similarity(graph: Graph, liked: Examples, unliked: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    """A score for every paper, about 0 for one that has nothing to do with the marks. And each kernel's trust."""
    kernels, noes, yeses = kernels_of(graph), unliked[-MOST_MARKS:], liked.papers[-MOST_MARKS:]
    papers = np.concatenate([noes, yeses]).astype(int)
    rows = Examples(papers, liked.words[-MOST_MARKS:]).rows_by_kernel(graph)
    is_no = np.arange(rows["words"].shape[0]) < len(noes)
    noise = NOISE * np.where(is_no, max(1, len(noes) / (MOST_NO_WEIGHT * max((~is_no).sum(), 1))), 1)
    targets = np.where(is_no, NO, 1) - CITED_BONUS * rows["citations"].sum(axis=1)
    matrices = np.array([kernels[name].matrix(rows[name]) for name in kernels])
    is_other = index_of(graph).is_record.copy()
    is_other[liked.papers] = False
    trust = _learned_trust(graph, rows, matrices, is_no, is_other)
    weights = np.linalg.solve(np.tensordot(trust, matrices, 1) + np.diag(noise), targets)

    def spread(rows: dict[str, Sparse], weights: np.ndarray) -> np.ndarray:
        parts = (share * kernels[name].to_all(rows[name], weights) for name, share in zip(kernels, trust, strict=True))
        return sum(parts, np.zeros(graph.n_papers))

    scores = spread(rows, weights) + CITED_BONUS * kernels["citations"].rows.sum(axis=1)
    is_other[unliked] = False
    best = SparseVector.of_dense(scores * is_other).best(SPREAD_FROM)
    scores += SPREAD * spread({name: kernel.rows[best.places] for name, kernel in kernels.items()}, best.values)
    return scores, dict(zip(kernels, trust.tolist(), strict=True))


def _learned_trust(
    graph: Graph, rows: dict[str, Sparse], matrices: np.ndarray, is_no: np.ndarray, is_other: np.ndarray
) -> np.ndarray:
    """By Fisher's ratio: how much closer a yes is to the other yeses than a no is, against how much records vary."""
    prior, count = np.array([PRIOR[name] for name in kernels_of(graph)]), int((~is_no).sum())
    if count < 2:
        return prior
    ratios = []
    for (name, kernel), matrix in zip(kernels_of(graph).items(), matrices, strict=True):
        among = matrix[np.ix_(~is_no, ~is_no)]
        lead = (among.sum() - among.trace()) / (count * (count - 1))
        lead -= matrix[np.ix_(is_no, ~is_no)].mean() if is_no.any() else 0
        others = kernel.to_all(rows[name], ~is_no / count)[is_other]
        ratios.append(max(lead, 1e-6) / ((others.var() if len(others) else 0) + 1e-9))
    shown, weight = (np.array(ratios) / ratios[0]).clip(prior / FURTHEST, prior * FURTHEST), count / (count + DOUBT)
    return prior ** (1 - weight) * shown**weight


def _unit(rows: Sparse) -> Sparse:
    rows = unit_length(rows)
    rows.eliminate_zeros()
    return rows
