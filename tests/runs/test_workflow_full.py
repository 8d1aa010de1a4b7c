"""Presets full and fast on a generated graph."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss, roc_auc_score

from inspecting import checked_explanations, checked_tables
from linkstack import api
from linkstack.common.store.arrays import Stored, Subset, Table
from linkstack.data.demo import Size, generate
from linkstack.data.pairs import is_among
from linkstack.scoring.scorer import load_fitted
from linkstack.scoring.validation import Validation
from linkstack.workflow.registry import Registry
from workflow import Workflow

MEMBERS = "lightgbm", "neural"
FEW_TREES = {"trees": 60, "learning_rate": 0.15}
CONFIG = {
    "split": {"masks": 2},
    "lightgcn": {"seeds": [41, 141], "dims": [8], "epochs": 3},
    "mf": {"dims": [8], "epochs": 3},
    "walks": {"deepwalk": {"dim": 16}, "node2vec_local": None},
    "cascade": {"below": 0.02, "above": 0.999},  # with two masks, the usual limits leave too few pairs open
    "lightgbm": {"out_of_fold": FEW_TREES, "final": FEW_TREES},
    "neural": {"final_networks": 2},
    "ratios": [0.5, "auto", "threshold"],
}


@pytest.fixture(scope="module")
def demo():
    return generate(Size())


@pytest.fixture(scope="module")
def flow(tmp_path_factory, demo):
    flow = Workflow(tmp_path_factory.mktemp("full"), demo, CONFIG)
    flow.output = flow.run("submission", "lightgcn_submission", "stage1")
    return flow


@pytest.fixture(scope="module")
def retested(flow, demo, tmp_path_factory):
    """The same run, given a list in which a tenth are links: half of the first list's rows or so, in reverse."""
    links, others = np.flatnonzero(demo.test_labels == 1), np.flatnonzero(demo.test_labels == 0)
    rows = np.sort([*links[:600], *others[:5400]])[::-1]
    np.savetxt(flow.data / "other_test.txt", demo.test[rows], "%d")
    other = flow.copied_to(tmp_path_factory.mktemp("retested"))
    other.run(files={"test": {"name": "other_test.txt"}})
    return other, rows


def test_full_is_the_default_and_blends_two_stackers(flow, demo):
    submission = pd.read_csv(flow.results / "full_r0.500000.csv")["Predicted"]
    metrics = json.loads((flow.results / "full_metrics.json").read_text())
    assert f1_score(demo.test_labels, submission) > 0.93
    assert metrics["validation_pairs"] == 2 * 3200
    assert {"lightgcn", "mf", "walk_deepwalk", "high_order_directed", "reach", "witnesses"} <= set(metrics["blocks"])
    assert list(metrics["stackers"]) == ["lightgbm", "neural"]
    assert metrics["oof_auc"] > min(member["oof_auc"] for member in metrics["stackers"].values())


def test_the_blend_has_the_weights_of_a_logistic_regression_and_less_log_loss_than_either_member(flow):
    work, splits = flow.cache / "full", ("seed202", "seed202_mask1")
    labels = np.concatenate([np.load(flow.cache / f"val_labels_{split}.npy") for split in splits])
    is_open = np.concatenate([np.isin(range(3200), np.load(work / f"cascade/mask{n}/open.npy")) for n in (0, 1)])
    *members, blend = (np.load(work / f"stackers/{name}_oof.npy")[is_open] for name in (*MEMBERS, "blend"))
    labels, weights = labels[is_open], json.loads((work / "stackers/blend.json").read_text())
    assert min(roc_auc_score(labels, member) for member in members) > 0.95
    assert log_loss(labels, blend) < min(log_loss(labels, member) for member in members)
    peer = LogisticRegression(C=1e9, tol=1e-8).fit(logit(np.column_stack(members)), labels)
    assert [*weights["weights"], weights["bias"]] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=1e-3)


def test_the_prefilter_settles_pairs_rightly_and_the_blend_of_the_final_fits_does_better_on_the_open_ones(flow, demo):
    work, rows = flow.cache / "full", np.load(flow.cache / "test_rows.npy")
    prefiltered, open_pairs = (np.load(work / f"cascade/test/{name}.npy") for name in ("scores", "open"))
    is_settled = ~np.isin(rows, open_pairs) & ~is_among(demo.test, demo.train)
    assert np.mean((prefiltered[rows] > 0.5)[is_settled] == demo.test_labels[is_settled]) > 0.99

    first_rows = np.unique(rows, return_index=True)[1][open_pairs]
    labels, scores = demo.test_labels[first_rows], np.load(flow.results / "full_scores.npy")[first_rows]
    pairs = Stored(flow.cache / "test_pairs.npy").fingerprint
    table = Table(
        (work / "columns/test").glob("*.npy"), Subset.load(work / "cascade/test/open.npy", pairs), pairs=pairs
    )
    members = [load_fitted(work / f"stackers/{name}.json").predict(table.rows(), table.columns) for name in MEMBERS]
    assert min(roc_auc_score(labels, member) for member in members) > 0.95
    blend = json.loads((work / "stackers/blend.json").read_text())
    np.testing.assert_allclose(scores, expit(blend["weights"] @ logit(members) + blend["bias"]), atol=1e-4)
    assert log_loss(labels, scores) < log_loss(labels, prefiltered[open_pairs])


def test_known_pairs_rank_first_so_the_share_is_the_one_asked_for(flow, demo):
    scores, known = np.load(flow.results / "full_scores.npy"), is_among(demo.test, demo.train)
    assert scores[known].min() > scores[~known].max()
    chosen = pd.read_csv(flow.results / "full_r0.500000.csv")["Predicted"].to_numpy() == 1
    adjusted = np.load(flow.cache / "full/probabilities.npy")
    assert chosen.sum() == 6000 and adjusted[chosen].min() >= adjusted[~chosen].max()


def test_no_fold_shares_an_author_with_another_in_any_mask_and_none_holds_a_known_pair(flow):
    kinds = {"links": "train_rows", "pairs": "val_pairs", "labels": "val_labels"}
    files = {role: sorted(flow.cache.glob(f"{kind}_*.npy")) for role, kind in kinds.items()}
    validation = Validation(
        {"splits": sorted(flow.cache.glob("snapshots/seed*/snapshot.json")), **files}, known_first=True
    )
    folds = validation.folds(Registry({}).settings.folds, seed=202)
    assert set(pd.Series(folds).groupby(validation.pairs[validation.learned, 0]).nunique()) == {1}
    assert set(folds) == {0, 1, 2}
    graphs = [set(map(tuple, np.load(path).tolist())) for path in files["links"]]
    unseen = [
        tuple(pair) not in graph
        for graph, path in zip(graphs, files["pairs"], strict=True)
        for pair in np.load(path).tolist()
    ]
    assert validation.learned.tolist() == unseen and not all(unseen)


def test_half_of_the_test_list_gets_the_same_scores(flow, retested):
    other, rows = retested
    np.testing.assert_array_equal(
        *(np.load(run.results / "full_scores.npy")[pick] for run, pick in ((flow, rows), (other, slice(None))))
    )


def test_costly_blocks_hold_the_open_pairs_alone_and_the_api_scores_as_the_run_does(flow, demo):
    work, rows = flow.cache / "full", np.load(flow.cache / "test_rows.npy")
    prefiltered, open_pairs = (np.load(work / f"cascade/test/{name}.npy") for name in ("scores", "open"))
    assert 0.1 < len(open_pairs) / len(prefiltered) < 0.8
    lengths = [len(np.load(work / f"columns/test/{name}.npy")) for name in ("metapath", "witnesses")]
    assert lengths == [len(prefiltered), len(open_pairs)]
    scores, is_settled = np.load(flow.results / "full_scores.npy"), ~np.isin(rows, open_pairs)
    is_settled &= ~is_among(demo.test, demo.train)
    assert scores[is_settled].tolist() == prefiltered[rows[is_settled]].tolist()
    assert not ((scores[is_settled] >= 0.02) & (scores[is_settled] <= 0.999)).any()
    again = api.load("tiny", folder=flow.run_folder).score(demo.test[:2000])
    # With other threads, BLAS changes a column's last bit, which now and then rounds to another float16.
    assert np.isclose(again, scores[:2000], rtol=1e-4, atol=0).mean() > 0.99
    np.testing.assert_allclose(again, scores[:2000], 5e-3)


def test_the_further_non_links_are_no_links_and_leave_the_scores_calibrated(flow, demo):
    pairs, longer = np.load(flow.cache / "val_pairs_seed202.npy"), np.load(flow.cache / "full/cascade/mask0/pairs.npy")
    assert longer[:3200].tolist() == pairs.tolist() and 1500 < len(longer) - 3200 <= 1600
    assert not is_among(longer[3200:], demo.train).any()
    scores, labels = (
        np.load(flow.cache / "full/stackers/lightgbm_oof.npy"),
        np.load(flow.cache / "val_labels_seed202.npy"),
    )
    assert scores[:3200].mean() == pytest.approx(labels.mean(), abs=0.01)


def test_auto_finds_planted_shares(flow, retested):
    for run, share in ((flow, 0.5), (retested[0], 0.1)):
        ratio = json.loads((run.results / "full_auto.json").read_text())["ratio"]
        assert ratio == pytest.approx(share, abs=0.03)
        assert pd.read_csv(run.results / "full_auto.csv")["Predicted"].mean() == pytest.approx(ratio, abs=1e-3)
    assert "Estimated share of links" in flow.output


def test_the_validation_threshold_keeps_its_meaning_and_its_share_drifts_with_the_test_list(flow, retested):
    threshold = json.loads((flow.results / "full_metrics.json").read_text())["oof_threshold"]
    for run, drift in ((flow, 0), (retested[0], -0.36)):
        found, predicted = (
            json.loads((run.results / "full_threshold.json").read_text()),
            pd.read_csv(run.results / "full_threshold.csv")["Predicted"],
        )
        assert predicted.tolist() == (np.load(run.results / "full_scores.npy") >= threshold).tolist()
        assert found["ratio"] == predicted.mean() and found["drift"] == pytest.approx(drift, abs=0.04)
    assert "a drift of" in flow.output


def test_lightgcn_alone_labels_the_pairs_that_the_mean_of_its_runs_scores_highest(flow, demo):
    runs, n_authors = flow.cache.glob("full/embeddings/all/lightgcn_seed*[0-9].npy"), Size().authors + 1
    scores = np.mean(
        [(one[demo.test[:, 0]] * one[demo.test[:, 1] + n_authors]).sum(1) for one in map(np.load, runs)], 0
    )
    chosen = pd.read_csv(flow.results / "full_lightgcn_r0.500000.csv")["Predicted"].to_numpy() == 1
    known = is_among(demo.test, demo.train)
    assert (
        chosen.sum() == 6000 and chosen[known].all() and scores[chosen & ~known].min() >= scores[~chosen].max() - 1e-5
    )
    assert f1_score(demo.test_labels[~known], chosen[~known]) > 0.8


def test_each_stage_1_model_has_its_own_figures(flow):
    table = pd.read_csv(flow.results / "full_stage1.csv", index_col="model")
    assert {"spectral", "lightgcn_seed41_dim8", "lightgcn_seed141_dim8", "lightgcn_ensemble", "stack"} <= set(
        table.index
    )
    labels, scores = [], []
    for view, split in (("mask0", "seed202"), ("mask1", "seed202_mask1")):
        pairs, nodes = (
            np.load(flow.cache / f"val_pairs_{split}.npy"),
            np.load(flow.cache / f"full/embeddings/{view}/spectral.npy"),
        )
        scores.extend((nodes[pairs[:, 0]] * nodes[pairs[:, 1] + Size().authors + 1]).sum(axis=1))
        labels.extend(np.load(flow.cache / f"val_labels_{split}.npy"))
    assert table["auc"]["spectral"] == pytest.approx(roc_auc_score(labels, scores), abs=1e-5)
    assert table["f1"].idxmax() == "stack"
    first, second, ensemble = table["auc_unseen"].filter(like="lightgcn")
    assert ensemble > max(first, second) and min(first, second) > 0.85


def test_the_tables_join_the_cascade_and_the_blend_is_explained(flow, demo):
    run, work = api.load("tiny", folder=flow.run_folder), flow.cache / "full"
    validation, table = checked_tables(run, flow.results / "full", demo.test)
    assert set(checked_explanations(run, table)) == {"known link", "prefilter", "stacker"}
    for rows in (validation, table):
        assert rows.filter(like="metapath.").notna().all(axis=None)
        assert (rows.filter(like="reach.").isna().any(axis=1) == (rows["scored_by"] != "stacker")).all()
    second, opened = validation[validation["holdout"] == 1], np.load(work / "cascade/mask1/open.npy")
    assert (
        second[["author", "paper"]].to_numpy().tolist() == np.load(flow.cache / "val_pairs_seed202_mask1.npy").tolist()
    )
    costly = second.filter(like="reach.").to_numpy()[opened[opened < 3200]]
    np.testing.assert_array_equal(costly, np.load(work / "columns/mask1/reach.npy")[opened < 3200])
    assert set(validation.groupby(["scored_by", "author"], observed=True)["fold"].nunique()) == {0, 1}


@pytest.mark.slow
def test_picking_one_stacker_reuses_it(flow):
    decisions = {f"decide/{ratio}" for ratio in ("0.500000", "auto", "threshold")}
    assert flow.pending(stacker="neural") == {"scorer", "predict", "estimate", "metrics", *decisions}


@pytest.mark.slow
def test_the_ablation_has_a_last_step_of_its_own_if_the_network_skips_blocks(flow):
    skipping, reading_all = flow.pending("ablation"), flow.pending("ablation", skipped_by={"neural": []})
    assert len([job for job in skipping - reading_all if job.startswith("ablation_step")]) == 1


@pytest.mark.slow
def test_fast_trains_no_embedding_and_shares_the_splits(flow):
    jobs = {job.split("/")[0] for job in flow.pending(preset="fast")}
    cascade = {"more_non_links", "prefilter", "prefilter_test"}
    assert jobs == cascade | {
        "embedding",
        "block",
        "out_of_fold",
        "final_fit",
        "scorer",
        "predict",
        "estimate",
        "metrics",
        "decide",
    }
