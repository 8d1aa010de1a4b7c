"""The target `proteins` on its demo."""

import json
import shutil

import obonet
import pandas as pd
import pytest
from cafaeval.evaluation import cafa_eval

from browser import visible_text
from workflow import Workflow

SMALL = {
    "folds": 2,
    "models": ["network", "conditional_logistic"],
    "network": {"epochs": 20, "width": 64, "networks": 1},
    "gcn": {"epochs": 2},
}


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = Workflow.on_demo(tmp_path_factory.mktemp("proteins"), proteins=SMALL)
    flow.run("proteins")
    flow.inputs = flow.run_folder / "cached_scores/demo/proteins/generated"
    flow.metrics = json.loads((flow.results / "proteins_metrics.json").read_text())
    return flow


def test_cafaeval_reads_the_file_and_finds_our_fmax(flow, tmp_path):
    shutil.copy(flow.results / "proteins.tsv", tmp_path)
    paths = flow.inputs / "go-basic.obo", tmp_path, flow.inputs / "test_terms.tsv", flow.results / "proteins_IA.txt"
    best = cafa_eval(*map(str, paths))[1]
    assert len(best["f"]) == len(best["f_w"]) == 3 and best["f"]["f"].min() > 0.7
    for ours, theirs in (("fmax", "f"), ("weighted_fmax", "f_w")):
        for (_, aspect, _), fmax in best[theirs][theirs].items():
            assert flow.metrics["test"][f"{ours}_{aspect}"] == pytest.approx(fmax, abs=1e-12)


def test_each_proteins_best_terms_come_first(flow):
    listed = pd.read_csv(flow.results / "proteins.tsv", sep="\t", names=["id", "term", "score"])
    assert listed["id"].is_monotonic_increasing and listed.groupby("id")["score"].is_monotonic_decreasing.all()


def test_no_term_scores_above_its_parent_and_known_terms_score_1(flow):
    listed = pd.read_csv(flow.results / "proteins.tsv", sep="\t", names=["id", "term", "score"])
    graph = obonet.read_obo(flow.inputs / "go-basic.obo")
    scores = listed.pivot(index="id", columns="term", values="score").reindex(columns=list(graph)).fillna(0)
    assert len(scores) == 150 and listed["score"].between(0.001, 1).all()
    assert all((scores[child] <= scores[parent]).all() for child, parent in graph.edges())
    known = pd.read_csv(flow.inputs / "known_terms.tsv", sep="\t")
    assert {scores.loc[protein, term] for protein, term in known.to_numpy()} == {1}


def test_each_stage_is_reported_and_the_stacker_gains_from_electronic_annotations(flow):
    stages = {name: found["average_precision"] for name, found in flow.metrics["out_of_fold"].items()}
    assert stages["label frequency"] + 0.1 < min(stages["network"], stages["conditional logistic"])
    assert stages["mean of the base models"] + 0.01 < stages["GCN stacker"]
    page = visible_text(flow.results / "proteins_report.html")
    assert all(name in page for name in stages) and f"{stages['post-processed']:.4f}" in page


def test_a_new_base_model_retrains_no_other(flow):
    more = {"models": [*SMALL["models"], "trees"]}
    assert flow.pending("proteins", proteins=more) == {"base/trees", "stack", "submit", "report"}


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes(flow, tmp_path):
    flow.assert_repeatable(tmp_path, "proteins")
