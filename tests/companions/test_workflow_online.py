"""The target `online` on its demo, and the model that it saves."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from browser import visible_text
from linkstack.companions.online.demo import generate
from linkstack.online import api
from workflow import Workflow

DEMO = generate()
TEST = DEMO[10_800:]


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = Workflow.on_demo(tmp_path_factory.mktemp("online"))
    flow.output = flow.run("online")
    return flow


@pytest.fixture
def model(flow):
    return api.load(flow.results / "online_model.json")


def test_the_demo_is_predicted_and_updates_beat_frozen_trees(flow):
    predictions = pd.read_csv(flow.results / "online.csv")
    assert list(predictions) == ["Index", "Probability"] and predictions["Index"].tolist() == list(range(1200))
    assert roc_auc_score(TEST["label"], predictions["Probability"]) > 0.65
    metrics = json.loads((flow.results / "online_metrics.json").read_text())
    updated = np.load(flow.run_folder / "cached_scores/demo/online/replay/deepgbm.npy")[:, 1]
    assert metrics["replay"]["DeepGBM"]["auc_updated"] == pytest.approx(
        roc_auc_score(DEMO["label"][7200:9600], updated)
    )
    frozen = max(metrics["replay"][model]["auc_frozen"] for model in ("DeepGBM", "LightGBM"))
    assert metrics["replay"]["DeepGBM"]["auc_updated"] > frozen + 0.01
    assert "day" in metrics["columns_left_out"] and "hour" not in metrics["columns_left_out"]
    assert "generated demo" in flow.output and "demo graph" not in flow.output
    assert "GBDT2NN" in visible_text(flow.results / "online_report.html")


def test_a_later_batch_updates_the_fitted_model_and_helps(flow, model):
    fitted = api.load(flow.run_folder / "cached_scores/demo/online/model.json")
    before = roc_auc_score(TEST["label"], fitted.predict(TEST))
    fitted.update(DEMO[9600:10_800])
    np.testing.assert_allclose(fitted.predict(TEST), model.predict(TEST), atol=1e-6)
    assert roc_auc_score(TEST["label"], model.predict(TEST)) > before


def test_a_saved_model_learns_an_unseen_category_and_is_saved_again(flow, model, tmp_path):
    np.testing.assert_allclose(model.predict(TEST), pd.read_csv(flow.results / "online.csv")["Probability"], atol=1e-6)
    good, bad = TEST.assign(courier="新人", label=0), TEST.assign(courier="=bad", label=1)
    assert model.predict(good).tolist() == model.predict(bad).tolist()
    for _ in range(3):
        model.update(pd.concat([good, bad]))
    assert (model.predict(bad) > model.predict(good) + 0.02).mean() > 0.95
    model.save(tmp_path / "model.json")
    assert api.load(tmp_path / "model.json").predict(bad).tolist() == model.predict(bad).tolist()


def test_a_refused_batch_leaves_the_model_as_it_was(flow, model, tmp_path):
    with pytest.raises(api.InputError, match="the DataFrame, row 3: label must be 0 or 1, not '7'"):
        model.update(TEST[:4].assign(courier="new", label=[0, 1, 0, 7]))
    with pytest.raises(api.InputError, match="the DataFrame: the header must name hour"):
        model.predict(TEST.drop(columns="hour"))
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").read_bytes() == (flow.results / "online_model.json").read_bytes()
    assert model.predict(TEST[:0]).shape == (0,)


def test_settings_rerun_only_their_jobs(flow):
    assert flow.pending("online", preset="fast", proteins={"folds": 2}) == set()
    replays = {f"replay/{name}" for name in ("lightgbm", "catnn", "gbdt2nn", "deepgbm")}
    assert flow.pending("online", online={"replay": {"batches": 3}}) == replays | {"report"}


def test_a_folder_for_one_workflow_tells_the_others_what_they_miss(flow):
    shutil.copytree(flow.run_folder / "cached_scores/demo/online/generated", flow.data)
    assert "read" in flow.pending("online", data=str(flow.data), files={"train": {"name": "for the main job.csv"}})
    for target, missing in (("submission", "bipartite_train_ann.txt"), ("proteins", "go-basic.obo")):
        output = flow.run(target, data=str(flow.data), fails=True)
        assert f"error: {flow.data / missing} is missing" in output and "Traceback" not in output


def test_a_regression_runs_to_its_predictions_and_its_report(tmp_path):
    settings = {"task": "regression", "columns": {"label": "minutes"}, "replay": {"rows": 4000, "batches": 2}}
    flow = Workflow(tmp_path, None, {"online": settings | {"deepgbm": {"teacher": {"trees": 30}, "epochs": 2}}})
    table = DEMO.assign(minutes=20 + 9 * np.log(DEMO["kilometres"]) + 15 * (DEMO["depot"] == "west"))
    flow.data.mkdir()
    table[:6000].to_csv(flow.data / "train.csv", index=False)
    table[6000:].drop(columns="minutes").to_csv(flow.data / "test.csv", index=False)
    output, truth = flow.run("online"), table["minutes"].to_numpy()
    assert (
        root_mean_squared_error(truth[6000:], pd.read_csv(flow.results / "online.csv")["Prediction"])
        < 0.3 * truth.std()
    )
    updated = np.load(flow.run_folder / "cached_scores/tiny/online/replay/deepgbm.npy")[:, 1]
    expected = f"{root_mean_squared_error(truth[5000:6000], updated):.4f}"
    assert f"and {expected} updated;" in output and expected in visible_text(flow.results / "online_report.html")


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes(flow, tmp_path):
    flow.assert_repeatable(tmp_path, "online")
