"""Holdouts of a graph with one kind of node."""

import numpy as np
import pytest

from helpers import make_graph
from linkstack.data.pairs import distinct_pairs, is_among
from linkstack.scoring.fallback import Fallback, count_cold
from linkstack.scoring.rows import Rows
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.later_links import asks_about_later_links
from linkstack.split.matching_design import choose_design
from linkstack.split.validation_pairs import non_links_like, validation_pairs

NODES = 400


def graph_of(kind, loops=0, mirrored=False):
    """Each node is linked to some of the next ten. In a directed graph, a third of the links also go back."""
    rng = np.random.default_rng(0)
    sources = rng.integers(NODES, size=2500)
    edges = distinct_pairs(np.column_stack([sources, (sources + rng.integers(1, 11, 2500)) % NODES]))[0]
    back = np.fliplr(edges)[:: 1 if kind == "undirected" or mirrored else 3]
    rows = np.vstack([edges, back, np.column_stack([np.arange(loops)] * 2)])
    dates = 2000 + np.abs(rows[:, 0] * 7 + rows[:, 1] * 7) % 10 + (rows.max(axis=1) >= NODES - 50) * 10.0
    return make_graph(NODES, NODES, rows).changed(kind=kind, link_dates=dates)


@pytest.mark.parametrize("unit", ["auto", "row", "pair", "time"])
@pytest.mark.parametrize("negatives", ["uniform", "per_author", "popular", "near"])
def test_an_undirected_link_is_held_out_both_ways_and_asked_about_once(unit, negatives):
    whole, holdout = graph_of("undirected"), Holdout(unit, number=1, negatives=negatives)
    split = draw_split(whole, holdout)
    pairs, labels = validation_pairs(split, whole.link_rows, holdout)
    links, known = pairs[labels == 1], split.known
    assert (known.history != known.readers).nnz == 0 and np.array_equal(known.author_ids, known.paper_ids)
    assert not is_among(np.vstack([pairs, np.fliplr(pairs)]), known.link_rows).any()
    assert len(distinct_pairs(np.sort(links))[0]) == len(links) == len(split.held_out) // 2
    assert 0.25 < np.mean(links[:, 0] < links[:, 1]) < 0.75 and (pairs[:, 0] != pairs[:, 1]).all()
    assert not is_among(pairs[labels == 0], split.own(whole.link_rows)).any()


def test_a_reverse_is_evidence_in_a_directed_graph_unless_every_link_has_one():
    for mirrored, share in ((False, 0.45), (True, 0)):
        split = draw_split(graph_of("directed", mirrored=mirrored), Holdout())
        assert is_among(np.fliplr(split.held_out), split.known.link_rows).mean() == pytest.approx(share, abs=share / 4)


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_a_cold_node_loses_its_links_in_both_directions(kind):
    whole, holdout = graph_of(kind), Holdout(number=1, cold="both")
    split = draw_split(whole, holdout)
    is_cold = (split.known.history + split.known.readers).sum(axis=1) == 0
    assert is_cold[:-1].sum() == 60 and np.array_equal(is_cold, split.known.is_cold(0))
    pairs, labels = validation_pairs(split, whole.link_rows, holdout)
    assert is_cold[pairs[labels == 0]].mean() == is_cold[pairs[labels == 1]].mean() > 0.3


@pytest.mark.parametrize("kind", ["undirected", "directed"])
@pytest.mark.parametrize("negatives, cold", [("uniform", "none"), ("near", "none"), ("uniform", "both")])
def test_the_design_follows_the_test_rows(kind, negatives, cold):
    whole, holdout = graph_of(kind), Holdout(share=0.15, seed=1, cold=cold, negatives=negatives)
    split = draw_split(whole, holdout)
    others = non_links_like(split.held_out, split, whole.link_rows, holdout, np.random.default_rng(0))
    design = choose_design(split.known, np.vstack([split.held_out, others]), Holdout())
    assert (design.negatives, design.cold) == (negatives, cold)


@pytest.mark.parametrize("negatives", ["reversed", "uniform"])
def test_a_test_of_the_links_directions_is_noticed(negatives):
    rng = np.random.default_rng(0)
    citing = rng.integers(1, NODES, 6000)
    cited = (citing * rng.random(6000) ** 2).astype(int)
    whole, holdout = make_graph(NODES, NODES, np.column_stack([citing, cited])), Holdout(seed=1, negatives=negatives)
    split = draw_split(whole.changed(kind="directed"), holdout)
    pairs, labels = validation_pairs(split, whole.link_rows, holdout)
    assert is_among(np.fliplr(pairs[labels == 0]), split.held_out).all() == (negatives == "reversed")
    assert choose_design(split.known, pairs, Holdout()).negatives == negatives


@pytest.mark.parametrize("loops", [0, 20])
def test_a_node_with_itself_gets_the_share_of_such_links_if_they_are_too_few_to_learn_from(loops):
    whole = graph_of("undirected", loops)
    split = draw_split(whole, Holdout())
    fallback = Fallback.for_holdouts(
        [count_cold(split.known, validation_pairs(split, whole.link_rows, Holdout())[0])], "uniform"
    )
    scores = fallback.applied(whole, np.array([[50, 50], [50, 51], [NODES, NODES]]), np.full(3, 0.9))
    assert scores == pytest.approx([loops / NODES, 0.9, 0.5], abs=0.001)


@pytest.mark.parametrize("negatives", ["uniform", "per_author", "per_paper", "popular"])
def test_an_unknown_node_is_judged_alike_at_either_end(negatives):
    whole, pairs = graph_of("undirected"), np.array([[7, NODES], [NODES, 7]])
    fallback = Fallback.for_holdouts([count_cold(whole, np.vstack([whole.link_rows, [[7, NODES]] * 49]))], negatives)
    one, other = fallback.applied(whole, pairs, np.array([0.1, 0.9]))
    rows = Rows.of(whole.link_rows, pairs, np.zeros(2), np.zeros(2), np.empty((2, 0)), whole.kind)
    assert one == other and rows.strata.tolist() == [1, 1]


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_later_links_are_told_from_random_ones_by_when_their_ends_were_active(kind):
    rng = np.random.default_rng(0)
    dates = rng.uniform(0, 20, 4000)
    edges = ((dates[:, None] + rng.normal(0, 3, (4000, 2))).clip(0, 20) / 20 * (NODES - 1)).astype(int)
    non_links = rng.integers(NODES, size=(400, 2))
    for is_asked, are_later in ((dates > 18, True), (np.arange(4000) < 400, False)):
        copies = 2 if kind == "undirected" else 1
        rows = np.vstack([edges[~is_asked], np.fliplr(edges[~is_asked])][:copies])
        whole = make_graph(NODES, NODES, rows).changed(kind=kind, link_dates=np.tile(2000 + dates[~is_asked], copies))
        assert asks_about_later_links(whole, np.vstack([edges[is_asked], non_links])) == are_later
