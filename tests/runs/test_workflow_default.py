"""The default preset as a user starts it: with no config, from an empty folder, on two threads."""

import json
import shutil

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from linkstack import api
from linkstack.data.demo import Size, generate
from linkstack.embeddings.lightgcn import Contrastive
from workflow import linkstack, outputs_of

pytestmark = pytest.mark.slow

RUN = "run", "submission", "recommend", "--cores", "2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    folder.with_suffix(".log").write_text(linkstack(folder, *RUN, "--verbose"))
    return folder


def test_it_is_accurate_and_some_jobs_use_both_threads(folder):
    predicted = pd.read_csv(folder / "submissions/demo/full_r0.500000.csv")["Predicted"]
    assert f1_score(generate(Size()).test_labels, predicted) > 0.94
    assert "threads: 2" in folder.with_suffix(".log").read_text()


def test_the_blend_is_no_worse_than_its_better_member_within_noise(folder):
    metrics = json.loads((folder / "submissions/demo/full_metrics.json").read_text())
    for metric in ("oof_f1", "oof_auc"):
        best = max(member[metric] for member in metrics["stackers"].values())
        standard_error = (best * (1 - best) / metrics["validation_pairs"]) ** 0.5
        assert metrics[metric] > best - standard_error


def test_lists_use_a_trained_embedding_and_a_new_reader_gets_one_without_training(folder, monkeypatch):
    reranker = json.loads((folder / "cached_scores/demo/seed202/full/reranker.json").read_text())
    assert {"contrastive.dot", "retrieval.contrastive_place"} <= set(reranker["stacker"]["columns"])
    assert reranker["recipe"]["weights"]["popular"] < reranker["recipe"]["weights"]["contrastive"] != 1
    monkeypatch.setattr(Contrastive, "fit", None)
    run, links = api.load("demo", folder=folder), generate(Size()).train
    as_stranger = run.recommend_for_papers(links[links[:, 0] == links[0, 0], 1])["paper"]
    assert len(set(as_stranger) & set(run.recommend(links[0, 0])["paper"])) >= 10


def test_the_same_seed_and_cores_give_the_same_bytes_in_every_output(folder, tmp_path):
    again = shutil.copytree(folder, tmp_path / "again")
    linkstack(again, *RUN, "--forceall")
    assert outputs_of(again) == outputs_of(folder) != {}
