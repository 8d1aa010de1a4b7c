"""Reasons for data that is not scholarly. Each claim is checked against Python's sets."""

import re

import numpy as np
import pytest

from helpers import make_graph, with_relations
from linkstack.common.matrices import count_matrix
from linkstack.data.terms import Terms
from linkstack.graph import common_entries
from linkstack.graph.queries import Queries, as_rows
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Relation
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.explain import own_terms
from linkstack.recommend.explain.reasons import explain

NODES = 40
NODE, SHOP = Terms(author="node", paper="node", link="link"), Terms(author="customer", paper="product", link="buy")


def random_edges(count, seed, width=NODES):
    return np.unique(np.random.default_rng(seed).integers([NODES, width], size=(count, 2)), axis=0)


def ends_of(edges, loops=True):
    return [{end for start, end in edges.tolist() if start == node and (loops or end != node)} for node in range(NODES)]


def graph_of(links, **fields):
    return make_graph(NODES, NODES, links).changed(**fields)


def check_all(graph, claims):
    """`claims` has each kind of clause, with a function of the pair and the clause's numbers that says if it holds."""
    pairs, seen = np.argwhere(~np.eye(NODES, dtype=bool)), set()
    corpus = Corpus(graph, [], other_ids=list(map(str, range(NODES))))
    for pair, reason in zip(
        pairs.tolist(), explain(corpus, Queries.of_authors(graph, np.arange(NODES)), pairs), strict=True
    ):
        for clause in reason.split("; "):
            (pattern,) = [
                pattern for pattern in claims if re.fullmatch(pattern.replace("#", r"(?:such as )?\d+"), clause)
            ]
            assert claims[pattern](*pair, *map(int, re.findall(r"\d+", clause))), (pair, clause)
            seen.add(pattern)
    assert seen == set(claims)


def between(first, second):
    return lambda one, other, count, example: (
        example in first[one] & second[other] and count == len(first[one] & second[other])
    )


def three_steps(near):
    return lambda u, v, _, a, b: a in near[u] and b in near[a] and v in near[b] and len({u, a, b, v}) == 4


def test_an_undirected_graph_speaks_of_neighbours():
    edges, calls = (np.vstack([own, own[:, ::-1]]) for own in (random_edges(60, 0), random_edges(30, 1)))
    clubs = random_edges(20, 2, 5)
    near, called, members = ends_of(edges, loops=False), ends_of(calls, loops=False), ends_of(clubs)
    relations = {Relation("call", AUTHOR, AUTHOR): calls, Relation("club", AUTHOR, OTHER, "club"): clubs}
    claims = {
        r"# common neighbours? \(#\)": between(near, near),
        r"# common neighbours? by “call” \(#\)": between(called, called),
        r"the same club \(#\)": lambda u, v, club: club in members[u] & members[v],
        "a path of 3 links joins them, by way of # and #": three_steps(near),
        "the target has # neighbours?": lambda u, v, count: count == len(near[v]) and not near[u] & near[v],
    }
    check_all(with_relations(graph_of(edges, kind="undirected", terms=NODE), relations), claims)


def test_a_directed_graph_speaks_of_direction():
    edges = random_edges(90, 0)
    out, into = ends_of(edges, loops=False), ends_of(edges[:, ::-1], loops=False)
    claims = {
        "the target links to the source": lambda u, v: u in out[v],
        r"the source links to # nodes? that links? to the target \(#\)": between(out, into),
        r"both link to (the same )?# nodes? \(#\)": between(out, out),
        r"# nodes? links? to both \(#\)": between(into, into),
        r"the target links to # nodes? that links? to the source \(#\)": between(into, out),
        "a path of 3 links, in any direction, joins them, by way of # and #": three_steps([*map(set.union, out, into)]),
        "# nodes? links? to the target": lambda u, v, count: count == len(ends_of(edges[:, ::-1])[v]),
    }
    check_all(graph_of(edges, kind="directed", terms=NODE), claims)


def test_a_shop_speaks_of_its_own_relations():
    buys = random_edges(90, 0)
    buys = buys[buys[:, 0] > 3]
    views = np.vstack([buys, random_edges(70, 1), buys[:9]])
    friends, parts, brands, towns = (
        random_edges(20, 2),
        random_edges(20, 3),
        random_edges(20, 4, 5),
        random_edges(20, 5, 5),
    )
    bought, buyers, viewed = ends_of(buys), ends_of(buys[:, ::-1]), ends_of(views)
    knows, fits = (ends_of(np.vstack([own, own[:, ::-1]]), loops=False) for own in (friends, parts))
    of_brand, of_town = ends_of(brands[:, ::-1]), ends_of(towns[:, ::-1])
    relations = {
        Relation("view"): views,
        Relation("low"): random_edges(30, 6),
        Relation("friend", AUTHOR, AUTHOR): friends,
        Relation("part", PAPER, PAPER): parts,
        Relation("brand", PAPER, OTHER, "brand"): brands,
        Relation("home", AUTHOR, OTHER, "town"): towns,
    }

    def peers(own):
        return lambda u, v, count: count == sum(bool(own[u] & own[other]) for other in buyers[v] - {u})

    claims = {
        "viewed by you( # times)?": lambda u, v, count=1: count == views.tolist().count([u, v]),
        "bought by # customers? with a product in common with you": peers(bought),
        "bought by # customers? with a product viewed by both them and you": peers(viewed),
        r"bought by # customers? joined to you by “friend” \(#\)": between(knows, buyers),
        r"joined by “part” to # of your products \(#\)": between(bought, fits),
        r"the same brand \(#\) as # of your products": lambda u, v, b, n: (
            v in of_brand[b] and n == len(of_brand[b] & bought[u])
        ),
        r"bought by # customers? in your town \(#\)": lambda u, v, n, t: (
            u in of_town[t] and n == len(of_town[t] & buyers[v])
        ),
        "bought by # customers?": lambda u, v, count: count == len(buyers[v]),
        "no customer is linked to it yet": lambda u, v: not buyers[v],
    }
    check_all(with_relations(graph_of(buys, terms=SHOP), relations), claims)


def test_peers_are_not_sought_among_a_hubs_buyers_and_the_reason_says_so(monkeypatch):
    monkeypatch.setattr(own_terms, "HUB", 2)
    graph = graph_of(np.array([[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [1, 2], [2, 2]]), terms=SHOP)
    assert explain(Corpus(graph, []), Queries.of_authors(graph, np.array([0])), np.array([[0, 2]])) == [
        "bought by at least 1 customer with a product in common with you"
    ]


def test_a_new_node_has_the_neighbours_that_it_names():
    graph = graph_of(np.array([[1, 2], [2, 1]]), kind="undirected", terms=NODE)
    queries = Queries.of_drafts(graph, 1, references=as_rows(np.array([0, 1]), 1, graph.n_papers))
    assert explain(Corpus(graph, [], names={"1": "TP53"}), queries, np.array([[0, 2]])) == ["1 common neighbour (TP53)"]


@pytest.mark.parametrize("at_once", [7, 2**21])
def test_only_the_shorter_row_is_read(monkeypatch, at_once):
    leaves = np.arange(1, 100_001)
    edges = np.vstack([np.column_stack([leaves * 0, leaves]), [(1, 2), (1, 3), (2, 3)]])
    rows, looked_up = common_entries.Rows(count_matrix(np.vstack([edges, edges[:, ::-1]]), 100_001, 100_001)), []
    monkeypatch.setattr(common_entries, "MOST_AT_ONCE", at_once)
    monkeypatch.setattr(rows, "at", lambda pairs, at=rows.at: looked_up.append(len(pairs)) or at(pairs))
    found = common_entries.common(rows, rows, np.array([[1, 0], [0, 2], [9, 0], [1, 2], [8, 9], [3, 0], [1, 0]]))
    assert found.counts.tolist() == [2, 2, 0, 2, 1, 2, 2] and found.examples.tolist() == [2, 1, -1, 3, 0, 1, 2]
    assert sum(looked_up) == 14


def test_a_node_with_no_link_is_told_the_rarest_category_that_it_shares():
    columns = {
        "town": {"kind": "category", "values": [f"t{node % 5}" if node != 2 else None for node in range(NODES)]},
        "club": {"kind": "category", "values": [f"c{node % 10}" if node != 2 else None for node in range(NODES)]},
    }
    graph = graph_of([[30, 31], [31, 30]], kind="undirected", terms=NODE, load_attributes=lambda side: columns)
    pairs = np.array([[0, 5], [0, 10], [0, 1], [1, NODES]])
    reasons = explain(Corpus(graph, []), Queries.of_authors(graph, np.array([0, 2])), pairs)
    assert reasons == ["the same town (t0)", "the same club (c0)", *["the target has 0 neighbours"] * 2]
