"""The baselines, against their papers' formulas on dense matrices."""

import numpy as np
import pytest
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix

from helpers import by_row, make_graph
from linkstack.recommend.retrieve import baselines
from linkstack.recommend.retrieve.collaborative import ItemNeighbours


def random_links(authors, papers):
    links = np.random.default_rng(0).random((authors, papers)) < 0.3
    return links.astype(float), make_graph(authors, papers, np.argwhere(links))


def scores_of(model, graph):
    return model.scores(graph, np.arange(graph.n_authors - 1), graph.n_papers).toarray()[:, :-1]


def without_diagonal(matrix):
    return matrix - np.diag(matrix.diagonal())


@pytest.mark.parametrize("shape", [(15, 40), (40, 15)])
def test_ease_is_stecks_closed_form_from_either_side(shape):
    links, graph = random_links(*shape)
    inverse = np.linalg.inv(links.T @ links + 7 * np.eye(shape[1]))
    expected = links @ without_diagonal(-inverse / inverse.diagonal())
    np.testing.assert_allclose(scores_of(baselines.Ease({"l2": 7}), graph), expected, atol=1e-4)


def test_ease_on_too_much_data_is_ease_on_the_most_read_papers_and_says_so(monkeypatch):
    links, graph = random_links(15, 40)
    kept = np.sort(np.argsort(-links.sum(axis=0), kind="stable")[:10])
    expected = scores_of(baselines.Ease(), make_graph(15, 10, np.argwhere(links[:, kept])))
    monkeypatch.setattr(baselines, "LARGEST_GRAM", 10)
    with pytest.warns(match="only the 10 most read"):
        scores = scores_of(baselines.Ease(), graph)
    np.testing.assert_allclose(scores[:, kept], expected, atol=1e-5)
    assert not np.delete(scores, kept, axis=1).any()


def test_rp3beta_is_a_damped_walk():
    links, graph = random_links(30, 20)
    to_readers, to_papers = (links / links.sum(axis=0)).T, by_row(links)
    expected = links @ without_diagonal(to_readers**0.7 @ to_papers**0.7 / links.sum(axis=0) ** 0.3)
    np.testing.assert_allclose(scores_of(baselines.RP3beta({"alpha": 0.7, "beta": 0.3}), graph), expected, rtol=1e-4)


def test_item_knn_without_weights_is_implicits_cosine_and_its_two_routes_agree():
    links, graph = random_links(30, 20)
    peer = CosineRecommender(K=20)
    with pytest.warns(match="CSR"):
        peer.fit(csr_matrix(links), show_progress=False)
    expected = links @ without_diagonal(peer.similarity.toarray())
    np.testing.assert_allclose(scores_of(ItemNeighbours({"activity": 0}), graph), expected, rtol=1e-4)
    own_route = scores_of(ItemNeighbours({"neighbours": 199}), graph)
    np.testing.assert_allclose(own_route, scores_of(ItemNeighbours(), graph), rtol=1e-4)


def test_recent_popularity_halves_a_link_with_each_half_life():
    graph = make_graph(3, 2, [(0, 0), (1, 0), (2, 1)]).changed(link_dates=np.array([2016.0, 2018, 2020]))
    assert scores_of(baselines.RecentPopularity({"half_life": 2}), graph)[0].tolist() == [0.75, 1]
