"""Test lists with few links, and with authors and papers that no training file names."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from linkstack import api
from linkstack.data.demo import Size, generate, write_world
from workflow import Workflow

SMALL = {"seeds": [41], "dims": [16], "epochs": 6}
PRESETS = {
    "fast": {"split": {"masks": 4}, "blocks": ["metapath", "peers", "spectral"]},
    "full": {"split": {"masks": 3}, "blocks": ["metapath", "lightgcn"], "lightgcn": SMALL},
    "reference": {
        "blocks": ["lightgcn", "metapath", "variants"],
        "lightgcn": SMALL,
        "lightgbm": {name: {"trees": 150, "learning_rate": 0.05} for name in ("out_of_fold", "final")},
    },
}
NOT_QUICK = [pytest.param(preset, marks=pytest.mark.slow) for preset in ("full", "reference")]


def with_few_links(world, share):
    is_kept = (world.test_labels == 0) | (np.random.default_rng(0).random(len(world.test)) < share / (1 - share))
    return world._replace(test=world.test[is_kept], test_labels=world.test_labels[is_kept])


def named(output):
    return [line.rpartition("/")[2] for line in output.splitlines() if line.startswith("Submission: ")]


def estimate(flow, preset):
    return json.loads((flow.results / f"{preset}_auto.json").read_text())["ratio"]


@pytest.mark.parametrize("preset", ["fast", NOT_QUICK[1]])
def test_the_submission_that_is_named_fits_the_share_of_links(tmp_path, preset):
    world = generate(
        Size(authors=300, papers=2500, train_rows=14_000, test_rows=6000, citations=9000, coauthors=600, dim=8)
    )
    flow = Workflow(tmp_path, world, {"preset": preset, **PRESETS[preset]})
    assert named(flow.run()) == [f"{preset}_r0.500000.csv"]
    assert estimate(flow, preset) == pytest.approx(0.5, abs=0.03)

    write_world(sparse := with_few_links(world, 0.1), flow.data)
    output = flow.run()
    (submission,) = named(output)
    assert submission in (f"{preset}_auto.csv", f"{preset}_best.csv") and "far from a half" in output
    assert estimate(flow, preset) == pytest.approx(sparse.test_labels.mean(), abs=0.02)
    half, chosen = (pd.read_csv(flow.results / name)["Predicted"] for name in (f"{preset}_r0.500000.csv", submission))
    assert f1_score(sparse.test_labels, half) < 0.4 and f1_score(sparse.test_labels, chosen) > 0.8
    expected = json.loads((flow.results / f"{preset}_metrics.json").read_text())["expected"]
    assert expected["f1"] == pytest.approx(f1_score(sparse.test_labels, chosen), abs=0.04)

    for ratio, is_far in ((0.4, True), (0.11, False)):
        output = flow.run(ratios=[ratio])
        assert named(output) == [f"{preset}_r{ratio:.6f}.csv"] and ("is far from that estimate" in output) == is_far


def long_tail(side):
    """A few busy nodes and very many rare ones, of which the training links miss a third."""
    rng, busy, rare = np.random.default_rng(0), 200, 12_000
    left = rng.integers(busy, size=17_000)
    right = (
        rng.choice(rare // 10, len(left), p=(appeal := rng.lognormal(0, 0.7, rare // 10)) / appeal.sum()) * 10
        + left % 10
    )
    links = rng.permutation(np.unique(np.column_stack([left, right]), axis=0))
    test = np.vstack([links[:2000], rng.integers([busy, rare], size=(2000, 2))])
    order = slice(None) if side == "paper" else slice(None, None, -1)
    return links[2000:, order], test[:, order], np.arange(len(test)) < 2000


@pytest.mark.parametrize("side", ["paper", "author"])
@pytest.mark.parametrize("preset", ["fast", *NOT_QUICK])
def test_a_node_that_no_training_file_names_scores_as_often_as_such_rows_are_links(tmp_path, preset, side):
    flow, (train, test, labels) = Workflow(tmp_path, None, {"preset": preset, **PRESETS[preset]}), long_tail(side)
    flow.data.mkdir()
    for name, rows in (("train", train), ("test", test)):
        np.savetxt(flow.data / f"bipartite_{name}_ann.txt", rows, "%d")
    flow.run()
    scores, column = np.load(flow.results / f"{preset}_scores.npy"), int(side == "paper")
    unseen = ~np.isin(test[:, column], train[:, column])
    assert unseen.sum() > 1000 and scores[unseen].mean() == pytest.approx(labels[unseen].mean(), abs=0.12)
    run = api.load("tiny", preset, folder=flow.run_folder)
    rows = slice(None) if preset == "reference" else np.flatnonzero(unseen)[:50]  # alone, they score the same
    np.testing.assert_allclose(run.score(test[rows]), scores[rows], atol=1e-4)
