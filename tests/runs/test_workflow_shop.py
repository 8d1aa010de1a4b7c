"""From a train.csv with new users to a submission, lists and a report, with no setting about the files."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_recall_curve, roc_auc_score

from browser import visible_text
from inspecting import checked_explanations, checked_tables
from linkstack import api
from shop import GROUPS, generate_shop, named, split_shop, write_shop
from workflow import FEW_STEPS, Workflow

SMALL = {"preset": "fast", "split": {"masks": 3}, "blocks": ["metapath", "peers", "attributes", "cold_start"]}
LISTS = {"recommend": {"blocks": ["metapath", "attributes"], "retrievers": ["peers", "popular", "attributes"]}}


def shop_flow(folder, config, **split):
    flow, shop = Workflow(folder, None, config), generate_shop()
    train, flow.test, flow.labels = split_shop(shop, **split)
    write_shop(shop, train, flow.test, flow.data)
    return flow


def metrics_of(flow, preset="fast"):
    return json.loads((flow.results / f"{preset}_metrics.json").read_text())


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = shop_flow(tmp_path_factory.mktemp("shop"), SMALL | LISTS | FEW_STEPS, cold_side=0, times=3)
    ids = [f"t{row}" for row in reversed(range(len(flow.test)))]
    pd.DataFrame({"id": ids, "bought": 0}).to_csv(flow.data / "sample_submission.csv", index=False)
    flow.output = flow.run("submission", "recommend", "report", lightgcn={"layers": 3})
    return flow


def test_new_users_are_scored_well_and_the_run_knows_how_well(flow):
    table, expected = pd.read_csv(flow.results / "fast_scores.csv"), metrics_of(flow)["expected"]
    is_cold = flow.test[:, 0] % 5 == 0
    for figures, rows in ((expected, slice(None)), (expected["cold"], is_cold), (expected["warm"], ~is_cold)):
        assert figures["auc"] == pytest.approx(roc_auc_score(flow.labels[rows], table["score"][rows]), abs=0.02)
    assert expected["f1"] == pytest.approx(f1_score(flow.labels, table["predicted"]), abs=0.04)
    assert roc_auc_score(flow.labels[is_cold], table["score"][is_cold]) > 0.88 and expected["resembles_test"]
    assert [expected["share"], table["score"].mean()] == pytest.approx([0.25, 0.25], abs=0.03)
    assert (
        f"Expected on the test rows of tiny: F1 {expected['f1']:.3f}"[:-1] in flow.output and "are cold" in flow.output
    )


def test_the_submission_has_the_samples_shape_and_about_the_best_cutoff(flow):
    table, submission = (pd.read_csv(flow.results / f"fast_{name}.csv") for name in ("scores", "submission"))
    assert list(table) == ["id", "customer", "product", "shelf", "score", "predicted"]
    assert submission.to_dict("list") == {"id": [*table["id"]][::-1], "bought": [*table["predicted"]][::-1]}
    precision, recall, _ = precision_recall_curve(flow.labels, table["score"])
    assert (
        f1_score(flow.labels, table["predicted"]) > np.max(2 * precision * recall / (precision + recall + 1e-9)) - 0.01
    )
    assert re.findall(r"Submission: .*/(.*)", flow.output) == ["fast_submission.csv"]


def test_a_setting_that_is_not_used_is_named_and_the_used_ones_are_recorded(flow):
    assert "this run does not use lightgcn.layers, given preset fast" in flow.output
    settings = metrics_of(flow)["settings"]
    assert settings["split"]["masks"] == 3 and settings["neural"]["epochs"] == 9 and "lightgcn" not in settings


def test_a_new_users_list_follows_their_attributes(lists):
    users, items = lists["author"].str[1:].astype(int), lists["paper"].astype(int)
    is_new = (users % 5 == 0) & (users % 11 != 3)
    assert is_new.sum() > 1000 and (users % GROUPS == items % GROUPS)[is_new].mean() > 0.8


def test_the_report_starts_in_plain_words_and_its_lists_have_names_and_titles(flow):
    text, expected = visible_text(flow.results / "fast_report.html"), metrics_of(flow)["expected"]
    first = next(line for line in text.splitlines()[1:] if line.strip())
    assert first.startswith(f"On the test rows, expect the model to rank a link above a non-link {expected['auc']:.1%}")
    assert re.search(r"Shopper \d+, with a long history", text) and "Article number" in text


def test_the_saved_model_scores_new_users_and_speaks_up_about_other_ids(flow, run):
    np.testing.assert_allclose(run.score(named(flow.test)), np.load(flow.results / "fast_scores.npy"), atol=1e-5)
    with pytest.warns(UserWarning, match=r"1 of 2 pairs .* the first being \('nobody', '0001'\)"):
        run.score([("c1", "0001"), ("nobody", "0001")])
    with pytest.raises(api.InputError, match="swapped"):
        run.score([("0001", "c1")])


def test_the_table_has_the_written_scores_and_explanations_and_slices_have_the_shops_own_names(flow, run):
    validation, table = checked_tables(run, flow.results / "fast", named(flow.test))
    assert (table["score"] != table["raw_score"]).mean() > 0.9
    assert re.match(r"Shopper \d+ \(c\d+\) and “Article number", checked_explanations(run, table)["stacker"].heading)
    towns = pd.read_csv(flow.data / "users.csv", index_col="customer")["town"]
    in_town = validation[validation["author"].map(towns) == "B"]
    auc = roc_auc_score(in_town["label"].astype(int), in_town["score"])
    text = " ".join(visible_text(flow.results / "fast_report.html").split())
    assert re.search(rf"town of the customer.* B ?{len(in_town):,} ?{in_town['label'].sum():,}[^A-Z]*{auc:.3f}", text)
    assert "Errors by tags of the product" in text and "Errors by year of the product" in text


def test_a_sweep_gives_each_ratios_f1_and_a_new_model_leaves_no_stale_file_and_loses_none(flow, tmp_path):
    other = flow.copied_to(tmp_path)
    output, swept = other.run(ratios=[0.2, 0.4]), other.results / "fast_r0.200000.csv"
    for value, ratio in re.findall(r"^  (0\.\d{4})  (0\.[24])$", output, re.MULTILINE) or pytest.fail(output):
        labels = pd.read_csv(other.results / f"fast_r{float(ratio):.6f}.csv")["Predicted"]
        assert float(value) == pytest.approx(f1_score(flow.labels, labels), abs=0.03)
    before = {path.name: path.read_bytes() for path in other.results.glob("fast_*.csv") if "recommend" not in path.name}
    output = other.run(stacker="lightgbm", metric="auc")
    (kept,) = (path.parent for path in other.results.glob(f"earlier/*/{swept.name}"))
    assert not swept.exists() and not (other.results / "fast_report.html").exists() and str(kept) in output
    assert {name: (kept / name).read_bytes() for name in before} == before
    assert json.loads((kept / "fast_metrics.json").read_text())["settings"]["stacker"] == "neural"
    assert "tiny: AUC 0." in output and pd.read_csv(other.results / "fast_submission.csv")["bought"].nunique() > 100


@pytest.mark.slow
def test_the_users_own_labels_are_scored_against_and_never_learned_from(tmp_path, flow):
    other, half = flow.copied_to(tmp_path), len(flow.test) // 2
    named(flow.test[:half]).assign(label=flow.labels[:half]).to_csv(tmp_path / "own.csv", index=False)
    named(flow.test[half:]).assign(label=flow.labels[half:]).to_csv(tmp_path / "asked.csv", index=False)
    (tmp_path / "sample.csv").write_text("y\n" + "0\n" * (len(flow.test) - half))
    names = {"validation": "own.csv", "test": "asked.csv", "sample": "sample.csv"}
    output = other.run(files={role: {"name": str(tmp_path / name)} for role, name in names.items()})
    scores, metrics = np.load(flow.results / "fast_scores.npy"), metrics_of(other)
    np.testing.assert_allclose(np.load(other.results / "fast_scores.npy"), scores[half:], atol=1e-6)
    assert metrics["validation"]["auc"] == pytest.approx(roc_auc_score(flow.labels[:half], scores[:half]), abs=1e-5)
    table = pd.read_csv(other.results / "fast_scores.csv")
    assert metrics["test"]["f1"] == pytest.approx(f1_score(table["label"], table["predicted"]))
    assert metrics["expected"]["judged_by"] == "validation" and "By the test file's own labels" in output


@pytest.mark.slow
def test_the_published_recipe_stays_as_it_is_and_reports_what_that_costs(tmp_path):
    trees = {name: {"trees": 60, "learning_rate": 0.1} for name in ("out_of_fold", "final")}
    config = {"blocks": ["lightgcn", "metapath"], "lightgcn": {"seeds": [41], "dims": [16], "epochs": 6}}
    flow = shop_flow(tmp_path, {"preset": "reference", "lightgbm": trees, **config}, kind="popular")
    output, metrics = flow.run(), metrics_of(flow, "reference")
    truth = roc_auc_score(flow.labels, np.load(flow.results / "reference_scores.npy"))
    assert metrics["oof_auc"] > truth + 0.025 and metrics["expected"]["auc"] == pytest.approx(truth, abs=0.015)
    assert "The test rows have non-links drawn by popularity. The holdouts do not" in output


def test_a_user_who_is_given_by_attributes_gets_the_list_of_a_row_in_the_file_that_has_no_link(flow, run):
    users = pd.read_csv(flow.data / "users.csv", index_col="customer").loc[["c5", "c10", "c15"]]
    given, from_file = run.recommend(attributes=users, k=10), run.recommend(users.index, k=10)
    assert given[["author", "paper"]].to_dict() == from_file[["author", "paper"]].to_dict()
    alone = run.recommend(attributes={"town": "C"}, k=5, among=[f"{item:04d}" for item in range(100)])
    assert "author" not in alone and (alone["paper"].astype(int) % GROUPS == 2).all()
    with pytest.raises(api.InputError, match="either `author`, or `attributes`"):
        run.recommend("c5", attributes={"town": "C"})
