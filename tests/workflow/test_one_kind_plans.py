"""What is planned for a graph with one kind of node."""

import numpy as np
import pandas as pd

from linkstack.workflow.plan import Plan


def plan_for(folder, rows, **config):
    rows.to_csv(folder / "train.csv", index=False)
    return Plan({"data": str(folder), "graph": "undirected", **config}, survey=lambda: None)


def random_edges(count):
    return pd.DataFrame(np.random.default_rng(0).integers(1000, 9999, (count, 2)), columns=["source", "target"])


def test_a_larger_graph_gets_fewer_holdouts(tmp_path):
    counts = [
        len(plan_for(tmp_path, random_edges(edges), preset=preset).splits.holdouts)
        for edges, preset in ((500, "fast"), (30_000, "fast"), (30_000, "full"), (200_000, "fast"))
    ]
    assert counts == [20, 5, 20, 2]


def test_a_preset_that_ranks_within_lists_gets_no_further_non_links(tmp_path):
    assert plan_for(tmp_path, random_edges(500)).splits.has_more_non_links
    assert not plan_for(tmp_path, random_edges(500), preset="reference").splits.has_more_non_links


def test_later_test_links_get_holdouts_in_time_unless_the_config_names_a_unit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "data").mkdir()
    rng = np.random.default_rng(0)
    years = rng.integers(2000, 2020, 4000)
    ends = ((years[:, None] - 2000 + rng.normal(0, 3, (4000, 2))).clip(0, 20) * 20).astype(int)
    rows = pd.DataFrame(ends, columns=["source", "target"]).assign(year=years)
    test = np.vstack([ends[years == 2019], rng.integers(400, size=(200, 2))])
    pd.DataFrame(test, columns=["source", "target"]).to_csv(folder / "test.csv", index=False)
    for given, unit in (({}, "time"), ({"unit": "pair"}, "pair")):
        assert plan_for(folder, rows[years < 2019], split=given).splits.holdout("mask0").unit == unit
