"""The baselines for one kind of node, against networkx and dense matrices."""

from itertools import product

import networkx as nx
import numpy as np
import pytest

from helpers import all_pairs, by_row
from linkstack.common.components.fitting import Fitting
from linkstack.common.metrics import auc
from linkstack.embeddings.gcn import GCN
from linkstack.embeddings.node2vec import Node2Vec
from linkstack.evaluation.compare.models import ComparedModel, fit_alone
from linkstack.graph import steps
from linkstack.graph.queries import Queries, as_rows
from linkstack.recommend.retrieve.one_kind.proximity import (
    AdamicAdar,
    CommonNeighbours,
    Katz,
    PageRank,
    ResourceAllocation,
)
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.validation_pairs import validation_pairs
from networks import network_of, planted_edges

NODES = 30
LINKS = np.random.default_rng(0).random((NODES, NODES)) < 0.1  # some are loops, and some go both ways
LINKS[5], LINKS[:, 5] = False, False
OUTWARD = (LINKS & ~np.eye(NODES, dtype=bool)).astype(float)
DENSE = {"out": OUTWARD, "in": OUTWARD.T, "either": np.maximum(OUTWARD, OUTWARD.T)}
PEER = nx.from_numpy_array(DENSE["either"])


def scores_of(model, kind="undirected"):
    return model.scores(network_of(NODES, np.argwhere(LINKS), kind), np.arange(NODES), NODES).toarray()[:, :-1]


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        (CommonNeighbours, lambda graph, pairs: [(*pair, len(nx.common_neighbors(graph, *pair))) for pair in pairs]),
        (AdamicAdar, nx.adamic_adar_index),
        (ResourceAllocation, nx.resource_allocation_index),
    ],
)
def test_shared_neighbours_count_as_in_networkx(model, peer):
    sources, targets, expected = zip(*peer(PEER, np.argwhere(1 - np.eye(NODES)).tolist()), strict=True)
    np.testing.assert_allclose(scores_of(model())[sources, targets], expected, rtol=1e-5)


def test_katz_is_the_inverse_and_pagerank_is_networkxs():
    closed_form = np.linalg.inv(np.eye(NODES) - 0.02 * DENSE["either"]) - np.eye(NODES)
    np.testing.assert_allclose(scores_of(Katz({"damping": 0.02, "length": 10})), closed_form, rtol=1e-3)
    scores = scores_of(PageRank({"damping": 0.8, "length": 80})) + 0.2 * np.eye(NODES)  # the walk of no steps
    for node in (0, 7):
        expected = nx.pagerank(PEER, 0.8, {node: 1}, tol=1e-12, max_iter=500)
        np.testing.assert_allclose(scores[node], list(expected.values()), rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize(("before", "last"), list(product(DENSE, DENSE)))
def test_in_a_directed_graph_each_step_goes_the_way_that_is_set(before, last):
    ways = {"steps": before, "last_step": last}
    np.testing.assert_allclose(scores_of(CommonNeighbours(ways), "directed"), DENSE[before] @ DENSE[last])
    for model, weighted, factor in ((Katz, np.asarray, 1), (PageRank, by_row, 0.7)):
        step, last_step = 0.3 * weighted(DENSE[before]), 0.3 * weighted(DENSE[last])
        expected = factor * sum(np.linalg.matrix_power(step, count) @ last_step for count in range(4))
        found = scores_of(model(ways | {"damping": 0.3, "length": 4}), "directed")
        np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_a_new_node_walks_from_its_neighbours_and_never_by_the_node_that_it_stands_for():
    graph, without = network_of(NODES, np.argwhere(LINKS), "undirected"), DENSE["either"].copy()
    given, without[:, 0] = without[0].copy(), 0
    new = Queries.of_drafts(graph, 1, references=as_rows(np.argwhere([given]), 1, NODES + 1))
    found = Katz({"damping": 0.5, "length": 3}).for_queries(graph, new.changed(itself=np.array([0])), NODES)
    expected = given / 2 + given @ without / 4 + given @ without @ without / 8
    np.testing.assert_allclose(found.toarray()[0, 1:-1], expected[1:], rtol=1e-5)


def test_a_hub_leads_on_to_its_best_linked_neighbours_alone(monkeypatch):
    monkeypatch.setattr(steps, "WIDTH", 3)
    graph = network_of(50, [*((0, leaf) for leaf in range(1, 50)), (20, 30), (30, 40), (40, 20)], "undirected")
    found = ResourceAllocation().scores(graph, np.array([7]), 50).toarray()[0]
    assert np.flatnonzero(found).tolist() == [20, 30, 40] and found[20] == pytest.approx(1 / 49)


@pytest.mark.parametrize("kind", ["undirected", "directed"])
@pytest.mark.parametrize(
    "model", [PageRank(), Node2Vec({"dim": 16, "walks_per_node": 4}), GCN({"epochs": 60})], ids=lambda one: one.name
)
def test_baselines_find_planted_links_and_know_a_direction_only_if_there_is_one(model, kind):
    whole = network_of(200, planted_edges(), kind)
    split = draw_split(whole, Holdout())
    pairs, labels = validation_pairs(split, whole.link_rows, Holdout())
    if is_walk := isinstance(model, PageRank):
        model = model.with_settings({"steps": "out", "last_step": "out"})
    compared = ComparedModel(split.known, model, {} if is_walk else {"own": fit_alone(model, split.known, Fitting())})
    assert auc(labels, compared.scores(pairs)) > 0.8
    scores = compared.scores(all_pairs(whole)).reshape(201, 201)
    if kind == "undirected":
        np.testing.assert_array_equal(scores, scores.T)
    else:
        links = tuple(pairs[labels == 1].T)
        assert (scores[links] > scores.T[links]).sum() > 2 * (scores[links] < scores.T[links]).sum()


def test_the_gcn_places_a_node_with_no_link_by_its_vector():
    edges, groups = planted_edges(), np.eye(10, dtype=np.float32)[np.arange(201) % 10]
    graph = network_of(200, edges[(edges >= 10).all(axis=1)], "undirected", groups)
    model = ComparedModel(graph, GCN(), {"own": fit_alone(GCN({"epochs": 40}), graph, Fitting())})
    listed = model.lists(Queries.of_authors(graph, np.arange(10)), 5)
    assert (listed[:, 0] == listed[:, 1] % 10).mean() > 0.9
