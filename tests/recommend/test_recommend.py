import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from helpers import make_graph, split_world
from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.matrices import count_matrix
from linkstack.data.pairs import is_among
from linkstack.evaluation.compare.models import fit_alone
from linkstack.evaluation.list_quality import list_quality
from linkstack.evaluation.report.accuracy import f1_by_degree
from linkstack.graph.nearest import highest
from linkstack.graph.queries import Queries
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.explain.reasons import explain
from linkstack.recommend.fold_in import folded_in
from linkstack.recommend.rerank.labelled import of_authors
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.recommend.retrieve import candidates as retrieval
from linkstack.recommend.retrieve.fusion import fit_weights, learn_weights
from linkstack.split.holdouts import findable_links
from linkstack.workflow.plan import Plan


def recommender_of(graph, count, **settings):
    """The retrievers of the default preset, with a short training for its embedding."""
    pipeline = Plan({"contrastive": {"epochs": 4}, **settings}).pipeline
    config = pipeline.list_pipelines["authors"].config._replace(blocks={}, candidates=count)
    arrays = {array: fit_alone(pipeline.models[name], graph, Fitting()) for name, array in config.arrays.items()}
    return TwoStageModel(graph, config, arrays)


def retrieve(graph, authors, count):
    rows, papers = recommender_of(graph, count).candidates(Queries.of_authors(graph, authors)).pairs.T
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


@pytest.mark.parametrize("count", [1, 30, 700, 5000])
def test_the_highest_entries_are_found_even_where_a_sample_of_them_misleads(count):
    scores = np.random.default_rng(0).random((3, 4000))
    scores[1, ::16] += 1
    scores[2, ::16] -= 1
    expected = scores * (scores >= np.sort(scores)[:, [-min(count, 4000)]])
    np.testing.assert_array_equal(highest(scores, count).toarray(), expected)


def test_fusion_recovers_the_mixture_that_the_links_were_drawn_from():
    rng, mixture = np.random.default_rng(0), np.array([0.6, 0.3, 0.1])
    votes = rng.dirichlet(np.full(50, 0.1), 3).T
    hits = votes[rng.choice(50, 20_000, p=votes @ mixture)]
    found = fit_weights(hits, np.ones_like(hits), np.ones(len(hits)), declared=np.array([1.0, 1, 8]))
    np.testing.assert_allclose(found, 10 * mixture, atol=0.15)


class Noise(retrieval.Retriever):
    name, weight = "noise", 20.0

    def scores(self, graph, authors, count):
        return np.array([np.random.default_rng(author).random(graph.n_papers) for author in authors])


def test_learned_fusion_silences_a_retriever_that_guesses(world):
    graph, split = split_world(world)
    asked = of_authors(graph, split.val_pairs[split.val_labels == 1], np.arange(graph.n_authors))
    recommender = recommender_of(graph, 20, preset="fast")
    recommender.retrievers.append(Noise())
    unseen = asked.only(np.arange(1, len(asked.owners), 2))

    def recall():
        found = recommender.candidates(unseen.queries).pairs
        return count_matrix(found, *unseen.answers.shape).multiply(unseen.answers).sum() / unseen.answers.sum()

    before, weights = recall(), learn_weights(recommender, asked.only(np.arange(0, len(asked.owners), 2)))
    recommender.weights = {one.name: weight for one, weight in zip(recommender.retrievers, weights, strict=True)}
    assert weights[-1] < 0.2 * sum(weights) and recall() > 2 * before


def test_a_trained_embedding_is_carried_over_by_id_and_new_nodes_take_after_their_neighbours():
    def graph_of(authors, papers, links):
        graph = make_graph(len(authors), len(papers), links)
        return graph.changed(load_ids=lambda side: np.array(list(authors if side == "author" else papers)))

    old = graph_of("bc", "xy", [[0, 0], [1, 1]])
    embedding = np.array([[2, 0], [0, 2], [9, 9], [3, 0], [0, 3], [9, 9]], np.float32)
    new = graph_of("abcd", "wxy", [[1, 1], [2, 2], [0, 1], [0, 2], [2, 0], [3, 0]])
    expected = [[2**0.5] * 2, [2, 0], [0, 2], [0, 2], [0, 0], [0, 3], [3, 0], [0, 3], [0, 0]]
    np.testing.assert_allclose(folded_in(embedding, old, new), expected, atol=1e-6)


def test_known_authors_may_use_a_trained_embedding_but_drafts_may_not():
    list_pipeline = Plan({"recommend": {"blocks": ["mf"], "retrievers": ["lightgcn"]}}).pipeline.list_pipelines[
        "authors"
    ]
    assert (
        list_pipeline.config.embeddings == ["lightgcn_ensemble", "mf_ensemble"]
        and list_pipeline.to_record()["runs"] == {}
    )
    for key, name in (("blocks", "mf"), ("retrievers", "contrastive")):
        with pytest.raises(InputError, match=f"suggest.{key}: {name} needs a trained embedding"):
            Plan({"suggest": {key: [name]}})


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
    assert explain(Corpus(graph, []), Queries.of_authors(graph, np.array([0])), np.array([[0, 1], [0, 2], [0, 3]])) == [
        "close in content to a paper that you cite (cosine 0.80)",
        "1 paper cites it",
        "among the nearest by content and citations",
    ]


def test_f1_by_degree_counts_each_band():
    bands = f1_by_degree(np.array([1, 1, 0, 1], bool), np.array([1, 0, 1, 1], bool), np.array([2, 3, 3, 300]))
    assert bands.to_numpy().tolist() == [["2 to 3", 3, 2, 1, 1, 0.5], ["256 and up", 1, 1, 0, 0, 1.0]]
