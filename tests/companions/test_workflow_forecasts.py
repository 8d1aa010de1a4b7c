"""The targets `traffic` and `air` on their demos, in one run."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import f1_score

from browser import visible_text
from linkstack.companions.air.demo import generate
from linkstack.companions.air.settings import Settings
from linkstack.companions.traffic.demo import City
from workflow import ROOT, Workflow

NETWORK = {"examples": 4000, "networks": 1, "width": 16, "learning_rate": 0.02}
SMALL = {
    "traffic": {"folds": 2, "lightgbm": {"trees": 30, "learning_rate": 0.2}, "network": {"batch": 128, "epochs": 3}},
    "air": {"lightgbm": {"trees": 50, "rows": 8000, "learning_rate": 0.3}, "gated": NETWORK, "sequence": NETWORK},
}


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = Workflow.on_demo(tmp_path_factory.mktemp("forecasts"), **SMALL)
    flow.output = flow.run("traffic", "air")
    return flow


def metrics_of(flow, target):
    return json.loads((flow.results / f"{target}_metrics.json").read_text())


def test_traffic_answers_each_test_row_in_order_and_beats_the_current_status(flow):
    city, day, found = City(), date(2024, 1, 10), pd.read_csv(flow.results / "traffic.csv")
    assert list(found) == ["link", "current_slice_id", "future_slice_id", "label"]
    np.testing.assert_array_equal(found.to_numpy()[:, :3].T, city.queries(day))
    links, current, _ = city.queries(day)
    repeated = city.status(links, day.toordinal() * 720 + current).clip(max=3)
    truth = city.labels(day).clip(max=3)
    ours, baseline = (f1_score(truth, own, average=None) @ [0.2, 0.2, 0.6] for own in (found["label"], repeated))
    assert ours > baseline + 0.05


def test_traffic_reports_each_model(flow):
    scores = {name: own["weighted_f1"] for name, own in metrics_of(flow, "traffic")["out_of_fold"].items()}
    assert min(scores["LightGBM"], scores["network"], scores["blend"]) > scores["current status"] + 0.05
    page = visible_text(flow.results / "traffic_report.html")
    assert all(f"{score:.4f}" in page for score in scores.values()) and f"{scores['blend']:.4f}" in flow.output


def test_air_reports_the_smape_of_the_file_that_it_wrote(flow):
    found, pollutants = pd.read_csv(flow.results / "air.csv"), ["PM2.5", "PM10", "O3"]
    assert list(found) == ["origin", "test_id", *pollutants] and len(found) == 20 * 4 * 48
    stations, steps = found["test_id"].str.split("#", expand=True).to_numpy().T
    times = pd.to_datetime(found["origin"]) + pd.to_timedelta(steps.astype(int), "h")
    readings = generate()["readings"].groupby(["station_id", "time"]).mean()
    actual = readings.reindex(zip(stations, times.astype(str), strict=True))[pollutants].to_numpy()
    errors = 2 * abs(found[pollutants] - actual) / (found[pollutants] + actual)
    scores = {name: own["smape"] for name, own in metrics_of(flow, "air")["backtest"].items()}
    assert scores["blend"] == pytest.approx(np.nanmean(errors), abs=1e-5) and (found[pollutants] > 0).all(axis=None)
    daily = errors.dropna().mean(axis=1).groupby(found["origin"]).mean()
    assert metrics_of(flow, "air")["cup_smape_by_origin"] == pytest.approx(daily.to_dict(), abs=1e-5)
    assert metrics_of(flow, "air")["backtest"]["blend"]["cup_smape"] == pytest.approx(daily.mean(), abs=1e-5)
    assert max(scores[name] for name in ("LightGBM", "gated DNN", "sequence model")) < scores["21-day median"] - 0.03
    page = visible_text(flow.results / "air_report.html")
    assert all(f"{score:.4f}" in page for score in scores.values()) and f"{scores['blend']:.4f}" in flow.output


def test_settings_rerun_only_their_jobs(flow):
    jobs = flow.pending("traffic", "air", traffic={"network_share": 0.7}, air={"gated": {"width": 4}})
    assert jobs == {"decide", "gated/holdout", "gated/final", "combine", "submit", "report"}


def test_editing_a_model_that_is_loaded_by_name_reruns_it(flow):
    jobs = flow.pending_after_editing("companions/traffic/network.py", "traffic")
    assert jobs == {"fit/network", "score/network", "decide", "submit", "report"}


@pytest.mark.parametrize("city", ["beijing", "london"])
def test_the_example_configs_are_valid(city):
    config = yaml.safe_load((ROOT / f"examples/kdd2018-{city}.yaml").read_text())
    assert Settings(**config["air"]).backtest.last == date(2018, 5, 29)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes(flow, tmp_path):
    flow.assert_repeatable(tmp_path, "traffic", "air")
