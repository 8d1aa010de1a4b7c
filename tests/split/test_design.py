"""Holdouts take after the test rows."""

import numpy as np
import pandas as pd
import pytest

from linkstack.data.pairs import is_among
from linkstack.split.design import Design
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.matching_design import choose_design
from linkstack.split.validation_pairs import validation_pairs
from linkstack.workflow import survey
from linkstack.workflow.plan import Plan
from linkstack.workflow.unused import unused_settings
from shop import generate_shop, named, split_shop, write_shop

NO_ROWS = np.empty((0, 2), np.int32)


@pytest.fixture(scope="module")
def shop():
    return generate_shop()


@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.parametrize("kind", ["uniform", "per_author", "per_paper", "popular", "near"])
def test_the_kind_of_non_link_is_found_from_unlabelled_rows(shop, kind, times):
    train, test, _ = split_shop(shop, kind, times=times)
    assert choose_design(shop.graph(train), test, Holdout()) == Design(kind)


@pytest.mark.parametrize(("side", "cold"), [(0, "authors"), (1, "papers")])
def test_cold_rows_are_found_on_their_side_even_if_there_are_no_others(shop, side, cold):
    train, test, _ = split_shop(shop, cold_side=side)
    assert choose_design(shop.graph(train), test, Holdout()) == Design("per_author", cold)
    assert choose_design(shop.graph(train), test[test[:, side] % 5 == 0], Holdout()).cold == cold


def test_with_no_test_rows_described_papers_that_have_no_link_count_as_new(shop):
    vectors = np.ones((shop.items + 1, 2), np.float32)
    for side, cold in ((1, "papers"), (None, "none")):
        graph = shop.graph(split_shop(shop, cold_side=side)[0])
        assert choose_design(graph, NO_ROWS, Holdout()) == Design()
        assert choose_design(graph.changed(load_vectors=lambda: vectors), NO_ROWS, Holdout()).cold == cold


def test_repeats_are_held_out_together_if_no_test_row_is_a_training_link(shop):
    train, test, _ = split_shop(shop, "uniform")
    graph = shop.graph(train.repeat(np.arange(len(train)) % 3 + 1, axis=0))
    assert choose_design(graph, test, Holdout()).whole_pairs
    assert not choose_design(graph, np.vstack([test, train[:2000]]), Holdout()).whole_pairs


@pytest.mark.parametrize("negatives", ["uniform", "per_author", "per_paper", "popular", "near"])
@pytest.mark.parametrize("cold", ["authors", "papers", "both"])
def test_in_a_cold_mask_being_cold_says_nothing_and_no_non_link_is_a_link(shop, cold, negatives):
    whole, holdout = shop.graph(shop.links), Holdout(number=1, cold=cold, negatives=negatives)
    split = draw_split(whole, holdout)
    pairs, labels = validation_pairs(split, whole.link_rows, holdout)
    assert is_among(pairs, shop.links).tolist() == (labels == 1).tolist()
    for side in {"authors": [0], "papers": [1], "both": [0, 1]}[cold]:
        is_cold = ~np.isin(pairs[:, side], split.known.link_rows[:, side])
        assert is_cold.mean() > 0.25 and labels[is_cold].mean() == pytest.approx(0.5, abs=0.02)


def test_each_mask_makes_other_nodes_cold(shop):
    splits = [draw_split(shop.graph(shop.links), Holdout(number=number, cold="authors")) for number in (1, 2)]
    one, other = (set(shop.links[:, 0]) - set(split.known.link_rows[:, 0]) for split in splits)
    assert min(len(one), len(other)) >= 59 and len(one & other) <= 1


@pytest.fixture
def plan(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_shop(shop, *split_shop(shop, "popular", cold_side=0)[:2], tmp_path / "shop")
    return lambda **config: Plan({"data": "shop", "preset": "fast", **config}, survey=lambda: None)


def test_the_plan_follows_the_test_rows_and_reads_them_only_when_they_change(plan, shop, tmp_path, monkeypatch):
    assert plan().splits.design == Design("popular", "authors") and not plan().splits.has_check
    assert [plan().splits.holdout(split).cold for split in plan().splits.holdouts] == [
        "none",
        "authors",
        "authors",
        "authors",
    ]
    assert "cold_start" in plan().pipeline.blocks
    with monkeypatch.context() as patched:
        patched.setattr(survey, "_design_for", None)
        assert plan(seed=7, stacker="lightgbm").splits.design == Design("popular", "authors")
    named(split_shop(shop, "per_paper")[1]).to_csv(tmp_path / "shop/test.csv", index=False)
    assert plan().splits.design.negatives == "per_paper"


def test_settings_that_keep_the_holdouts_unlike_the_test_get_a_holdout_to_check_on(plan):
    for config in ({"preset": "reference"}, {"split": {"negatives": "near"}}, {"split": {"masks": 1}}):
        made = plan(**config)
        assert made.splits.has_check and (
            made.splits.holdout("check").cold,
            made.splits.holdout("check").negatives,
        ) == (
            "authors",
            "popular",
        )
    assert plan(preset="reference").splits.holdout("mask0")._replace(data="") == Holdout()


def test_the_users_validation_pairs_decide_the_kind_of_non_link(plan, shop, tmp_path):
    _, pairs, labels = split_shop(shop, "per_paper")
    named(pairs).assign(label=labels).to_csv(tmp_path / "shop/validation.csv", index=False)
    assert plan().splits.design == Design("per_paper", "authors")


def test_a_snapshot_of_another_design_has_another_name(plan):
    names = [
        plan(split=split).splits.exported_name("mask1") for split in ({}, {"cold": "none"}, {"negatives": "uniform"})
    ]
    assert pd.Series(names).is_unique


def test_holdouts_of_works_or_of_time_have_no_cold_nodes_and_the_idle_keys_are_named(plan):
    made = plan(split={"unit": "work", "cold": "both"}, neural={"epochs": 2}, contrastive={"epochs": 2})
    assert made.splits.design == Design("popular") and not (made.splits.has_check or made.splits.rescores_test)
    assert "does not use split.cold, contrastive.epochs, given" in unused_settings(made, ["submission"])[0]
    assert "neural.epochs" in unused_settings(made, ["recommend"])[0] and not unused_settings(made, ["compare"])
