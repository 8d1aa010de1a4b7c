"""What must hold for every built-in block, bit for bit."""

import numpy as np
import pytest

from helpers import all_pairs, make_graph
from linkstack.common.store.arrays import as_table, join_chunks
from linkstack.features import describe
from linkstack.features.interface import Block
from linkstack.workflow.pipeline import Pipeline
from linkstack.workflow.registry import Registry

BLOCKS = [block.name for block in Registry({}).all(Block)]


def compute(name, graph, pairs, ranks="reference"):
    registry = Registry({"blocks": list(dict.fromkeys(["metapath", name])), "ranks": ranks})
    job = Pipeline(registry, missing_inputs=(), dated=False).blocks.popitem()[1]
    assert job.block.name == name
    if {"one_kind", "directed"} & set(job.block.needs):
        described = {"load_attributes": lambda side, own=graph.load_attributes: own("paper")}
        graph = graph.changed(n_authors=graph.n_papers, kind="directed", **described)
    rng, nodes = np.random.default_rng(0), graph.n_authors + graph.n_papers
    embeddings = {name: rng.standard_normal((nodes, 6), dtype=np.float32) for name in job.embeddings}
    for embedding in embeddings.values():
        embedding[[graph.n_authors - 1, -1]] = 0
    return as_table(join_chunks(job.in_chunks(graph, embeddings, pairs)))


def with_attributes(graph):
    rng = np.random.default_rng(0)
    columns = {
        side: {
            "age": {"kind": "number", "values": rng.integers(5, size=count).tolist()},
            "tags": {"kind": "list", "values": rng.choice([*"abcd"], (count, 2)).tolist()},
        }
        for side, count in (("author", 12), ("paper", 20))
    }
    return graph.changed(load_attributes=columns.get)


@pytest.fixture(autouse=True)
def _away_from_the_users_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", BLOCKS)
def test_cold_nodes_zero_vectors_and_empty_relations_give_finite_columns(small, name):
    bare = make_graph(12, 20, small.link_rows, vectors=np.zeros((21, 5), np.float32))
    tables = [
        compute(name, graph, all_pairs(graph), ranks) for graph in (small, bare) for ranks in ("list", "reference")
    ]
    assert np.isfinite(tables).all()


@pytest.mark.parametrize("name", BLOCKS)
def test_rows_follow_the_pairs_whatever_their_order_and_the_chunk_size(small, name, monkeypatch):
    small = with_attributes(small)
    pairs = all_pairs(small)
    expected = compute(name, small, pairs)
    monkeypatch.setattr(describe, "CHUNK_ROWS", 50)
    order = np.random.default_rng(0).permutation(2 * len(pairs)) % len(pairs)
    np.testing.assert_array_equal(compute(name, small, pairs), expected)
    np.testing.assert_array_equal(compute(name, small, pairs[order]), expected[order])


@pytest.mark.parametrize("name", BLOCKS)
def test_with_a_fixed_reference_a_pairs_columns_do_not_depend_on_the_other_pairs(small, name):
    small = with_attributes(small)
    pairs = all_pairs(small)
    some = np.random.default_rng(0).random(len(pairs)) < 0.1
    np.testing.assert_array_equal(compute(name, small, pairs[some]), compute(name, small, pairs)[some])
