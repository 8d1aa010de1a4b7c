"""The published recipe as it is, run once on a small graph. Each test leaves the run as it found it."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from inspecting import checked_explanations, checked_tables
from linkstack import api
from linkstack.common.store.arrays import Table
from linkstack.data.pairs import is_among
from workflow import Workflow, outputs_of, replaced

FEW_TREES = {"trees": 60, "learning_rate": 0.15}
STAGE_2 = {
    "out_of_fold/lightgbm",
    "metrics",
    "final_fit/lightgbm",
    "scorer",
    "predict",
    "estimate",
    "decide/0.500000",
    "decide/auto",
}


def blocks(*names):
    return {f"block/{name}_{pairs}" for name in names for pairs in ("val", "test")}


@pytest.fixture(scope="module")
def flow(tmp_path_factory, world):
    flow = Workflow(tmp_path_factory.mktemp("reference"), world, {"preset": "reference"})
    flow.output = flow.run("submission")
    return flow


def test_the_submission_is_complete_and_accurate(flow, world):
    path = flow.results / "reference_r0.500000.csv"
    submission, metrics = pd.read_csv(path), json.loads((flow.results / "reference_metrics.json").read_text())
    assert list(submission) == ["Index", "Predicted"]
    assert submission["Index"].tolist() == list(range(2000))
    assert f1_score(world.test_labels, submission["Predicted"]) > 0.92
    known = [tuple(pair) in set(map(tuple, world.train.tolist())) for pair in world.test[:200].tolist()]
    assert np.load(flow.cache / "test_known_mask.npy")[:200].tolist() == known
    assert submission["Predicted"][:200][known].all()
    assert np.load(flow.results / "reference_scores.npy").shape == (2000,)
    assert np.load(flow.cache / "val_labels_seed202.npy").shape == (1000,)
    assert metrics["oof_f1"] > metrics["oof_f1_unseen"] > 0.85
    assert f"Validation F1 {metrics['oof_f1']:.4f}" in flow.output and f"Submission: {path}" in flow.output


def test_a_test_pair_is_explained_within_its_list_and_no_other_is(flow, world):
    run = api.load("tiny", "reference", folder=flow.run_folder)
    _, table = checked_tables(run, flow.results / "reference", world.test)
    assert set(checked_explanations(run, table)) == {"stacker"}
    other = next(paper for paper in range(900) if not is_among(np.array([[0, paper]]), world.test)[0])
    with pytest.raises(api.InputError, match="only a pair of the test file"):
        run.explain(0, other)


@pytest.mark.parametrize("pairs", ["mask0", "test"])
def test_there_are_259_columns_and_none_is_constant_or_a_copy(flow, pairs):
    table = Table((flow.cache / "reference/columns" / pairs).glob("*.npy"))
    widths = sorted(len(block.columns) for block in table.blocks)
    assert widths == sorted([4, 18, 8, 3, 43, 4, 4, 18, *[11] * 8, 24, 45]) and sum(widths) == 259
    values = table.rows()
    assert np.ptp(values, axis=0).all()
    twins = np.argwhere(np.triu(np.abs(np.corrcoef(values.T)) > 1 - 1e-9, k=1))
    assert [(table.columns[one], table.columns[other]) for one, other in twins] == []


def test_every_cached_array_has_a_sidecar(flow):
    arrays = list(flow.cache.rglob("*.npy"))
    assert len(arrays) > 60 and all(path.with_suffix(".json").exists() for path in arrays)


def test_the_lightgcn_ensemble_by_itself_finds_the_test_links(flow, world):
    dots = np.load(flow.cache / "reference/columns/test/lightgcn.npy")[np.load(flow.cache / "test_rows.npy"), 0]
    unseen = ~is_among(world.test, world.train)
    assert roc_auc_score(world.test_labels[unseen], dots[unseen]) > 0.85


@pytest.mark.slow
def test_the_ablation_adds_the_families_in_the_published_order(flow, tmp_path):
    other = flow.copied_to(tmp_path)
    other.run("ablation", lightgbm={"min_child_samples": 10, "out_of_fold": FEW_TREES}, folds={"count": 3})
    table = pd.read_csv(other.results / "reference_ablation.csv", index_col="step")["oof_f1"]
    assert list(table.index) == [
        *("degrees alone", "LightGCN", "+ meta-paths", "+ variants, content and MF", "+ random walks", "+ high order")
    ]
    assert table.iloc[0] + 0.1 < table.iloc[-1]


def test_a_second_run_does_nothing(flow):
    (flow.data / "bipartite_train_ann.txt").touch()
    (flow.project / "scripts/block.py").touch()
    assert "Nothing to be done" in flow.run()


def test_new_ratios_rerun_only_the_decision(flow):
    assert flow.pending(ratios=[0.4, 0.5]) == {"decide/0.400000"}
    flow.run("submission", "--config", "ratios=[0.6,0.5]")
    assert pd.read_csv(flow.results / "reference_r0.600000.csv")["Predicted"].mean() == pytest.approx(0.6, abs=0.002)


def test_a_stacker_setting_reruns_no_stage_1_job(flow):
    assert flow.pending(lightgbm={"leaves": 7}) == STAGE_2
    assert flow.pending(folds={"count": 3}) == {
        "out_of_fold/lightgbm",
        "estimate",
        "metrics",
        "decide/0.500000",
        "decide/auto",
    }


def test_a_new_lightgcn_seed_trains_only_that_model(flow):
    trained = {"embedding/lightgcn_seed7_dim128", "embedding/lightgcn_seed7_dim512", "ensemble/lightgcn"}
    assert flow.pending(lightgcn={"seeds": [7, 41, 141]}) == trained | blocks("lightgcn", "variants") | STAGE_2


def test_swapping_p_and_q_reruns_that_walk(flow):
    expected = {"embedding/walk_node2vec_local"} | blocks("walk_node2vec_local", "walk_agreement") | STAGE_2
    assert flow.pending(walks={"node2vec_local": {"p": 4, "q": 0.5}}) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "affected"),
    [
        ("features/metapath.py", ["metapath", "negative_evidence"]),
        ("graph/propagated.py", ["high_order", "high_order_directed"]),
    ],
)
def test_editing_a_source_reruns_the_blocks_that_use_it(flow, module, affected):
    assert flow.pending_after_editing(module) == blocks(*affected) | STAGE_2


@pytest.mark.slow
def test_editing_the_settings_module_reruns_what_it_may_change(flow):
    assert flow.pending_after_editing("common/settings.py") >= blocks("metapath") | STAGE_2


@pytest.mark.slow
def test_a_deleted_sidecar_is_made_again(flow, tmp_path):
    other = flow.copied_to(tmp_path)
    (other.cache / "reference/columns/test/mf.json").unlink()
    other.run("-R", "predict")
    assert outputs_of(other.run_folder) == outputs_of(flow.run_folder)


@pytest.mark.slow
def test_editing_a_script_reruns_its_rule(flow):
    script = flow.project / "scripts/decide.py"
    with replaced(script, script.read_bytes() + b"EDITED = True\n"):
        assert flow.pending() == {"decide/0.500000"}


@pytest.mark.slow
def test_one_job_can_be_forced_by_its_output(flow):
    output = "cached_scores/tiny/seed202/reference/columns/test/mf.npy"
    assert flow.pending("submission", "-R", output) == {
        "block/mf_test",
        "predict",
        "estimate",
        "metrics",
        "decide/0.500000",
        "decide/auto",
    }


@pytest.mark.slow
def test_an_ablation_needs_no_meta_paths(flow):
    jobs = flow.pending("ablation", blocks=["lightgcn", "mf"])
    assert jobs == {"ablation_step/0", "out_of_fold/lightgbm", "ablation_table"}


@pytest.mark.slow
def test_other_data_under_the_same_name_is_recomputed_even_with_an_old_date(flow):
    with replaced(flow.data / "bipartite_train_ann.txt", b"0 0\n"):
        assert flow.pending() == flow.pending("--forceall")
    with replaced(flow.data / "bipartite_test_ann.txt", b"0 0\n"):
        jobs = {job for job in flow.pending() if not job.endswith("_test")}
        assert jobs == {"predict", "estimate", "metrics", "decide/0.500000", "decide/auto"}


@pytest.mark.slow
def test_arrays_from_another_split_are_refused(flow, tmp_path):
    other = flow.copied_to(tmp_path)
    block = "reference/columns/test/metapath"
    other.run(f"cached_scores/tiny/seed7/{block}.npy", seed=7)
    for suffix in (".npy", ".json"):
        shutil.copy(*(other.run_folder / f"cached_scores/tiny/seed{seed}/{block}{suffix}" for seed in (7, 202)))
    output = other.run("-R", "predict", fails=True)
    assert "metapath.npy belongs to another split" in output and "Traceback" not in output


@pytest.mark.slow
def test_only_the_jobs_that_use_a_gpu_ask_for_one(flow):
    def with_gpu(**changes):
        listed = flow.run("submission", "recommend", "--dry-run", "--forceall", **changes)
        jobs = re.findall(r"^rule (\w+):$.*?^ +resources: (.*?)$", listed, re.MULTILINE | re.DOTALL)
        return {rule for rule, resources in jobs if "gpu=" in resources}

    assert with_gpu(device="auto") == set()
    assert with_gpu(device="cuda") == {"lightgcn", "embedding", "reranker", "checked_reranker"}
    neural = with_gpu(device="cuda", stacker="neural", recommend={"stacker": "lightgbm"})
    assert neural == {"lightgcn", "embedding", "out_of_fold", "final_fit"}


def test_a_bad_config_stops_before_any_job(flow):
    output = flow.run(lightgbm={"leafs": 3}, fails=True)
    assert "unknown key 'leafs'" in output and "jobid" not in output and "Traceback" not in output
