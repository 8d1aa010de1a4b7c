"""The graph filters and the papers' neighbours, against dense eigendecompositions and solves."""

import numpy as np
import pytest
from scipy.special import eval_chebyt

from helpers import all_pairs, assert_matches, columns_of, dense, make_graph
from linkstack.common.components.fitting import Fitting
from linkstack.embeddings import low_pass
from linkstack.embeddings.low_pass import LowPass
from linkstack.features.filtered import LowPassBands, Polynomial
from linkstack.features.similar_papers import SimilarPapers
from linkstack.graph.filters import DAMPING
from linkstack.graph.peers import RIDGE_PENALTY
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.collaborative import GraphFilter, ItemNeighbours, ItemRidge


@pytest.fixture(scope="module")
def graph():
    """Eight communities of different tightness, so that the lowest frequencies stand clear of the rest."""
    rng, author, paper = np.random.default_rng(0), *np.mgrid[:72, :64]
    linked = rng.random(author.shape) < np.where(author % 8 == paper % 8, 0.95, 0.004 * (1 + paper % 8))
    return make_graph(72, 64, np.argwhere(linked))


@pytest.fixture(autouse=True)
def _converged(monkeypatch):
    monkeypatch.setattr(low_pass, "ROUNDS", 30)


def filtered(graph, response):
    """Every author's history through the filter that multiplies each eigenvector, the lowest frequency first, so."""
    links = dense(graph)[0]
    per_author, per_paper = (1 / np.maximum(links.sum(axis=axis), 1) for axis in (1, 0))
    normalised = links * np.sqrt(np.outer(per_author, per_paper))
    values, vectors = np.linalg.eigh(normalised.T @ normalised)
    factors = response(values[::-1])[::-1]
    return links * per_paper**DAMPING @ (vectors * factors) @ vectors.T, per_paper**-DAMPING


def scores_of(retriever, graph):
    return retriever.checked_scores(graph, Queries.of_authors(graph, np.arange(graph.n_authors)), 999).toarray()


def test_the_low_pass_embedding_keeps_the_lowest_frequencies_and_its_bands_are_in_order(graph):
    columns = columns_of(LowPassBands, graph, all_pairs(graph), {"low_pass": LowPass().fit(graph, Fitting())})
    for name, kept in (("dot1", 1), ("dot2", 2), ("dot3", 4), ("dot4", 8)):
        passed, undamping = filtered(graph, lambda values, kept=kept: np.arange(len(values)) < kept)
        np.testing.assert_allclose(columns[name], (passed * undamping).ravel(), atol=1e-4)


def test_the_polynomial_columns_are_chebyshevs_polynomials_of_the_spectrum(graph):
    columns = columns_of(Polynomial, graph, all_pairs(graph))
    for k in range(1, 5):
        expected, _ = filtered(graph, lambda values, k=k: eval_chebyt(k, 2 * values - 1))
        np.testing.assert_allclose(columns[f"term{k}"], expected.ravel(), atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "response"),
    [
        ({}, lambda values: values + 0.3 * (np.arange(len(values)) < 8)),
        ({"order": 10, "ridge": 0.5, "low_pass": 0}, lambda values: 1.5 * values / (values + 0.5)),
    ],
)
def test_the_filter_is_linear_plus_low_pass_by_default_and_a_ridge_at_a_high_order(graph, settings, response):
    retriever = GraphFilter(settings).reading({"low_pass": LowPass().fit(graph, Fitting())})
    passed, undamping = filtered(graph, response)
    np.testing.assert_allclose(scores_of(retriever, graph), passed * undamping, atol=1e-4)


def test_papers_neighbours_are_cosines_and_their_ridge_rebuilds_each_paper_from_the_others(small):
    graph = make_graph(12, 20, np.unique(small.link_rows, axis=0))
    links = dense(graph)[0]
    unit = links * (links.sum(axis=1, keepdims=True) + 1) ** -0.25
    unit /= np.maximum(np.linalg.norm(unit, axis=0), 1e-9)
    gram, ridge = unit.T @ unit, np.zeros((21, 21))
    cosines = gram - np.diag(np.diag(gram))
    for paper, row in enumerate(cosines):
        near = np.flatnonzero(row)
        ridge[paper, near] = np.linalg.solve(gram[np.ix_(near, near)] + RIDGE_PENALTY * np.eye(len(near)), row[near])
    columns = columns_of(SimilarPapers, graph, all_pairs(graph))
    assert_matches(columns["cosine_total"], links @ cosines)
    assert_matches(columns["cosine_first"], (links[:, :, None] * cosines).max(axis=1))
    assert_matches(scores_of(ItemNeighbours(), graph).ravel(), links @ cosines)
    for found, expected in (
        (columns["ridge_total"], unit @ ridge.T),
        (columns["ridge_back_total"], unit @ ridge),
        (scores_of(ItemRidge(), graph), unit @ ridge.T.clip(min=0)),
    ):
        np.testing.assert_allclose(found.ravel(), expected.ravel(), atol=1e-3)
