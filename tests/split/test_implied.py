"""A held-out buy must not show through its view, unless the test's buys do."""

import numpy as np
import pytest

from events import cut_log, generate_log, write_log
from helpers import make_graph, with_own_ids, with_relations
from linkstack.common.errors import InputError
from linkstack.data.pairs import distinct_pairs, is_among
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Relation
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.implied import implied_relations, undated_warnings
from linkstack.split.validation_pairs import validation_pairs
from linkstack.workflow.plan import Plan

LOG = generate_log(300, 450, 15_000)
VIEWS = np.vstack([LOG.buys, LOG.views])
BRANDS = np.column_stack([np.arange(450), np.arange(450) % 9])
BUYS = with_own_ids(make_graph(*LOG.shape, LOG.buys))
SHOP = with_relations(
    BUYS, {Relation("view"): VIEWS, Relation("low"): LOG.views, Relation("brand", PAPER, OTHER, "brand"): BRANDS}
)


def edges(graph, name):
    return np.column_stack(graph.relation_counts[name].tocoo().coords)


@pytest.mark.parametrize("cold", ["none", "authors"])
@pytest.mark.parametrize(("kept", "share"), [({}, 0), ({"view": "none"}, 0), ({"view": 0.3}, 0.3), ({"view": 1}, 1)])
def test_held_out_buys_keep_the_share_of_their_views_that_is_asked_for_and_all_else_stays(kept, share, cold):
    split = draw_split(SHOP, Holdout(relations=kept, cold=cold))
    views = edges(split.known, "view")
    assert is_among(split.held_out, views).mean() == pytest.approx(share, abs=0.08 * (0 < share < 1))
    assert is_among(np.vstack([split.known.link_rows, LOG.views]), views).all()
    assert [len(edges(split.known, name)) for name in ("low", "brand")] == [len(LOG.views), len(BRANDS)]
    assert split.known.is_described[0][split.held_out[:, 0]].mean() > 0.98


def test_only_what_comes_with_links_is_implied_and_only_that_or_its_like_can_be_set():
    assert implied_relations(SHOP) == ["view"]
    with pytest.raises(InputError, match=r"no relation called brand .* These do: view, low"):
        draw_split(SHOP, Holdout(relations={"brand": 0}))


@pytest.mark.parametrize(("word", "share"), [("none", 0), ("all", 1)])
def test_none_or_all_of_the_validation_pairs_have_a_view(word, share):
    split = draw_split(SHOP, holdout := Holdout(relations={"view": word}))
    pairs, labels = validation_pairs(split, SHOP.link_rows, holdout)
    assert is_among(pairs, edges(split.known, "view")).mean() == share
    assert labels.mean() == 0.5 and (is_among(pairs, LOG.buys) == labels).all()


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_with_one_kind_of_node_an_edge_is_hidden_in_either_direction(kind):
    links = distinct_pairs(LOG.buys[LOG.buys[:, 0] < LOG.buys[:, 1]])[0]
    both = np.vstack([links, links[:, ::-1]])
    graph = make_graph(450, 450, both if kind == "undirected" else links).changed(kind=kind)
    split = draw_split(with_relations(graph, {Relation("call", AUTHOR, AUTHOR): both}), Holdout())
    left = np.vstack([split.known.link_rows, split.known.link_rows[:, ::-1]])
    np.testing.assert_array_equal(distinct_pairs(edges(split.known, "call"))[0], distinct_pairs(left)[0])


def named(graph, pairs):
    return set(zip(graph.author_ids[pairs[:, 0]].tolist(), graph.paper_ids[pairs[:, 1]].tolist(), strict=True))


def test_the_past_knows_the_earlier_views_and_no_later_one():
    rng = np.random.default_rng(0)
    dates = 2015 + 6 * rng.random(len(VIEWS))
    bought = dates[: len(LOG.buys)] + rng.random(len(LOG.buys))
    whole = with_relations(BUYS, {Relation("view", is_dated=True): VIEWS}).changed(
        link_dates=bought, relation_dates=dates
    )
    split = draw_split(whole, Holdout("time", number=1))
    known, views = split.known, edges(split.known, "view")
    assert named(known, views) == named(whole, VIEWS[dates <= split.period.known_until])
    assert 0.2 < is_among(split.held_out, views).mean() < 0.8 and not undated_warnings(whole)

    undated = SHOP.changed(link_dates=bought)
    known = draw_split(undated, Holdout("time", number=1)).known
    assert named(known, edges(known, "view")) & named(whole, LOG.buys) == named(known, known.link_rows)
    assert {
        brand
        for item, brand in edges(known, "brand").tolist()
        if (known.paper_ids[item] - SHOP.paper_ids[0]) % 9 != brand
    } == set()
    assert "The relation view has no dates" in undated_warnings(undated)[0]


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ((0, 0), {"view": 0, "cart": 0}),
        ((1, 0), {"view": 1, "cart": 0}),
        ((0.5, 0.2), {"view": 0.5, "cart": 0.2}),
        ((0, 0, "unseen"), {"view": "none", "cart": "none"}),
        ((1, 1, "viewed"), {"view": "all", "cart": 1}),
        ((1, 0, "viewed"), {"view": "all", "cart": 0}),
        (None, {"view": "none", "cart": "none"}),
    ],
)
def test_the_holdouts_follow_the_test_rows_and_are_safe_without_any(tmp_path, monkeypatch, cut, expected):
    table, test, _ = cut_log(LOG, *cut or (1, 1))
    write_log(tmp_path / "shop", table, cut and test)
    monkeypatch.chdir(tmp_path)
    plan = Plan({"data": "shop", "target": "buy"}, survey=lambda: None)
    assert plan.splits.holdout("mask1").relations == pytest.approx(expected, abs=0.11) and not plan.splits.has_check


def test_a_setting_wins_and_a_further_holdout_then_tells_what_to_expect(tmp_path, monkeypatch):
    write_log(tmp_path / "shop", *cut_log(LOG, 0, 0)[:2])
    monkeypatch.chdir(tmp_path)
    splits = Plan({"data": "shop", "target": "buy", "split": {"relations": {"view": 1}}}, survey=lambda: None).splits
    assert splits.has_check and [splits.holdout(name).relations["view"] for name in ("mask1", "check")] == [1, 0]
    assert splits.holdout("mask1").name != splits.holdout("check").name
