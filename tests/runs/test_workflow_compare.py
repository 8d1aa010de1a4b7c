"""The target `compare` in a real run, with the model and the config of docs/comparing.md."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from linkstack.data.pairs import is_among
from workflow import ROOT, Workflow, replaced

pytestmark = pytest.mark.slow

CODE = dict(re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/comparing.md").read_text(), re.DOTALL | re.MULTILINE))
SMALL = {"split": {"masks": 2}, "blocks": ["metapath", "spectral"], "recommend": {"blocks": ["metapath"]}}


@pytest.fixture(scope="module")
def flow(tmp_path_factory, world):
    flow = Workflow(tmp_path_factory.mktemp("compare"), world, yaml.safe_load(CODE["yaml"]) | SMALL)
    flow.run_folder.mkdir()
    (flow.run_folder / "my_model.py").write_text(CODE["python"])
    flow.output = flow.run("compare", "recommend", "report")
    flow.table = pd.read_csv(flow.results / "fast_comparison.csv").set_index(["metric", "model"])
    return flow


def test_one_table_is_printed_and_written_in_each_form(flow):
    markdown, best = (flow.results / "fast_comparison.md").read_text(), f"{flow.table['mean']['F1', 'stack']:.4f}"
    assert markdown in flow.output and re.search(rf"\| stack +\| +preset \| {best} ± \S+ \| +best", markdown)
    assert rf"stack & preset & {best} \ensuremath" in (flow.results / "fast_comparison.tex").read_text()
    assert re.search(rf"three_steps.*{best} ±", (flow.results / "fast_report.html").read_text(), re.DOTALL)
    assert len(flow.table) == 4 * 5 and (flow.table["seconds"] > 0).all() and (flow.table["seed_sd"] > 0).all()
    recalls = flow.table["mean"]["recall@20"]
    assert (
        recalls["popular"] < recalls["three_steps"] != recalls["undamped"] and flow.table["p"]["F1", "popular"] < 0.001
    )


@pytest.mark.parametrize("seed", [201, 202])
def test_each_seed_is_judged_on_its_own_unseen_pairs(flow, world, seed):
    cache = flow.cache.with_name(f"seed{seed}")
    links, pairs, labels = (
        np.load(cache / f"{name}_seed{seed}.npy") for name in ("train_rows", "val_pairs", "val_labels")
    )
    edges = np.vstack([np.unique(links, axis=0), np.unique(world.citations[np.not_equal(*world.citations.T)], axis=0)])
    stack = np.load(cache / "fast/stackers/neural_oof.npy")[: len(pairs)]
    for name, scores in (("popular", np.bincount(edges[:, 1], minlength=900)[pairs[:, 1]]), ("stack", stack)):
        expected = roc_auc_score(labels[~is_among(pairs, links)], scores[~is_among(pairs, links)])
        assert flow.table[f"seed{seed}"]["AUC", name] == pytest.approx(expected, abs=1e-6)


def test_the_stacks_recall_is_the_one_that_recommend_reports(flow):
    reported = json.loads((flow.results / "fast_recommendations.json").read_text())["recall"]
    assert flow.table["seed202"]["recall@20", "stack"] == pytest.approx(reported, abs=1e-6)


def test_a_plain_run_of_a_seed_shares_the_cache_and_an_edit_reruns_only_what_uses_it(flow):
    assert flow.pending("compare") == set()
    assert not {job for job in flow.pending(seed=201) if re.match("split|out_of_fold|.*_val", job)}
    module = flow.run_folder / "my_model.py"
    with replaced(module, module.read_bytes() + b"EDITED = True\n"):
        jobs = {job for job in flow.pending("compare") if job.startswith("compare_")}
    edited = {f"compare_{task}/{name}" for task in ("pairs", "lists") for name in ("three_steps", "undamped")}
    tuning = {f"compare_tune/three_steps/mask0_{trials}" for trials in (10, 12)}
    assert jobs == edited | tuning | {"compare_lists/stack"}


def test_the_table_gives_the_budget_and_the_best_trials_settings_and_a_larger_budget_goes_on(flow):
    trials = json.loads((flow.cache.parent / "tuning/fast/mask0/three_steps/12.json").read_text())["trials"]
    best = max((trial["results"]["lists"] for trial in trials), key=lambda result: result[0])[1]
    row = flow.table.loc["recall@20", "three_steps"]
    assert len(trials) == row["trials"] == 12 and json.loads(row["settings"]) == {"damping": 0.5} | best
    assert flow.table["tuning"]["F1"].tolist() == ["no settings", "tuned", "untuned", "tuned", "preset"]
    more = {job for job in flow.pending("compare", compare={"trials": 20}) if job.startswith("compare_tune")}
    assert more == {"compare_tune/three_steps/mask0_20", "compare_tune/low_pass/mask0_20"}


def test_a_report_without_the_section_neither_reruns_the_comparison_nor_shows_one_of_other_data(flow, tmp_path, world):
    other = flow.copied_to(tmp_path)
    other.config = {key: value for key, value in flow.config.items() if key != "compare"}
    assert not any("compar" in job for job in other.pending("report", "-R", "write_report"))
    record = other.results / "fast_comparison.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"dataset": "other"}))
    other.run("report")
    page = (other.results / "fast_report.html").read_text()
    assert "Each embedding alone" in page and "Holm" not in page
