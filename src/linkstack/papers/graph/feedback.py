"""More like these, and fewer like those: a Gaussian process over the papers, fitted to the ones that a reader marked.

Its kernel is a sum of views of a paper. The marks decide how far each view is trusted.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from linkstack.core.matrices import Sparse, degrees, inverse, row_lengths, scaled
from linkstack.papers.graph.likeness import Few, field_of
from linkstack.papers.graph.neighbourhoods import gram
from linkstack.papers.graph.relations import Graph, once_per_graph

TRUST = {"words": 1.0, "references": 0.4, "citers": 0.3, "authors": 0.1, "citations": 0.003}  # before any mark
DOUBT, ROUNDS = 1.0, 3  # the weight of that prior, in marks, and the steps away from it
NOISE, NO, MOST_NO_WEIGHT = 1.0, -0.3, 3  # all the noes weigh at most this many times the yeses
CITED_BONUS = 0.005  # for each standard deviation of a record's citations
SPREAD, SPREAD_FROM = 0.5, 10  # the best unmarked papers count a little as marked
MOST_MARKS = 400  # of each kind. The latest count, since they are the nearest to what is left


class View(NamedTuple):
    """A row for each paper. Cosines are taken around the mean record, which also stands in for an empty row."""

    rows: Sparse
    mean: np.ndarray
    is_filled: np.ndarray

    @classmethod
    def of(cls, rows: Sparse, is_record: np.ndarray) -> Self:
        """With the mean of the records that fill it."""
        counted = is_record & (is_filled := degrees(rows) > 0)
        return cls(rows, rows.T @ (counted / (counted.sum() + 1)).astype(np.float32), is_filled)

    def kernel(self, rows: Sparse) -> np.ndarray:
        """Among some rows."""
        filled, to_mean = (degrees(rows) > 0).astype(np.float32), rows @ self.mean
        cross = np.outer(to_mean - filled * (self.mean @ self.mean) / 2, filled)
        return gram(rows) - cross - cross.T

    def to_all(self, rows: Sparse, weights: np.ndarray) -> np.ndarray:
        """Each paper's kernel with a weighted sum of some rows."""
        direction = rows.T @ weights.astype(np.float32) - np.float32(weights @ (degrees(rows) > 0)) * self.mean
        return self.rows @ direction - self.is_filled * (self.mean @ direction)


class Examples(NamedTuple):
    """Papers of the graph, and then texts that stand for papers which it lacks."""

    papers: np.ndarray
    words: Sparse  # counts

    def in_views(self, graph: Graph) -> dict[str, Sparse]:
        """A row for each, in each view."""
        words, rows = field_of(graph).weighted(self.words), {}
        for name, view in views_of(graph).items():
            nothing = Sparse((words.shape[0], view.rows.shape[1]), dtype=np.float32)
            rows[name] = sp.vstack([view.rows[self.papers], _unit(words) if name == "words" else nothing], "csr")
        return rows


@once_per_graph
def records_of(graph: Graph) -> np.ndarray:
    """A mask of the papers that are more than a reference, or else of all that have any words."""
    field = field_of(graph)
    is_record = field.is_work | (degrees(field.writers) > 0)
    return is_record | ((degrees(graph.words) > 0) & (field.citations == 0))


@once_per_graph
def views_of(graph: Graph) -> dict[str, View]:
    """Those of TRUST. A paper is among its own references and citers, so that a citation counts as a likeness."""
    field, is_record = field_of(graph), records_of(graph)
    count, cited = 2 + is_record.sum(), np.log1p(field.citations)
    citers = graph.cited_by + sp.diags_array((field.is_work | (field.citations > 0)).astype(np.float32))
    fame = (cited - cited[is_record].mean()) / (cited[is_record].std() + 0.3) if is_record.any() else cited
    rows = {
        "words": field.words,
        "references": field.references,
        "citers": _unit(scaled(citers, columns=np.log(count / (1 + graph.cites @ is_record)))),
        "authors": _unit(scaled(field.writers.sign(), columns=np.log(count / (1 + degrees(graph.wrote))))),
        "citations": Sparse((fame * is_record)[:, None].astype(np.float32)),
    }
    return {name: View.of(some, is_record) for name, some in rows.items()}


def kernel_among(graph: Graph, examples: Examples) -> np.ndarray:
    """How alike each two are, before any mark."""
    views, rows = views_of(graph), examples.in_views(graph)
    return np.sum([TRUST[name] * views[name].kernel(rows[name]) for name in TRUST if name != "citations"], axis=0)


def closeness(graph: Graph, liked: Examples, unliked: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    """A score for every paper, which is about 0 for one that has nothing to do with the marks. And each view's trust."""
    views, noes, yeses = views_of(graph), unliked[-MOST_MARKS:], liked.papers[-MOST_MARKS:]
    papers = np.concatenate([noes, yeses]).astype(int)
    rows = Examples(papers, liked.words[-MOST_MARKS:]).in_views(graph)
    is_no = np.arange(rows["words"].shape[0]) < len(noes)
    noise = NOISE * np.where(is_no, max(1, len(noes) / (MOST_NO_WEIGHT * max((~is_no).sum(), 1))), 1)
    targets = np.where(is_no, NO, 1) - CITED_BONUS * rows["citations"].sum(axis=1)
    kernels = np.array([views[name].kernel(rows[name]) for name in TRUST])
    trust = _learned_trust(kernels, noise, targets) if is_no.any() else np.array([*TRUST.values()])
    weights = np.linalg.solve(np.tensordot(trust, kernels, 1) + np.diag(noise), targets)

    def spread(rows: dict[str, Sparse], weights: np.ndarray) -> np.ndarray:
        parts = (share * views[name].to_all(rows[name], weights) for name, share in zip(TRUST, trust, strict=True))
        return sum(parts, np.zeros(graph.n_papers))

    scores = spread(rows, weights) + CITED_BONUS * views["citations"].rows.sum(axis=1)
    unmarked = scores * records_of(graph)
    unmarked[np.concatenate([liked.papers, unliked]).astype(int)] = 0
    best = Few.of_dense(unmarked).best(SPREAD_FROM)
    scores += SPREAD * spread({name: view.rows[best.places] for name, view in views.items()}, best.values)
    return scores, dict(zip(TRUST, trust.tolist(), strict=True))


def _learned_trust(kernels: np.ndarray, noise: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """MacKay's steps towards the likeliest weights: a view gains if it explains more of the marks than it should."""
    trust = prior = np.array([*TRUST.values()], np.float32)
    for _ in range(ROUNDS):
        precision = np.linalg.inv(np.tensordot(trust, kernels, 1) + np.diag(noise).astype(np.float32))
        weights = precision @ targets.astype(np.float32)
        explained = trust * (kernels @ weights @ weights) / (weights @ targets / len(targets))
        expected = trust * np.tensordot(kernels, precision)
        trust = (trust * ((explained + DOUBT * prior / trust) / (expected + DOUBT)) ** 0.7).astype(np.float32)
    return trust


def _unit(rows: Sparse) -> Sparse:
    rows = scaled(rows, rows=inverse(row_lengths(rows)))
    rows.eliminate_zeros()
    return rows
