"""The blocks for one kind of node, against NetworkX and dense matrices."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from helpers import all_pairs, assert_matches, make_graph
from linkstack.common.components.component import find
from linkstack.common.matrices import degrees
from linkstack.features.describe import BlockJob
from linkstack.features.one_kind import distance
from linkstack.graph import one_kind

BLOCKS = {block.name: block for block in find("linkstack.features.one_kind")}
NODES = 30


def graph_of(edges, kind, nodes=NODES, **more):
    rows = np.vstack([edges, np.fliplr(edges)]) if kind == "undirected" else edges
    return make_graph(nodes, nodes, rows).changed(kind=kind, **more)


def columns(name, graph, pairs=None):
    """As the block gives them, with no ordering of the ends."""
    return BLOCKS[name]().columns(graph, all_pairs(graph) if pairs is None else np.array(pairs, np.int32))


@pytest.fixture(scope="module")
def edges():
    """A dense part with a tail, a second component, a loop, a repeat, a mutual link, and two nodes with no edge."""
    dense = np.random.default_rng(0).integers(18, size=(50, 2))
    tail = [[node, node + 1] for node in range(17, 24)]
    return np.vstack([dense, tail, [[25, 26], [26, 27], [3, 3], [26, 27], [27, 26]]])


@pytest.fixture(scope="module")
def plain(edges):
    graph = nx.empty_graph(NODES + 1)
    graph.add_edges_from(edge for edge in edges.tolist() if edge[0] != edge[1])
    return graph


@pytest.fixture(params=["undirected", "directed"])
def graph(edges, request):
    return graph_of(edges, request.param)


def divided(numerator, denominator):
    return np.divide(
        numerator, denominator, out=np.zeros(np.broadcast(numerator, denominator).shape), where=denominator > 0
    )


def test_ends(graph, plain):
    found = columns("ends", graph, [[node, 0] for node in plain])
    assert_matches(found["degree_source"], [plain.degree[node] for node in plain])
    assert_matches(found["source_clustering"], list(nx.clustering(plain).values()))
    assert_matches(found["source_neighbours_degree"], list(nx.average_neighbor_degree(plain).values()))
    sizes = [len(nx.node_connected_component(plain, node)) for node in plain]
    assert_matches(found["source_component_size"], [NODES + 1 if size == max(sizes) else size for size in sizes])
    assert_matches(found["target_clustering"], [nx.clustering(plain, 0)] * len(plain))


def test_common_neighbours(graph, plain):
    pairs = list(combinations(plain, 2))
    found = columns("neighbours", graph, pairs)
    for name, index in {
        "resource_allocation": nx.resource_allocation_index,
        "adamic_adar": nx.adamic_adar_index,
        "jaccard": nx.jaccard_coefficient,
    }.items():
        assert_matches(found[name], [value for *_, value in index(plain, pairs)])
    common = [nx.common_neighbors(plain, *pair) for pair in pairs]
    assert_matches(found["count"], list(map(len, common)))
    assert_matches(found["links_among"], [plain.subgraph(nodes).number_of_edges() for nodes in common])
    assert found["links_among"].any()


def test_shortest_paths(graph, plain):
    found = columns("distance", graph)
    for row, pair in enumerate(all_pairs(graph).tolist()):
        paths = list(nx.all_shortest_paths(plain, *pair)) if nx.has_path(plain, *pair) else []
        assert found["steps"][row] == (len(paths[0]) - 1 if paths else distance.NO_PATH)
        assert np.expm1(found["paths"][row]) == pytest.approx(len(paths))


def test_a_search_gives_up_between_two_hubs_and_leaves_no_trace():
    leaves = distance.MOST_EDGES + 1
    edges = np.array([[hub, 2 + leaf] for hub in (0, 1) for leaf in range(leaves)])
    found = columns("distance", graph_of(edges, "undirected", leaves + 2), [[0, 1], [2, 3]])
    assert found["steps"].tolist() == [1, 2] and np.expm1(found["paths"]).round().tolist() == [0, 2]


def test_walks(graph, plain):
    found, matrix = columns("walk_counts", graph), nx.to_numpy_array(plain)
    normalised = divided(matrix, np.sqrt(np.outer(matrix.sum(axis=0), matrix.sum(axis=0))))
    for kind, step, longest in (("count", matrix, 4), ("normalised", normalised, 12)):
        for steps in range(2, longest + 1):
            assert_matches(found[f"{kind}{steps}"], walks := np.linalg.matrix_power(step, steps))
        assert_matches(found[f"source_{kind}{longest}_returns"], walks.diagonal().repeat(NODES + 1))
        lengths = np.sqrt(np.outer(walks.diagonal(), walks.diagonal()))
        assert_matches(found[f"{kind}{longest}_cosine"], divided(walks, lengths))


def cosines_of(rows):
    lengths = np.linalg.norm(rows, axis=1)
    return divided(rows @ rows.T, np.outer(lengths, lengths)) * (1 - np.eye(len(rows)))


def test_similar_neighbours(edges, plain):
    graph, matrix = graph_of(edges, "directed"), nx.to_numpy_array(plain)
    found, links = columns("similar_neighbours", graph), graph.history.toarray()
    assert_matches(found["source_plain_total"], cosines_of(matrix) @ matrix)
    assert_matches(found["target_plain_first"], (matrix[:, :, None] * cosines_of(matrix)).max(axis=1))
    assert_matches(found["source_rare_squares"], cosines_of(divided(matrix, matrix.sum(axis=0) ** 0.5)) ** 2 @ matrix)
    assert_matches(found["source_out_plain_total"], cosines_of(links) @ links)
    assert_matches(found["target_in_plain_total"], links @ cosines_of(links.T))


def test_low_rank(edges):
    graph = graph_of(edges, "directed")
    links = graph.history.toarray().astype(float)
    left, values, right = np.linalg.svd(links / np.outer(links.sum(axis=1) + 1, links.sum(axis=0) + 1) ** 0.25)
    assert_matches(columns("low_rank", graph)["directed_rank4"], left[:, :4] * values[:4] @ right[:4], 0.02)


def test_directions(edges):
    graph = graph_of(edges, "directed")
    found, links = columns("directions", graph), graph.history.toarray()
    for name, matrix in {"reverse": links.T, "out_in": links @ links, "out_out": links @ links.T}.items():
        assert_matches(found[name], matrix)
    assert_matches(found["in_in"], links.T @ links)
    assert_matches(found["in_out"], links.T @ links.T)
    assert_matches(found["out_out_resource"], divided(links, 2 * links.sum(axis=0)) @ links.T)
    assert columns("directions", graph, [[19, 23]])["height_gap"] > 1


def test_regions_spread_by_taking_means(graph, plain):
    found, matrix = columns("regions", graph), nx.to_numpy_array(plain)
    step = (matrix + np.eye(NODES + 1)) / (matrix.sum(axis=1, keepdims=True) + 1)
    spread = np.linalg.matrix_power(step, 10) @ np.log1p(matrix.sum(axis=1))
    assert_matches(found["gap_log_degree_10"], np.abs(spread[:, None] - spread), 1e-4)
    cosines = found["cosine_30"].reshape(NODES + 1, -1)
    assert cosines[25, 27] > 0.99 and abs(cosines[25, 0]) < 0.7


def test_vectors_count_rare_words_for_more_and_are_smoothed(edges, plain):
    words = (np.random.default_rng(0).random((NODES + 1, 12)) < np.linspace(0.2, 0.9, 12)).astype(np.float32)
    found = columns("node_vectors", graph_of(edges, "undirected", load_vectors=lambda: words))

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    own = unit(words * np.log1p(words.sum(axis=0).max() / words.sum(axis=0)))
    own, matrix = unit(own - own.mean(axis=0)), nx.to_numpy_array(plain) + np.eye(NODES + 1)
    smoothed = unit(matrix / np.sqrt(np.outer(matrix.sum(axis=0), matrix.sum(axis=0))) @ own)
    assert_matches(found["all_cosine_0_0"], own @ own.T, 1e-3)
    assert_matches(found["all_cosine_0_1"], own @ smoothed.T, 1e-3)
    nearest = [max((own[node] @ own[other] for other in plain[20]), default=0) for node in plain]
    assert_matches(found["all_source_to_nearest_of_other"].reshape(NODES + 1, -1)[:, 20], nearest, 1e-3)


def test_attributes_show_which_kinds_of_node_are_linked():
    attributes = {
        "side": {"kind": "category", "values": [*["left"] * 10, *["right"] * 19, None]},
        "age": {"kind": "number", "values": [*range(29), None]},
    }
    edges = np.array([[left, right] for left in range(10) for right in range(10, 20)])
    graph = graph_of(edges, "directed", load_attributes=lambda side: attributes)
    found = columns("node_attributes", graph, [[0, 1], [2, 25], [25, 2], [25, 29]])
    assert found["side_same"].tolist() == [1, 0, 0, -1] and found["described_ends"].tolist() == [2, 2, 2, 1]
    assert found["age_difference"].tolist() == [-1, -23, 23, 0] and found["age_distance"].tolist() == [1, 23, 23, -1]
    mirrored = graph_of(edges, "undirected", load_attributes=lambda side: attributes)
    assert_matches(columns("node_attributes", mirrored, [[0, 1], [2, 25]])["side_mixing"], np.log([4 / 54, 104 / 54]))


def test_dates_give_ages_as_shares_of_their_span():
    graph = graph_of(np.array([[0, 2], [1, 2], [0, 3], [1, 4]]), "directed")
    found = columns("link_dates", graph.changed(link_dates=np.array([2000, 2010, 2005, np.nan])), [[0, 1], [4, 2]])
    assert found["source_out_oldest"].tolist() == [1, -1] and found["source_out_newest"].tolist() == [0.5, -1]
    assert found["target_in_mean_age"].tolist() == [-1, 0.5]
    assert_matches(found["common_lately"], [0.5 ** (1 / 0.15), 0])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name, block in BLOCKS.items() if "directed" not in block.needs])
def test_an_undirected_pair_is_described_alike_both_ways(edges, name):
    vectors = np.random.default_rng(0).standard_normal((NODES + 1, 5), np.float32)
    graph = graph_of(edges, "undirected", load_vectors=lambda: vectors)
    for values in BlockJob(BLOCKS[name](), [], None).on(graph, {})(all_pairs(graph)).values():
        np.testing.assert_array_equal(square := values.reshape(NODES + 1, -1), square.T)
        assert np.isfinite(values).all()


@pytest.mark.parametrize("name", ["walk_counts", "similar_neighbours"])
def test_in_a_large_graph_a_hub_keeps_its_least_linked_neighbours_and_chunks_change_nothing(edges, name, monkeypatch):
    monkeypatch.setattr(one_kind, "NARROWEST", 4)
    monkeypatch.setattr(one_kind, "ENTRIES", 100)
    graph = graph_of(edges, "directed")
    kept, hub = one_kind.narrowed(graph), degrees(graph.adjacency).argmax()
    own, all_of_them = (np.sort(degrees(graph.adjacency)[rows[[hub]].indices]) for rows in (kept, graph.adjacency))
    assert len(all_of_them) > 4 and own.tolist() == all_of_them[:4].tolist()
    pairs = all_pairs(graph)[:200]
    every, some = columns(name, graph, pairs), columns(name, graph, pairs[5::7])
    assert all(np.array_equal(every[column][5::7], values) for column, values in some.items())
