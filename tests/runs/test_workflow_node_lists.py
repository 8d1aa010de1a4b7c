"""Lists and the comparison on a graph with one kind of node."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from linkstack import api
from networks import planted_edges
from workflow import FEW_STEPS, Workflow

GROUPS, NEW = 10, 205  # a node's group is its number modulo GROUPS. Those from 200 to NEW have no link
EDGES = planted_edges()
CONFIG = {
    "preset": "fast",
    "graph": "undirected",
    "split": {"masks": 1, "held_out": 0.2},
    "recommend": {"fusion": "fixed"},
    "compare": {"models": ["popular", "adamic_adar", "katz", "stack"], "seeds": [202], "trials": 2, "tasks": ["lists"]},
}


def group_of(names):
    return np.array([int(name[1:]) % GROUPS for name in names])


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = Workflow(tmp_path_factory.mktemp("nodes"), None, CONFIG | FEW_STEPS)
    flow.data.mkdir()
    pd.DataFrame(EDGES, columns=["source", "target"]).map("n{}".format).to_csv(flow.data / "train.csv", index=False)
    nodes = {"node": [f"n{node}" for node in range(NEW)], "club": [f"c{node % GROUPS}" for node in range(NEW)]}
    pd.DataFrame(nodes).to_csv(flow.data / "nodes.csv", index=False)
    flow.output = flow.run("recommend", "rerankers", "compare")
    return flow


@pytest.fixture(scope="module")
def run(flow):
    return api.load("tiny", "fast", folder=flow.run_folder)


def test_every_node_gets_missing_links_and_never_itself_or_a_link_from_either_end(flow):
    lists = pd.read_csv(flow.results / "fast_recommendations.csv")
    pairs = {frozenset(int(name[1:]) for name in pair) for pair in zip(lists["source"], lists["target"], strict=True)}
    assert lists["source"].value_counts().tolist() == [20] * NEW
    assert set(map(len, pairs)) == {2} and not pairs & set(map(frozenset, EDGES.tolist()))
    best = lists[lists["rank"] <= 3]
    assert (group_of(best["source"]) == group_of(best["target"])).mean() > 0.95


def test_the_run_and_the_comparison_measure_the_same_lists(flow):
    found = json.loads((flow.results / "fast_recommendations.json").read_text())
    table = pd.read_csv(flow.results / "fast_comparison.csv").query("metric == 'recall@20'").set_index("model")
    assert found["authors"] > 150 and table["mean"]["stack"] == pytest.approx(found["recall"])
    assert table["mean"]["stack"] > table["mean"]["adamic_adar"] > 3 * table["mean"]["popular"]
    assert table["tuning"]["adamic_adar"] == "no settings" and "step" not in table["chosen"]["katz"]
    last = found["cutoffs"][-1]
    assert f"20  {last['recall']:.4f}  {last['ndcg']:.4f}  {last['map']:.4f}  {last['mrr']:.4f}" in flow.output


def test_a_batch_has_each_nodes_own_list_in_the_order_asked(run):
    batch = run.recommend(np.array(["n7", "n201", "n3", "n7"]), k=5)
    singles = pd.concat({node: run.recommend(node, k=5) for node in ("n7", "n201", "n3")}, names=["author"])
    pd.testing.assert_frame_equal(batch, singles.reset_index(0).reset_index(drop=True), check_dtype=False, atol=1e-5)
    assert list(run.recommend([])) == list(batch)
    with pytest.raises(api.InputError, match="n999"):
        run.recommend(["n7", "n999"])


def test_candidates_are_all_ranked_in_a_call_and_by_the_config(flow, run, tmp_path):
    among = pd.DataFrame({"source": ["n3"] * 3 + ["n4"] * 3, "target": ["n200", "n203", "n3", "n201", "n204", "n9"]})
    found = run.recommend(["n3", "n4"], among=among)
    assert found.groupby("author")["paper"].agg(set).tolist() == [{"n200", "n203"}, {"n201", "n204", "n9"}]
    assert found.query("rank == 1")["paper"].tolist() == ["n203", "n204"]
    assert run.recommend("n3", among={"n3": ["n200", "n203"]})["paper"].tolist() == ["n203", "n200"]
    assert len(run.recommend("n3", k=500, among=[f"n{node}" for node in range(NEW)])) == NEW - 1 - (EDGES == 3).sum()

    among.to_csv(tmp_path / "among.csv", index=False)
    other = flow.copied_to(tmp_path)
    other.run("recommend", recommend={"among": str(tmp_path / "among.csv")})
    assert pd.read_csv(other.results / "fast_recommendations.csv")["target"].tolist() == found["paper"].tolist()


def test_a_new_node_is_placed_by_its_neighbours_with_or_without_a_model_for_it(flow, run, tmp_path):
    given = ["n12", "n22", "n32", "n42"]
    shutil.copytree(flow.run_folder, tmp_path / "run", ignore=shutil.ignore_patterns("reader_reranker.json"))
    without = api.load("tiny", "fast", folder=tmp_path / "run")
    for found in (
        run.recommend_for_papers(given, 5),
        without.recommend_for_papers(given, 5),
        run.suggest(references=given, k=5),
    ):
        assert group_of(found["paper"]).tolist() == [2] * 5 and not set(found["paper"]) & set(given)


def test_new_nodes_are_placed_by_their_attributes_and_not_listed_for_each_other(run):
    found = run.recommend(attributes=pd.DataFrame({"node": ["a", "b"], "club": ["c3", "c8"]}), k=500)
    assert group_of(found.query("rank <= 10")["paper"]).tolist() == [3] * 10 + [8] * 10
    assert found["author"].unique().tolist() == ["a", "b"] and found["paper"].str.fullmatch(r"n\d+").all()
