"""From an edge list to scores, through the presets for one kind of node."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from linkstack import api
from workflow import FEW_STEPS, Workflow

NODES = 500
TREES = {"trees": 80, "learning_rate": 0.12}
SMALL = {"split": {"masks": 4, "held_out": 0.1}, "lightgbm": {"out_of_fold": TREES, "final": TREES}}


def flow_of(folder, kind, preset):
    """Near nodes are linked. A directed link leads to the left."""
    rng = np.random.default_rng(0)
    places = rng.random((NODES, 2)) * [3, 1]
    is_near = rng.random((NODES, NODES)) < 3 * np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / 0.07)
    is_link = is_near & (places[:, :1] > places[:, 0])
    edges, others = rng.permutation(np.argwhere(is_link)), rng.permutation(np.argwhere(~is_link & ~np.eye(NODES, dtype=bool)))
    flow = Workflow(folder, None, {"preset": preset, "graph": kind, **SMALL, **FEW_STEPS})
    flow.test, flow.labels = np.vstack([edges[:400], others[:400]]), np.repeat([1, 0], 400)
    flow.data.mkdir()
    tables = {"train": edges[400:], "test": np.vstack([flow.test, np.fliplr(flow.test)][: 1 + (kind == "undirected")])}
    for name, rows in tables.items():
        pd.DataFrame(rows, columns=["from", "to"]).map("n{}".format).to_csv(flow.data / f"{name}.csv", index=False)
    flow.output = flow.run("submission")
    flow.scores = pd.read_csv(flow.results / f"{preset}_scores.csv")
    flow.expected = json.loads((flow.results / f"{preset}_metrics.json").read_text())["expected"]
    flow.model = api.load("tiny", preset, folder=flow.run_folder)
    return flow


@pytest.fixture(scope="module")
def undirected(tmp_path_factory):
    return flow_of(tmp_path_factory.mktemp("undirected"), "undirected", "full")


@pytest.fixture(scope="module")
def directed(tmp_path_factory):
    return flow_of(tmp_path_factory.mktemp("directed"), "directed", "fast")


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_links_are_found_and_the_run_knows_how_well(kind, request):
    flow = request.getfixturevalue(kind)
    auc = roc_auc_score(flow.labels, flow.scores["score"][:800])
    assert auc > 0.96 and flow.expected["auc"] == pytest.approx(auc, abs=0.015) and flow.expected["resembles_test"]
    assert "author" not in flow.output.partition("Expected on")[2]


def test_an_undirected_pair_scores_the_same_both_ways(undirected):
    one_way, other_way = np.split(undirected.scores["score"].to_numpy(), 2)
    np.testing.assert_array_equal(one_way, other_way)
    pairs = undirected.scores[["from", "to"]].to_numpy()[:800]
    stored = np.load(undirected.results / "full_scores.npy")[:800]
    np.testing.assert_allclose(undirected.model.score(pairs[:, ::-1]), stored, atol=1e-6)


def test_a_training_edge_is_known_both_ways_only_if_it_has_no_direction(undirected, directed):
    edges = pd.read_csv(directed.data / "train.csv").to_numpy()[:200]
    assert (undirected.model.score(edges[:, ::-1]) == 1).all() and (directed.model.score(edges) == 1).all()
    assert directed.model.score(edges[:, ::-1]).max() < 0.1


def test_the_direction_of_an_unseen_link_is_learned(directed):
    links = directed.scores[["from", "to"]].to_numpy()[:400]
    assert np.mean(directed.model.score(links) > directed.model.score(links[:, ::-1])) > 0.85
