"""Which runs have a cascade, and the parts that it is made of."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linkstack.common.errors import InputError
from linkstack.common.store.arrays import Subset, Table, save_array
from linkstack.scoring.cascade import Prefilter
from linkstack.stackers.linear import PENALTY, Linear
from linkstack.workflow.plan import Plan


@pytest.fixture(autouse=True)
def _away_from_the_users_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "config",
    [
        {"preset": "fast", "blocks": ["metapath", "peers", "spectral", "context"]},
        {"preset": "reference"},
        {"cascade": {"blocks": []}},
        {"blocks": ["metapath", "lightgcn"]},
        {"ranks": "list"},
        {"elsewhere": {"mine": {"scores": "s.csv"}}},
    ],
)
def test_there_is_none_without_all_its_blocks_or_beside_one_that_must_see_every_pair(config):
    assert Plan({}).pipeline.cheap_blocks and not Plan(config).pipeline.cheap_blocks


def test_no_step_of_the_ablation_gets_the_screens_scores_before_it_has_the_screens_blocks():
    pipeline = Plan({}).pipeline
    costly = [step for step in pipeline.ablation if any(map(pipeline.is_costly, step.blocks))]
    assert costly and all(set(pipeline.cheap_blocks) <= set(step.blocks) for step in costly)
    assert len({step.label for step in pipeline.ablation}) == len(pipeline.ablation)


def test_the_linear_model_is_scikit_learns_and_few_open_rows_settle_nothing():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((3000, 3)).astype(np.float32)
    labels = (table @ [3, -2, 0] + rng.logistic(size=3000) > 1).astype(np.int8)
    model = Linear.fit(table, labels)
    rows = np.column_stack([model.scaler.apply(table), np.ones(3000)])
    expected = LogisticRegression(C=1 / PENALTY, fit_intercept=False, tol=1e-8).fit(rows, labels).predict_proba(rows)
    np.testing.assert_allclose(scores := model.predict(table), expected[:, 1], atol=1e-4)
    prefilter = Prefilter(model, ["a", "b", "c"], 0.03, 0.97)
    assert 0.4 < prefilter.for_enough_rows(scores, labels).leaves_open(scores).mean() < 0.8
    assert prefilter.for_enough_rows(scores[:900], labels[:900]).leaves_open(scores).all()


def test_a_table_joins_whole_blocks_with_those_of_a_subset_and_refuses_another_subsets(tmp_path):
    for name, rows in (("open", [1, 3]), ("other", [0, 2])):
        save_array(f"{name}.npy", np.array(rows), pairs="list")
    subset, other = (Subset.load(f"{name}.npy", "list") for name in ("open", "other"))
    save_array("cheap.npy", np.arange(5)[:, None], ["a"], pairs="list")
    save_array("costly.npy", np.array([[10], [30]]), ["b"], pairs=subset.fingerprint)
    assert Table(["cheap.npy", "costly.npy"], subset, pairs="list").rows().tolist() == [[1, 10], [3, 30]]
    with pytest.raises(InputError, match="belongs to another split"):
        Table(["cheap.npy", "costly.npy"], other, pairs="list")
