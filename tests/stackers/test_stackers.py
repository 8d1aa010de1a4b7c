import numpy as np
import pytest
import torch
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from linkstack.common.components.fitting import Fitting
from linkstack.common.decisions import estimate_share
from linkstack.common.errors import InputError
from linkstack.common.metrics import auc
from linkstack.common.store.files import save_record
from linkstack.scoring.scorer import load_fitted
from linkstack.stackers.blend.weights import Blend
from linkstack.stackers.folds import assign_folds, out_of_fold
from linkstack.stackers.importance_sampling import importance_sample
from linkstack.stackers.interface import Fitted, Stacker
from linkstack.workflow.registry import Registry

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
NEURAL = [("neural", "cpu"), pytest.param("neural", "cuda", marks=needs_cuda)]
DEEPGBM = [("deepgbm", "cpu"), pytest.param("deepgbm", "cuda", marks=needs_cuda)]
COLUMNS = ["count", "sign", "noise", "constant"]


def planted(rows, seed):
    """The label needs both a heavy-tailed column and an interaction."""
    rng = np.random.default_rng(seed)
    table = np.column_stack([rng.lognormal(0, 3, rows), rng.standard_normal((rows, 2)), np.zeros(rows)])
    return table.astype(np.float32), (np.log(table[:, 0]) * table[:, 1] > 0).astype(np.int8)


def fit(kind, device, table, labels, columns=COLUMNS, seed=0):
    stacker = Registry({"lightgbm": {"column_sampling": 1}}).get(Stacker, kind, "the test")
    return Fitted.fit(stacker, table, labels, Fitting(seed, device, columns=columns))


@pytest.mark.parametrize(("kind", "device"), [("lightgbm", "cpu"), ("ranker", "cpu"), *NEURAL, *DEEPGBM])
def test_every_stacker_learns_repeats_and_survives_saving(kind, device, tmp_path):
    table, labels = planted(3000, seed=1)
    model = fit(kind, device, *planted(4000, seed=0))
    scores = model.predict(table)
    assert auc(labels, scores) > 0.99
    assert fit(kind, device, *planted(4000, seed=0)).predict(table).tobytes() == scores.tobytes()
    # The ranker's matrix products round a row by its company. It orders lists, whose rows always come together.
    np.testing.assert_allclose(model.predict(table[5::7]), scores[5::7], rtol=0, atol=1e-5 if kind == "ranker" else 0)

    save_record(tmp_path / "stacker.json", model.to_record())
    loaded = load_fitted(tmp_path / "stacker.json")
    assert loaded.predict(table[:, ::-1], COLUMNS[::-1]).tobytes() == scores.tobytes()
    with pytest.raises(InputError, match="needs the column count"):
        loaded.predict(table[:, 1:], COLUMNS[1:])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_column_that_is_mostly_rounding_noise_does_not_overflow_the_networks_scaling():
    table, labels = planted(4000, seed=0)
    table[:, 2] *= 1e-40
    table[::50, 2] = 1
    assert auc(labels, fit("neural", "cpu", table, labels).predict(table)) > 0.99


@pytest.mark.parametrize(("kind", "device"), NEURAL)
def test_the_network_reads_a_set_in_any_order_and_ignores_empty_slots(kind, device):
    rng = np.random.default_rng(0)
    items = np.concatenate([rng.random((6000, 5, 1)) < 0.6, rng.standard_normal((6000, 5, 2))], axis=2)
    labels = ((items[..., 0] > 0) & (items[..., 1:] > 0.3).all(axis=2)).any(axis=1).astype(np.int8)
    columns = ["plain", *(f"set[{slot}].{trait}" for slot in range(5) for trait in ("present", "x", "y"))]

    def as_table(items):
        return np.column_stack([np.ones(len(items)), items.reshape(len(items), -1)]).astype(np.float32)

    model = fit(kind, device, as_table(items[:5000]), labels[:5000], columns)
    scores = model.predict(as_table(items[5000:]))
    assert auc(labels[5000:], scores) > 0.93
    reordered_and_blanked = (items * items[..., :1])[5000:, ::-1]
    np.testing.assert_allclose(model.predict(as_table(reordered_and_blanked)), scores, atol=1e-5)


def test_the_blend_is_a_logistic_regression_with_no_negative_weight():
    rng = np.random.default_rng(0)
    odds = rng.standard_normal((20_000, 3))
    labels = rng.random(20_000) < expit(odds @ [1.5, 0.5, -1] + 0.3)
    blend = Blend.fit(expit(odds), labels)
    peer = LogisticRegression(C=1e9, tol=1e-8).fit(odds[:, :2], labels)
    assert [*blend.weights, blend.bias] == pytest.approx([*peer.coef_[0], 0, *peer.intercept_], abs=1e-3)
    np.testing.assert_allclose(logit(blend.predict(expit(odds))), peer.decision_function(odds[:, :2]), atol=1e-2)


def test_no_model_scores_a_row_or_a_group_that_it_was_fitted_on():
    class Memory:
        def __init__(self, table, labels):
            self.seen = table

        def predict(self, table):
            return np.isin(table, self.seen)[:, 0]

    rng = np.random.default_rng(0)
    groups, labels = rng.integers(40, size=500), rng.integers(2, size=500)
    grouped, stratified = assign_folds(labels, 5, 0, groups), assign_folds(labels, 5, 0)
    assert not out_of_fold(Memory, groups[:, None], labels, grouped).any()
    assert out_of_fold(Memory, groups[:, None], labels, stratified).all()
    assert np.ptp(np.bincount(stratified, labels)) <= 1


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5, 0.9])
def test_the_estimated_share_is_ems_fixed_point_and_near_the_truth(share):
    rng = np.random.default_rng(0)
    evidence = rng.standard_normal(50_000) + np.where(rng.random(50_000) < share, 1, -1)
    probabilities = expit(2 * evidence + logit(0.3))
    by_em = 0.3
    for _ in range(300):
        by_em = expit(logit(probabilities) + logit(by_em) - logit(0.3)).mean()
    assert estimate_share(probabilities, 0.3) == pytest.approx(by_em, abs=1e-6)
    assert by_em == pytest.approx(share, abs=0.01)


@pytest.fixture(scope="module")
def mostly_plain():
    """Rows whose true probability is known, and nearly always close to 0 or 1."""
    rng = np.random.default_rng(0)
    table = rng.standard_normal((60_000, 4)).astype(np.float32)
    truth = expit(12 * table[:, 0] + 2 * table[:, 1] * table[:, 2] - 6)
    return table, (rng.random(len(table)) < truth).astype(np.int8), truth


def test_thinned_rows_are_few_hold_every_surprise_and_weigh_as_much_as_all(mostly_plain):
    table, labels, truth = mostly_plain
    rows, weights, each_epoch = importance_sample(table, [0, 1, 2, 3], labels, 0.05, hard=0.1, seed=0)
    assert len(rows) < len(table) / 2 and weights.max() == pytest.approx(20)
    assert set(np.flatnonzero(labels != (table[:, 0] > 0.5))) <= set(rows)
    losses = -np.log(np.where(labels, truth, 1 - truth))
    assert weights @ losses[rows] == pytest.approx(losses.sum(), rel=0.02)
    assert weights @ labels[rows] == pytest.approx(labels.sum(), rel=0.05)
    assert each_epoch.max() == 1 and each_epoch.sum() < 0.75 * len(rows) and (each_epoch / weights).min() >= 0.0499


@pytest.mark.parametrize(("count", "easy_share"), [(60_000, 1), (30_000, 0.05)])
def test_a_small_table_or_a_share_of_1_keeps_every_row(mostly_plain, count, easy_share):
    table, labels, _ = mostly_plain
    rows, weights, each_epoch = importance_sample(table[:count], [0, 1], labels[:count], easy_share, hard=0.1, seed=0)
    assert rows.tolist() == list(range(count)) and set(weights) == set(each_epoch) == {1}


@pytest.mark.parametrize("kind", ["lightgbm", "neural"])
def test_a_stacker_that_learns_from_thinned_rows_still_gives_true_probabilities(kind, mostly_plain):
    table, labels, truth = mostly_plain
    config = {"lightgbm": {"column_sampling": 1, "easy_share": 0.05}, "neural": {"easy_share": 0.05}}
    stacker = Registry(config).get(Stacker, kind, "the test")
    scores = Fitted.fit(stacker, table, labels, Fitting(0, "cpu", final=False, columns=COLUMNS)).predict(table)
    assert np.abs(scores - truth).mean() < 0.015
    unlikely = truth < 0.02  # where most rows were dropped, so that a fit without the weights would be far too high
    assert scores[unlikely].mean() < 3 * truth[unlikely].mean()
