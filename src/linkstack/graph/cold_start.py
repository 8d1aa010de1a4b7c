"""Predict where a node lies among the links from all else that is known of it, by ridge regression."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, degrees, row_normalised, scaled, unit_rows, whitening
from linkstack.common.seeds import named_rng
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.attributes import features_of
from linkstack.graph.content import content_embeddings
from linkstack.graph.kernels import multiply

DIM, ATTRIBUTE_DIM, ROUNDS = 128, 96, 3
NODES_PER_DIM = 8
PENALTY, MOST_WEIGHT = 30, 6  # a node counts by the root of its links, since few links place it roughly


class Predicted(NamedTuple):
    """One side's nodes."""

    factors: np.ndarray  # from the links themselves
    guessed: np.ndarray  # the same, from the node's content and neighbours alone
    log_links: np.ndarray  # guessed likewise, as the difference from the usual


@once_per_graph
def predicted_nodes(graph: Graph) -> tuple[Predicted, Predicted]:
    """Of the authors, and of the papers."""
    scale = [(degrees(links) + 2) ** -0.5 for links in (graph.history, graph.readers)]
    links = scaled(graph.history, *scale)
    papers = main_directions(links, min(DIM, max(min(links.shape) // NODES_PER_DIM, 1)))
    authors = multiply(links, papers)
    return _predicted(graph, 0, unit_rows(authors)), _predicted(graph, 1, unit_rows(multiply(links.T.tocsr(), authors)))


@once_per_graph
def guessed_embeddings(graph: Graph) -> dict[str, np.ndarray]:
    """With a row for each node, authors first: where the `paper` is guessed, where the `author` is, and `both`."""
    authors, papers = predicted_nodes(graph)
    return {
        "paper": np.vstack([authors.factors, papers.guessed]),
        "author": np.vstack([authors.guessed, papers.factors]),
        "both": np.vstack([authors.guessed, papers.guessed]),
    }


def _predicted(graph: Graph, side: int, factors: np.ndarray) -> Predicted:
    """A side of which nothing else is known gets zeros. Any other constant would differ from graph to graph."""
    links = degrees((graph.history, graph.readers)[side])
    weights = np.minimum(np.sqrt(links), MOST_WEIGHT)[:, None]
    targets = np.column_stack([factors, np.log1p(links) - np.average(np.log1p(links), weights=weights[:, 0])])
    parts = _content(graph, side)
    if (edges := (graph.coauthors, graph.neighbours)[side]).nnz:
        parts += [unit_rows(multiply(row_normalised(edges), own)) for own in parts]
        near = multiply(row_normalised(scaled(edges, columns=(links > 0) / np.sqrt(degrees(edges) + 1))), targets)
        parts += [unit_rows(near[:, :-1]), near[:, -1:], np.log1p(degrees(edges))[:, None]]
    known = np.hstack([np.full((len(links), 1), bool(parts)), *parts], dtype=np.float32)
    gram = (known.T @ (weights * known)).astype(np.float64) + PENALTY * np.eye(known.shape[1])
    guessed = known @ np.linalg.solve(gram, known.T @ (weights * targets)).astype(np.float32)
    return Predicted(factors, np.ascontiguousarray(guessed[:, :-1]), guessed[:, -1].copy())


def _content(graph: Graph, side: int) -> list[np.ndarray]:
    """The main components of the nodes' attributes, and of their vectors."""
    attributes, parts = features_of(graph, side).joined((graph.n_authors, graph.n_papers)[side]), []
    if attributes.nnz:
        parts.append(multiply(attributes, main_directions(attributes, min(ATTRIBUTE_DIM, *attributes.shape))))
    if side == 1 and graph.has("vectors"):
        parts.append(content_embeddings(graph)["own"][graph.n_authors :])
    return parts


def main_directions(matrix: Sparse, count: int) -> np.ndarray:
    """Its first right singular vectors, roughly, in any rotation."""
    basis, flipped = (
        named_rng("cold start").standard_normal((matrix.shape[1], count), dtype=np.float32),
        matrix.T.tocsr(),
    )
    for _ in range(ROUNDS):
        basis = multiply(flipped, multiply(matrix, basis))
        basis = basis @ whitening(basis)
    return basis
