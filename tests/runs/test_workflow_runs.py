"""Several runs in one folder, on an undirected graph: tuning, sharing stage 1, and comparing."""

import json
import re
import shlex
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from inspecting import checked_explanations, checked_tables
from linkstack import api
from workflow import Workflow, forked, jobs_in, outputs_of

TOO_FEW = {"trees": 10, "learning_rate": 0.1}
WEAK = {
    "extends": "fast",
    "blocks": ["metapath", "low_pass"],
    "split": {"masks": 2, "held_out": 0.1},
    "stacker": "lightgbm",
    "lightgbm": {"leaves": 2, "reg_lambda": 5000, "out_of_fold": TOO_FEW, "final": TOO_FEW},
}
STAGE_2 = {"out_of_fold", "final_fit", "scorer", "predict", "estimate", "decide", "metrics", "write_scores"}
TUNED = "submissions/tiny/weak_tuned.yaml"


def rules_of(jobs):
    return {job.split("/")[0] for job in jobs}


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    config = {"graph": "undirected", "preset": "weak.yaml", "metric": "log_loss", "tune": {"trials": 6}}
    flow, rng = Workflow(tmp_path_factory.mktemp("runs"), None, config), np.random.default_rng(0)
    graph = nx.relabel_nodes(nx.powerlaw_cluster_graph(400, 6, 0.9, seed=0), "n{}".format)
    edges, others = rng.permutation(list(graph.edges)), rng.permutation(list(nx.non_edges(graph)))[:150]
    flow.train = pd.DataFrame(edges[150:], columns=["source", "target"])
    flow.test = np.vstack([edges[:150], others, edges[200, ::-1], ["n3", "stranger"], ["other", "n5"], edges[0]])
    for folder in (flow.data, flow.run_folder):
        folder.mkdir()
    flow.train.to_csv(flow.data / "train.csv", index=False)
    labels = [*[1] * 150, *[0] * 150, 1, 0, 0, 1]
    pd.DataFrame(flow.test, columns=["source", "target"]).assign(label=labels).to_csv(
        flow.data / "test.csv", index=False
    )
    (flow.run_folder / "weak.yaml").write_text(yaml.safe_dump(WEAK))
    flow.output = flow.run("submission", "table", "tune")
    flow.before = outputs_of(flow.run_folder)
    flow.tuned_output = flow.run(preset=TUNED)
    return flow


@pytest.fixture(scope="module")
def run(flow):
    return api.load("tiny", "weak", folder=flow.run_folder)


def command(flow, *arguments, fails=False):
    return forked("linkstack", flow.run_folder, *arguments, fails=fails)


def test_the_parquet_files_are_the_tables_and_keep_ids_that_only_the_test_file_has(flow, run, monkeypatch):
    monkeypatch.setattr("linkstack.scoring.aligned.CHUNK_CELLS", 2000)
    for which, table in zip(("validation", "test"), checked_tables(run, flow.results / "weak", flow.test), strict=True):
        pd.testing.assert_frame_equal(pd.read_parquet(flow.results / f"weak_table_{which}.parquet"), table)
    assert table["label"].tolist() == pd.read_csv(flow.data / "test.csv")["label"].tolist()
    assert table["scored_by"][-4:].tolist() == ["known link", "fallback", "fallback", "stacker"]
    with pytest.raises(api.InputError, match="'validation' or 'test'"):
        run.table("train")


def test_a_pair_is_explained_alike_both_ways_by_paths_that_the_graph_has(flow, run):
    found = checked_explanations(run, run.table("test"))
    assert set(found) == {"known link", "fallback", "stacker"} and found["fallback"].paths.empty
    (first, second), graph = flow.test[0], nx.from_pandas_edgelist(flow.train)
    one, mirrored = run.explain(first, second, paths=10**4), run.explain(second, first)
    pd.testing.assert_frame_equal(one.columns, mirrored.columns)
    assert sorted(one.paths["nodes"]) == sorted(nx.all_simple_paths(graph, first, second, 3)) != []
    printed = command(flow, "explain", first, second, "--run", "weak")
    assert str(run.explain(first, second)) in printed and one.paths["path"][0] in printed
    assert "no run is called fast" in command(flow, "explain", first, second, "--run", "fast", fails=True)


def test_tune_reports_the_gain_that_its_preset_has_on_the_fold_that_it_set_aside(flow, run):
    found = json.loads((flow.results / "weak_tuning.json").read_text())
    assert found["accepted"] and len(found["trials"]) == 6
    tables = run.table("validation"), api.load("tiny", "weak_tuned", folder=flow.run_folder).table("validation")
    aside = (table[table["fold"] == 0] for table in tables)
    own, tuned = (-np.log(np.abs(1 - rows["label"].astype(int) - rows["score"])).mean() for rows in aside)
    assert [found["set_aside"]["first"], found["set_aside"]["second"]] == pytest.approx([own, tuned]) and tuned < own
    assert shlex.split(re.search(r"linkstack run submission .*", flow.output)[0])[-1] == f"preset={TUNED}"
    assert "The stacker was tuned. If that was on these holdouts" in flow.tuned_output


def test_another_preset_or_name_reuses_stage_1_and_a_changed_block_harms_no_other_run(flow, tmp_path):
    assert rules_of(jobs_in(flow.tuned_output)) == STAGE_2
    other = flow.copied_to(tmp_path)
    assert rules_of(other.pending(name="second", lightgbm={"parameters": {"max_depth": 2}})) == STAGE_2
    changed = {"name": "third", "low_pass": {"dim": 8}}
    jobs = jobs_in(other.run(**changed))
    assert {job for job in jobs if job.split("/")[0] not in STAGE_2} == {
        *("embedding/low_pass", "block/low_pass_val", "block/low_pass_test")
    }
    assert flow.before.items() <= outputs_of(other.run_folder).items()
    assert other.pending("submission", "table", "tune") == other.pending(**changed) == set()


def test_nothing_is_shared_without_snakemakes_records_and_a_long_name_keeps_them(flow, tmp_path):
    other, name = flow.copied_to(tmp_path), "long" * 50
    assert rules_of(other.pending(name=name)) == STAGE_2
    assert "block/low_pass_val" in other.pending(name=name, low_pass={"dim": 8})
    shutil.rmtree(other.run_folder / ".snakemake")
    assert "block/metapath_val" in other.pending(name="unrecorded")


def test_runs_are_listed_with_the_settings_that_differ_and_compared_on_the_pairs_that_they_share(flow, run, tmp_path):
    other = flow.copied_to(tmp_path)
    listing = command(other, "runs")
    assert "lightgbm.leaves" in listing and "lightgbm.bins" not in listing and "weak_tuned was tuned" in listing
    compared, table = command(other, "runs", "weak", "tiny/weak_tuned"), run.table("validation")
    assert compared.count("By log loss, tiny/weak_tuned is better.") == 2
    assert re.search(rf"AUC +{roc_auc_score(table['label'].astype(int), table['score']):.4f}", compared)

    other.run(split={"held_out": 0.2})  # which replaces the holdouts that the presets share
    with pytest.raises(api.InputError, match="has changed since the run"):
        api.load("tiny", "weak_tuned", folder=other.run_folder).table("validation")
    (earlier,) = re.findall(r"(?m)^tiny/weak_\d\S+", command(other, "runs"))
    compared = command(other, "runs", earlier, "weak")
    assert "They share no holdout" in compared and "304 labelled test rows" in compared and "held-out" not in compared
    judged = pd.read_parquet(path := other.results / "weak_judged.parquet")
    judged[judged["judge"] != "test"].to_parquet(path)
    assert "were not judged on the same pairs" in command(other, "runs", earlier, "weak", fails=True)
