"""From a shop's log of views, carts and buys to scores and lists."""

import json
import re

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from events import cut_log, generate_log, write_log
from workflow import FEW_STEPS, Workflow

SMALL = {"preset": "fast", "target": "buy", "split": {"masks": 2, "cold": "none"}, "blocks": ["metapath", "relations"]}
LISTS = {"recommend": {"blocks": ["relations"], "retrievers": ["popular", "relations"]}}


def run_on(folder, kept, *targets, only_buys=False):
    flow = Workflow(folder, None, SMALL | LISTS | FEW_STEPS | {"cascade": {"blocks": []}})
    table, test, labels = cut_log(generate_log(), kept, kept)
    write_log(flow.data, table[table["event"] == "buy"].drop(columns="event") if only_buys else table, test)
    flow.output = flow.run("submission", *targets)
    flow.auc = roc_auc_score(labels, pd.read_csv(flow.results / "fast_scores.csv")["score"])
    flow.expected = json.loads((flow.results / "fast_metrics.json").read_text())["expected"]
    return flow


@pytest.fixture(scope="module")
def hidden(tmp_path_factory):
    return run_on(tmp_path_factory.mktemp("events"), 0, "recommend", "snapshots")


def test_views_raise_the_auc_and_the_run_knows_it_whether_or_not_the_tests_buys_have_theirs(hidden, tmp_path):
    plain, kept = run_on(tmp_path / "plain", 0, only_buys=True), run_on(tmp_path / "kept", 1)
    assert plain.auc + 0.01 < hidden.auc < 0.97 < 0.99 < kept.auc
    for flow in (hidden, kept):
        assert flow.expected["auc"] == pytest.approx(flow.auc, abs=0.02) and flow.expected["resembles_test"]


def test_the_exported_graphs_lack_the_views_of_their_held_out_buys(hidden):
    def pairs(name, table, relation=None):
        rows = pd.read_csv(hidden.results / f"fast_snapshots/{name}/{table}.csv", dtype=str)
        rows = rows[rows.pop("relation") == relation] if relation else rows
        return set(rows.itertuples(index=False, name=None))

    name = next(hidden.results.glob("fast_snapshots/*_cart-0.0_view-0.0_mask1")).name
    held_out = pairs("all", "links") - pairs(name, "links")
    assert len(held_out) > 400 and pairs("all", "relations", "view") - pairs(name, "relations", "view") == held_out


def test_nobody_cites_anything(hidden):
    reasons = pd.read_csv(hidden.results / "fast_recommendations.csv")["reason"]
    summary = hidden.output[hidden.output.index("Held-out recall") :].partition("Submission:")[0]
    assert not re.search(
        "author|paper|cit", " ".join([*reasons, *summary.splitlines()]).replace(str(hidden.results), "")
    )
    assert reasons.str.contains("bought by .* customers? with a product").any()
    assert "customers." in summary and "hidden along with its own cart and view" in summary
