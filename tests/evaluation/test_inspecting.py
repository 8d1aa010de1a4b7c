"""Contributions, paths, slices, paired tests and tuning, each against a calculation of its own."""

import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logit

from helpers import make_graph
from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.evaluation.explain.contributions import of_stage, sampled_shapley
from linkstack.evaluation.explain.paths import Paths
from linkstack.evaluation.paired import Difference, Judged
from linkstack.evaluation.report.slices import node_groups
from linkstack.evaluation.tune.search import holds_up
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Relation
from linkstack.stackers.interface import Fitted
from linkstack.stackers.stage import FinalStage
from linkstack.stackers.trees import TreeStacker


def test_sampled_contributions_are_near_the_shapley_values():
    def model(rows):
        return rows[:, 0] * rows[:, 1] * rows[:, 2] + np.tanh(rows[:, 2] + rows[:, 0])

    row, others = np.array([1, 2, -1, 5.0]), np.random.default_rng(0).normal(0.5, 0.5, (400, 4))
    exact = np.zeros(4)
    for order in itertools.permutations(range(4)):
        values = [model(np.where(np.isin(range(4), order[:known]), row, others)).mean() for known in range(5)]
        exact[list(order)] += np.diff(values) / math.factorial(4)
    base, shares = sampled_shapley(model, row, others)
    assert shares == pytest.approx(exact, abs=0.03) and shares[3] == 0
    assert base + shares.sum() == pytest.approx(model(row[None])[0])


@pytest.mark.parametrize("parameters", [{}, {"linear_tree": True}, {"boosting_type": "rf"}, {"max_depth": "1"}])
def test_lightgbms_own_parameters_reach_it_and_its_contributions_add_up(parameters):
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((300, 3)), columns=list("abc"), dtype=np.float32)
    stacker = TreeStacker({"parameters": parameters, "row_sampling": 0.8, "final": {"trees": 5}})
    labels = (table["a"] * table["b"] > 0.2).to_numpy()
    fitted = Fitted.fit(stacker, table.to_numpy(), labels, Fitting(columns=list(table)), odds=2)
    assert all(
        f"[{name}: {int(value is True) or value}]" in fitted.model["trees"]
        for name, value in stacker.settings.parameters.items()
    )
    found = of_stage(FinalStage([fitted], None), table.iloc[0], lambda: table[:5])
    assert found.are_sampled == bool(parameters.keys() - {"max_depth"})
    assert found.base + found.by_column.sum() == pytest.approx(logit(fitted.predict(table.to_numpy()[:1])[0]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parameters": {"max_dept": 3}}, r"no parameter 'max_dept' \(did you mean max_depth"),
        ({"parameters": {"n_estimators": 3}}, "`trees` in lightgbm.out_of_fold"),
        ({"parameters": {"objective": "huber"}}, "objective cannot be set"),
        ({"parameters": {"forced_splits": "splits.json"}}, "forced_splits cannot be set"),
        ({"parameters": {"max_depth": "3 objective=huber"}}, "must be a number"),
        ({"parameters": {"lambda_l1": 1, "reg_alpha": 2}}, "given twice"),
        ({"max_depth": 3}, "lightgbm.parameters.max_depth"),
        ({"parameters": {"max_depth": "deep"}}, "lightgbm.parameters: LightGBM refuses .*max_depth"),
    ],
)
def test_a_parameter_that_is_unknown_or_would_break_the_stacker_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        TreeStacker(settings).fit(np.eye(4, dtype=np.float32), np.array([0, 1, 0, 1]), Fitting())


def test_paths_cross_every_relation_and_a_far_pair_gets_a_shortest_one(small):
    peer, paths = nx.Graph(), Paths(small)
    peer.add_nodes_from(itertools.product((0, 1), range(21)))
    for sides, rows in {(0, 1): small.link_rows, (0, 0): small.coauthor_rows, (1, 1): small.citation_rows}.items():
        peer.add_edges_from(tuple(zip(sides, row, strict=True)) for row in rows.tolist())
    for author, paper in itertools.product(range(0, 12, 3), range(0, 20, 3)):
        found, counts = paths.between(author, paper, 1000)
        expected = sorted(nx.all_simple_paths(peer, (0, author), (1, paper), 3))
        assert sorted(path.nodes for path in found) == expected and sum(counts.values()) == len(expected)
    chain = make_graph(6, 6, [(0, 1), (2, 1), (2, 3), (3, 2), (4, 3)]).changed(kind="directed")
    (path,), _ = Paths(chain).between(0, 4, 5)
    assert [node for _, node in path.nodes] == [0, 1, 2, 3, 4]
    assert path.arrows == ["-cites->", "<-cites-", "<-cites->", "<-cites-"] and Paths(chain).between(0, 5, 5)[0] == []


def test_a_path_may_go_over_a_further_relation_and_a_further_kind_of_node():
    relations = Relation("view"), Relation("brand", PAPER, OTHER, "brand")
    rows = np.array([(0, 0, 1), (1, 1, 4), (1, 2, 4)], np.int32)
    (path,), _ = Paths(make_graph(2, 3, [(1, 0)]).changed(relations=relations, relation_rows=rows)).between(0, 2, 5)
    assert path.nodes == [(AUTHOR, 0), (PAPER, 1), (OTHER, 4), (PAPER, 2)]
    assert path.arrows == ["-view->", "-brand->", "<-brand-"] and path.weight == 1 / 4


def test_between_two_hubs_the_paths_that_avoid_a_third_come_first():
    leaves = np.arange(3, 100_003)
    links = [(0, 2), (1, 2), *((hub, leaf) for hub in (0, 1) for leaf in leaves), *((2, leaf) for leaf in leaves[1:])]
    found, counts = Paths(make_graph(100_003, 100_003, links).changed(kind="directed")).between(0, 1, 4)
    assert counts == {1: 0, 2: 100_001, 3: 2 * 99_999} and len(found) == 4 and found[0].nodes[1][1] == 3


def test_slices_cover_every_node_by_band_by_value_and_by_member():
    def groups(values, kind):
        found = node_groups(pd.Series(values), kind, np.arange(len(values)))
        return {name: np.flatnonzero(nodes).tolist() for name, nodes in found.items() if nodes.any()}

    assert groups([["a", "b"], [], ["b"]], "list") == {"b": [0, 2], "a": [0], "(missing)": [1]}
    assert groups([2020.5, np.nan, 2020.1, 2021], "date") == {"2020": [0, 2], "2021": [3], "(missing)": [1]}
    assert list(groups(np.arange(1.0, 101), "number")) == ["1 to 19", "20 to 39", "40 to 59", "60 to 79", "80 to 100"]
    assert (
        groups([*"abcdefghijkl" * 2, "m", ""], "category").items() >= {"(any other)": [24], "(missing)": [25]}.items()
    )
    assert groups([np.nan], "number") == groups([""], "text") == {"(missing)": [0]}


def test_the_paired_test_of_the_log_loss_is_a_t_test_over_the_authors():
    rng = np.random.default_rng(0)
    authors, labels, scores = np.arange(200) // 4, rng.integers(2, size=200), rng.uniform(0.1, 0.9, (2, 200))
    found = Difference.of("log_loss", Judged(authors[:, None], np.arange(200) % 2, labels), *scores)
    losses = -np.log(np.abs(1 - labels - scores)).reshape(2, 50, 4).mean(axis=2)
    peer = stats.ttest_rel(losses[1], losses[0])
    assert [found.p, found.low, found.high] == pytest.approx([peer.pvalue, *peer.confidence_interval()])


@pytest.mark.parametrize(
    ("metric", "aside", "overall", "expected"),
    [
        ("auc", 0.02, 0.01, True),
        ("auc", 0.005, 0.01, False),  # within a standard error
        ("auc", 0.02, -0.001, False),
        ("log_loss", 0.02, 0.01, False),
        ("log_loss", -0.02, -0.01, True),
    ],
)
def test_tuned_settings_must_clearly_gain_on_the_fold_set_aside_and_lose_nothing_overall(
    metric, aside, overall, expected
):
    difference = Difference(0.5, 0.5 + aside, aside - 0.0196, aside + 0.0196, 0.5)
    assert holds_up(metric, difference, [overall, 0]) == expected
