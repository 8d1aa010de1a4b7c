from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.stats import norm, rankdata

from linkstack.common.components.fitting import Fitting
from linkstack.common.metrics import auc
from linkstack.common.nn.adam import AdamW
from linkstack.common.nn.scaling import Scaler
from linkstack.stackers.deepgbm import DeepGBMSettings
from linkstack.stackers.deepgbm.catnn import MOST_DENSE_CODES, CatNN
from linkstack.stackers.deepgbm.gbdt2nn import GBDT2NN, Forest
from linkstack.stackers.deepgbm.model import DeepGBM
from linkstack.stackers.trees.boosting import boost

TEACHER = DeepGBMSettings(teacher={"trees": 14}).teacher


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((3000, 5)).astype(np.float32)
    return table, (rng.logistic(size=3000) < 3 * table[:, 1] * (table[:, 3] > 0)).astype(np.int8)


def fit(table, labels, categories=(), **settings):
    settings = DeepGBMSettings(**{"epochs": 3, "teacher": {"trees": 30}, **settings})
    return DeepGBM.fit(table, labels, settings, Fitting(categories=categories))


def test_the_groups_add_up_to_lightgbms_own_score_and_gains(rows):
    booster = boost(*rows, TEACHER, seed=0)
    forest = Forest.of(booster, rows[0], 4, torch.device("cpu"))
    by_group = forest.summed(forest.values, torch.arange(3000))
    assert by_group.shape == (3000, 4, 1) and by_group.std(dim=0).min() > 0.01
    np.testing.assert_allclose(by_group.sum(dim=(1, 2)), booster.predict(rows[0], raw_score=True), atol=1e-5)
    np.testing.assert_allclose(forest.gains.sum(axis=0), booster.feature_importance("gain"), rtol=1e-4)


def test_the_leaf_embeddings_give_each_groups_leaf_values(rows):
    torch.manual_seed(0)
    forest, everyone = Forest.of(boost(*rows, TEACHER, seed=0), rows[0], 4, torch.device("cpu")), torch.arange(3000)
    network = GBDT2NN([[0]] * 4, width=8, leaf_dim=6)
    embedded, values = forest.summed(network.learn_leaves(forest), everyone), forest.summed(forest.values, everyone)
    assert (network.readout(embedded) - values).square().mean() < 0.02 * values.var()


def test_gbdt2nn_reads_only_the_columns_that_the_trees_use_most(rows):
    model = fit(*rows, parts="gbdt2nn", group_columns=2)
    assert {frozenset(group) for group in model.network.gbdt2nn.columns} == {frozenset({1, 3})}
    np.testing.assert_array_equal(model.predict(rows[0] * [0, 1, 0, 1, 0]), model.predict(rows[0]))


def test_the_embedding_loss_alone_teaches_what_the_trees_know(rows):
    taught, untaught = (fit(*rows, parts="gbdt2nn", alpha=1e-12, beta=beta).predict(rows[0]) for beta in (1, 0))
    teacher = boost(*rows, DeepGBMSettings(teacher={"trees": 30}).teacher, seed=0).predict(rows[0])
    assert np.corrcoef(taught, teacher)[0, 1] > 0.9 > np.corrcoef(untaught, teacher)[0, 1] + 0.1


def test_catnn_is_a_factorisation_machine_plus_an_mlp_and_room_for_new_codes_changes_nothing():
    torch.manual_seed(0)
    network = CatNN([2, 3, 2], dim=4, width=5)
    network.table.data[:-1].normal_()
    codes = torch.tensor([[1, 2, 0], [1, 7, 0]])
    for row, chosen in zip(codes, ([1, 4, 5], [1, 7, 5]), strict=True):
        own, vectors = network.table[chosen, 0], network.table[chosen, 1:]
        expected = own.sum() + sum(a @ b for a, b in combinations(vectors, 2)) + network.deep(vectors.flatten())
        assert network(row[None]).item() == pytest.approx(expected.item(), abs=1e-5)
    before = network(codes)
    network.make_room(codes)
    assert network.sizes == [2, 8, 2] and torch.equal(network(codes), before)


def test_an_update_learns_new_categories_and_leaves_the_original_alone():
    rng = np.random.default_rng(0)
    codes = np.append(rng.integers(4, size=2000), rng.integers(4, 8, size=2000))
    table, labels = codes[:, None].astype(np.float32), (codes % 2).astype(np.int8)
    model = fit(table[:2000], labels[:2000], categories=(0,), embedding_l2=1)
    assert auc(labels[2000:], model.updated(table[2000:], labels[2000:]).predict(table[2000:])) == 1
    assert len(set(model.predict(table[2000:]))) == 1


def test_quantiles_give_normal_scores_and_keep_a_rare_flag():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.lognormal(0, 3, 5000), np.arange(5000) == 7, np.full(5000, np.nan)])
    scaled = Scaler.by_rank(table).apply(table)
    expected = norm.ppf((rankdata(table[:, 0]) - 0.5) / 5000)
    np.testing.assert_allclose(scaled[abs(expected) < 1.8, 0], expected[abs(expected) < 1.8], atol=0.05)
    assert scaled[7, 1] - scaled[0, 1] > 2 and not scaled[:, 2].any()


def test_a_step_on_a_large_table_touches_only_its_own_codes_and_its_penalty_is_unbiased():
    torch.manual_seed(0)
    network, codes = CatNN([MOST_DENSE_CODES, 3], dim=4, width=5), torch.randint(3, (60, 2))
    network.table.data[:-1].normal_()
    used, shares, before = network.rows_of(codes).unique(), network.shares_of(codes), network.table.detach().clone()
    estimates = torch.stack([network.summed_squares(batch, shares) for batch in codes.split(10)])
    torch.testing.assert_close(estimates.mean(), before[used].square().sum())

    optimiser = AdamW(network.parameters(), weight_decay=0.1)
    network(codes).sum().backward()
    peer = torch.optim.AdamW([rows := before[used].requires_grad_()], 0.01, betas=(0.0, 0.999), weight_decay=0.1)
    assert network.table.grad.is_sparse
    rows.grad = network.table.grad.to_dense()[used]
    optimiser.step(0.01)
    peer.step()
    torch.testing.assert_close(network.table[used], rows)
    assert (network.table != before).any(dim=1).nonzero().flatten().tolist() == used.tolist()


def test_sparse_steps_learn_as_much_as_dense_ones_among_rare_codes(monkeypatch):
    rng = np.random.default_rng(0)
    codes = np.column_stack([rng.integers(20, size=12_000), rng.integers(6000, size=12_000)])
    labels = (rng.logistic(size=12_000) < rng.normal(0, 1, 20)[codes[:, 0]]).astype(np.int8)
    table, found = codes.astype(np.float32), []
    for most in (10**6, 0):
        monkeypatch.setattr("linkstack.stackers.deepgbm.catnn.MOST_DENSE_CODES", most)
        model = fit(table[:7000], labels[:7000], categories=(0, 1)).updated(table[7000:8000], labels[7000:8000])
        found.append(auc(labels[8000:], model.predict(table[8000:])))
    assert found[1] > found[0] - 0.01 > 0.65


def test_a_regression_predicts_in_the_labels_own_unit_and_follows_a_shift(rows):
    table, settings = rows[0], DeepGBMSettings(teacher={"trees": 30}, update={"epochs": 10})
    labels = 5000 + 300 * table[:, 1] * (table[:, 3] > 0)
    model = DeepGBM.from_record(DeepGBM.fit(table[:2000], labels[:2000], settings, Fitting(), True).to_record())
    assert np.sqrt(np.mean((model.predict(table[2000:]) - labels[2000:]) ** 2)) < 0.35 * labels.std()
    later = model.updated(table[:2000], labels[:2000] + 200).predict(table[2000:])
    assert later.mean() == pytest.approx(labels[2000:].mean() + 200, abs=25)


def test_an_update_does_not_shake_a_regression_that_fits_closely():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.normal(size=1500), rng.integers(6, size=1500)]).astype(np.float32)
    labels = 10 * table[:, 0] + 3 * table[:, 1] + rng.normal(size=1500)
    settings = DeepGBMSettings(epochs=4, learning_rate=0.04)
    model = DeepGBM.fit(table[:1000], labels[:1000], settings, Fitting(categories=(1,)), True)
    before, after = (
        np.sqrt(np.mean((each.predict(table[1010:]) - labels[1010:]) ** 2))
        for each in (model, model.updated(table[1000:1010], labels[1000:1010]))
    )
    assert after < 1.03 * before
