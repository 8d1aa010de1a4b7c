"""The block and the retriever for further relations, against dense calculations."""

import numpy as np
import pytest

from helpers import make_graph, with_relations
from linkstack.common.matrices import count_matrix
from linkstack.features.relations import Relations
from linkstack.graph.further_relations import meta_paths, sampled
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Relation
from linkstack.recommend.retrieve.relations import ByRelations

RNG = np.random.default_rng(0)
USERS, ITEMS, BRANDS = 20, 30, 4
SHAPES = {"link": (USERS, ITEMS), "view": (USERS, ITEMS), "friend": (USERS, USERS), "brand": (ITEMS, BRANDS)}
DENSE = {name: (RNG.random(shape) < 0.15).astype(float) for name, shape in SHAPES.items()}
RELATIONS = Relation("view"), Relation("friend", AUTHOR, AUTHOR), Relation("brand", PAPER, OTHER, "brand")
GRAPH = with_relations(
    make_graph(USERS, ITEMS, np.argwhere(DENSE["link"])), {one: np.argwhere(DENSE[one.name]) for one in RELATIONS}
)


def every_pair(graph, rows, columns):
    found = Relations().columns(graph, np.argwhere(np.ones((rows, columns))).astype(np.int32))
    return {name: values.reshape(rows, columns) for name, values in found.items()}


def chances(edges):
    return edges / np.maximum(edges.sum(axis=1, keepdims=True), 1)


def normalised(edges):
    scale = np.sqrt(np.maximum(edges.sum(axis=1), 1e-30))
    return edges / np.outer(scale, scale)


def joint_step():
    firsts, total = {"link": (0, USERS), "view": (0, USERS), "friend": (0, 0), "brand": (USERS, USERS + ITEMS)}, 0
    for name, (row, column) in firsts.items():
        edges = np.zeros((USERS + ITEMS + BRANDS,) * 2)
        edges[row : row + SHAPES[name][0], column : column + SHAPES[name][1]] = DENSE[name]
        total = total + normalised(edges + edges.T)
    return normalised(total)


def test_the_columns_are_those_of_dense_products():
    found, (link, view, friend, brand) = every_pair(GRAPH, USERS, ITEMS), DENSE.values()
    expected = {
        "view": view,
        "view>link_back>link": chances(view) @ chances(link.T) @ chances(link),
        "link>view_back>view_per_edge": chances(link) @ chances(view.T) @ chances(view) / view.sum(axis=0).clip(1),
        "friend_back>link": chances(friend.T) @ chances(link),
        "link>brand>brand_back": chances(link) @ chances(brand) @ chances(brand.T),
        "paper_view_degree": np.tile(view.sum(axis=0), (USERS, 1)),
        **{f"walk{k}": np.linalg.matrix_power(joint_step(), k)[:USERS, USERS:-BRANDS] for k in (2, 3, 4)},
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-4, atol=1e-7, err_msg=name)
    assert [sum(one.name in path for path in meta_paths(GRAPH)) for one in RELATIONS] == [8, 3, 1]


def test_the_retriever_sums_walks_of_up_to_three_steps():
    walks = sum(np.linalg.matrix_power(joint_step(), k) for k in (1, 2, 3))[:USERS, USERS:-BRANDS]
    found = ByRelations().scores(GRAPH, np.arange(USERS), ITEMS).toarray()
    np.testing.assert_allclose(found[:, :ITEMS], walks, rtol=1e-4, atol=1e-7)


def test_a_directed_graph_has_paths_in_each_direction():
    link, call = (np.triu(RNG.random((USERS, USERS)) < 0.2, 1).astype(float) for _ in "12")
    graph = make_graph(USERS, USERS, np.argwhere(link)).changed(kind="directed")
    found = every_pair(with_relations(graph, {Relation("call", AUTHOR, AUTHOR): np.argwhere(call)}), USERS, USERS)
    np.testing.assert_allclose(found["call_back"], call.T)
    np.testing.assert_allclose(found["link>call_back"], chances(link) @ chances(call.T), rtol=1e-4)
    either = chances(call + call.T) @ chances(link + link.T) @ chances(link + link.T)
    np.testing.assert_allclose(found["call_either>link_either>link_either"], either, rtol=1e-4)


def test_recency_goes_by_a_pairs_last_edge():
    graph = with_relations(GRAPH, {Relation("view", is_dated=True): np.array([[0, 0], [0, 1], [0, 0], [1, 1], [1, 2]])})
    found = every_pair(graph.changed(relation_dates=np.array([2020, 2021, 2023, 2022, np.nan])), 2, 3)
    assert found["view_recency"].tolist() == [[1, 0.5, 0], [0, 0.75, 0]]


def test_a_hub_keeps_a_sample_of_its_edges_with_their_whole_weight():
    edges = count_matrix(np.array([[0, 5], *([1, node] for node in range(100_000))]), 2, 100_000)
    kept = sampled(edges)
    assert np.diff(kept.indptr).tolist() == [1, 1000] and kept.sum(axis=1) == pytest.approx([1, 100_000])
