import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from helpers import make_graph, split_world
from linkstack.papers.data.pairs import is_among
from linkstack.papers.graph.queries import Queries
from linkstack.papers.planning.plan import PapersPlan
from linkstack.papers.recommend import retrieval
from linkstack.papers.recommend.quality import list_quality
from linkstack.papers.recommend.reasons import reasons
from linkstack.papers.report.accuracy import f1_by_degree
from linkstack.papers.snapshots.split import findable_links


def retrieve(graph, authors, count):
    retrievers = PapersPlan({}).lineup.listers["authors"].recipe.retrievers
    rows, papers = retrieval.retrieve(graph, retrievers, Queries.of_authors(graph, authors), count).pairs.T
    return retrieval.Candidates(np.column_stack([authors[rows], papers]), {})


def test_recall_and_ndcg_match_dense_calculations():
    rng = np.random.default_rng(0)
    scores, truth = rng.random((30, 40)), rng.random((30, 40)) < np.linspace(0, 0.5, 30)[:, None]
    best = np.argsort(-scores, axis=1)[:, :15]
    found = list_quality(np.column_stack([np.repeat(range(30), 15), best.ravel()]), np.argwhere(truth), k=10)
    some = truth.any(axis=1)
    assert found["ndcg"] == pytest.approx(ndcg_score(truth[some], scores[some], k=10))
    hits = np.take_along_axis(truth, best[:, :10], axis=1).sum(axis=1)
    assert found["recall"] == pytest.approx(np.mean(hits[some] / truth.sum(axis=1)[some]))


def test_retrieval_finds_most_held_out_links_whoever_else_is_asked_about(world):
    graph, split = split_world(world)
    links, everyone = findable_links(graph, split.val_pairs[split.val_labels == 1]), retrieve(graph, np.arange(120), 60)
    assert is_among(links, everyone.pairs).mean() > 0.6 and not is_among(everyone.pairs, graph.link_rows).any()
    np.testing.assert_array_equal(retrieve(graph, np.array([7]), 60).pairs, everyone.pairs[everyone.pairs[:, 0] == 7])


def test_a_gap_among_the_ids_is_never_recommended_and_someone_who_cites_everything_gets_nothing():
    graph = make_graph(3, 6, [[0, 0], [0, 1], [0, 4], [2, 1]])
    assert graph.named_authors.tolist() == [0, 2]
    assert retrieve(graph, graph.named_authors, 10).pairs.tolist() == [[2, 0], [2, 4]]


def test_a_paper_with_no_edges_is_reached_by_its_vector():
    vectors = np.array([[1, 0], [0, 1], [0, 1], [1, 0.1], [0, 0]], np.float32)
    found = retrieve(make_graph(2, 4, [[0, 0], [1, 1], [1, 2]], vectors=vectors), np.array([0]), 1)
    assert found.pairs.tolist() == [[0, 3]]


def test_only_its_own_vector_makes_a_paper_close_in_content_and_every_paper_has_a_reason():
    vectors = np.array([[1, 0], [4, 3], [0, 0], [-1, 0], [0, 0]], np.float32)
    graph = make_graph(1, 4, [[0, 0]], citations=[[1, 2]], vectors=vectors)
    assert reasons(graph, np.array([[0, 1], [0, 2], [0, 3]], np.int32)) == [
        "close in content to a paper that you cite (cosine 0.80)",
        "1 paper cites it",
        "among the nearest by content and citations",
    ]


def test_f1_by_degree_counts_each_band():
    bands = f1_by_degree(np.array([1, 1, 0, 1], bool), np.array([1, 0, 1, 1], bool), np.array([2, 3, 3, 300]))
    assert bands.to_numpy().tolist() == [["2 to 3", 3, 2, 1, 1, 0.5], ["256 and up", 1, 1, 0, 0, 1.0]]
