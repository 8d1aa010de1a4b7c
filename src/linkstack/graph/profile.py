"""What an embedding says about a pair: directly, against each side's usual scores, and through each side's links."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import unit_rows
from linkstack.common.store.arrays import Columns
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.kernels import row_dots
from linkstack.graph.similarity import directions, pair_dots, similarity_to_history, similarity_to_readers


class _Usual(NamedTuple):
    """The mean and spread of each node's cosine with all the nodes of the other side."""

    mean: np.ndarray
    spread: np.ndarray

    def z_score(self, cosines: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        return (cosines - self.mean[nodes]) / (self.spread[nodes] + 1e-4)


def _usual(nodes: np.ndarray, others: np.ndarray) -> _Usual:
    """From the others' first two moments, so no node-by-node matrix is needed."""
    mean = nodes @ others.mean(axis=0)
    mean_square = np.einsum("ij,ij->i", nodes @ (others.T @ others / len(others)), nodes)
    return _Usual(mean, np.sqrt(np.maximum(mean_square - mean**2, 0)))


@once_per_graph
def _tastes(graph: Graph, embedding: np.ndarray) -> tuple[np.ndarray, _Usual, _Usual]:
    papers = directions(graph, embedding)[graph.n_authors :]
    tastes = unit_rows(graph.link_weights @ papers)
    return tastes, _usual(tastes, papers), _usual(papers, tastes)


def profile(graph: Graph, embedding: np.ndarray, pairs: np.ndarray) -> Columns:
    """Return columns that say how close each pair is in an embedding, which has a row for each node, authors first.

    They are the dot product, a z-score from each side, and the similarity to the author's history and to the paper's
    readers.
    """
    author_vectors, paper_vectors = np.split(directions(graph, embedding), [graph.n_authors])
    tastes, usual_for_author, usual_for_paper = _tastes(graph, embedding)
    authors, papers = np.ascontiguousarray(pairs.T)
    taste = row_dots(tastes, authors, paper_vectors, papers)
    history = similarity_to_history(graph, paper_vectors, pairs)
    readers = similarity_to_readers(graph, author_vectors, pairs)
    return {
        "dot": pair_dots(graph, embedding, pairs),
        "author_z": usual_for_author.z_score(taste, authors),
        "paper_z": usual_for_paper.z_score(taste, papers),
        **{f"history_top{k}": history.top(k) for k in (1, 3, 10)},
        "history_mean": history.mean,
        "history_spread": history.spread,
        "history_density": history.density,
        "history_sharp_density": history.sharp_density**0.25,
        **{f"readers_top{k}": readers.top(k) for k in (1, 3)},
        "readers_mean": readers.mean,
        "readers_density": readers.density,
    }
