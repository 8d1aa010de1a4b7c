"""What a release stored and documented must work with today's code. `make_archive.py` made the archives."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from linkstack import api
from linkstack.common.settings import overlay
from linkstack.common.store.arrays import Stored
from linkstack.companions.air.plan import AirPlan
from linkstack.companions.online.plan import OnlinePlan
from linkstack.companions.proteins.plan import ProteinsPlan
from linkstack.companions.traffic.plan import TrafficPlan
from linkstack.online import api as online_api
from linkstack.workflow.base_plan import COMPANIONS
from linkstack.workflow.plan import Plan
from workflow import ROOT, Workflow

PRESETS = "full", "fast", "reference"
# As the changelog says.
RENAMED_RULES = {"screen": "prefilter", "screen_test": "prefilter_test", "export_snapshots": "export_training_graphs"}
ROUNDING = 1e-4  # between kinds of CPU


def unpacked(archive, folder):
    with tarfile.open(archive) as file:
        file.extractall(folder, filter="data")
    return folder


def assert_scores_are_the_releases(scores, expected):
    """All of them must be the release's own on one kind of CPU."""
    answers = expected["scores"], *expected.get("scores_on_other_cpus", [])
    np.testing.assert_allclose(scores, min(answers, key=lambda answer: abs(scores - answer).max()), atol=ROUNDING)


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("format*.xz")), ids=lambda path: path.name)
def archive(request):
    return request.param


@pytest.fixture(scope="module")
def folder(archive, tmp_path_factory):
    return unpacked(archive, tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("preset", PRESETS)
def test_a_run_gives_the_same_scores_and_lists(folder, expected, preset):
    run, pairs = api.load("tiny", preset, folder=folder), np.loadtxt(folder / "tiny/bipartite_test_ann.txt", int)
    assert_scores_are_the_releases(run.score(pairs), expected[preset])
    for name, found in (("list", run.recommend(3, k=5)), ("new_reader", run.recommend_for_papers([1, 2, 3], k=5))):
        pd.testing.assert_frame_equal(found, pd.DataFrame(expected[preset][name]), check_dtype=False, atol=ROUNDING)


def test_every_stored_array_opens(folder):
    arrays = list((folder / "cached_scores").rglob("*.npy"))
    assert len(arrays) > 100
    for path in arrays:
        np.testing.assert_array_equal(Stored(path).values, np.load(path))


def test_an_online_model_predicts_and_learns_as_it_did(folder, expected):
    model = online_api.load(folder / "submissions/demo/online_model.json")
    np.testing.assert_allclose(model.predict(folder / "rows.csv"), expected["online"], atol=ROUNDING)
    model.update(folder / "batch.csv")
    np.testing.assert_allclose(model.predict(folder / "rows.csv"), expected["online_updated"], atol=ROUNDING)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_config_key_keeps_its_value(expected, preset):
    config = expected["settings"][preset]
    companions = {
        plan.target: plan(config).settings.plain() for plan in (OnlinePlan, ProteinsPlan, TrafficPlan, AirPlan)
    }
    today = Plan(config).settings.plain() | companions
    assert overlay(today, config) == today


def test_every_target_rule_and_output_path_remains(expected, tmp_path):
    def first_words(*arguments):
        command = [sys.executable, "-m", "snakemake", "-c2", "-d", tmp_path, *arguments]
        return {line.split()[0] for line in subprocess.check_output(command, cwd=ROOT, text=True).splitlines() if line}

    rules = {RENAMED_RULES.get(name, name) for name in expected["rules"]}
    assert rules - first_words("compare", *COMPANIONS, "--list-rules") == set()
    # The changelog's step for those who use what preset full has dropped.
    dropped = {"walks": {"node2vec_local": {}}, "lightgcn": {"seeds": [41, 141]}, "mf": {"dims": [32, 64]}}
    dropped["blocks"] = [*Plan({}).settings.blocks, "high_order", "content_profile", "walk_agreement"]
    dropped["blocks"].append("contrastive")  # without which only the snapshots of lists get that model
    (config := tmp_path / "dropped.yaml").write_text(yaml.safe_dump(dropped))
    assert set(expected["outputs"]) - first_words(*expected["targets"], "--summary", "--configfile", config) == set()


@pytest.mark.slow
def test_the_workflow_goes_on_in_a_releases_folder_with_its_config(archive, expected, tmp_path):
    folder, config = unpacked(archive, tmp_path / "run"), {}
    for name in ("packaged", "small", "fast"):
        config = overlay(config, yaml.safe_load((folder / f"{name}.yaml").read_text()))
    Workflow(tmp_path, None, config).run("submission", "recommend", "report")
    scores = np.load(folder / "submissions/tiny/fast_scores.npy")
    pairs, links = (np.loadtxt(folder / f"tiny/bipartite_{name}_ann.txt", int) for name in ("test", "train"))
    is_warm = np.isin(pairs[:, 0], links[:, 0])  # an author with no link is now scored by the paper's popularity
    then = np.array(expected["fast"]["scores"])
    assert np.corrcoef(scores[is_warm], then[is_warm])[0, 1] > 0.95  # training magnifies a CPU's rounding
    assert_scores_are_the_releases(api.load("tiny", "full", folder=folder).score(pairs), expected["full"])
