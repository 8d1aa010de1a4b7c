"""A graph with one kind of node, in files as people have them."""

import gzip
import logging
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.data.listed_pairs import read_test_pairs
from linkstack.data.one_kind import in_both_directions
from linkstack.workflow.plan import Plan

EDGES = [(node, 1 + (node + step * step) % 60) for node in range(1, 61) for step in (1, 2)]
ASKED = [(5, 40), (33, 2), (60, 17)]
WORDS = ["".join(chr(97 + digit) for digit in divmod(node, 26)) + "x" for node in range(61)]
SNAP = "# Directed graph (each unordered pair of nodes is saved once): g.txt\n# Nodes: 60 Edges: 120\n"


def save(folder, name, header, row="{},{}", edges=EDGES):
    text = "\n".join([*filter(None, [header]), *(row.format(*edge, WORDS[edge[0]], WORDS[edge[1]]) for edge in edges)])
    (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())


def numbers(data, rows):
    def number(id):
        return WORDS.index(id) if id in WORDS else int(str(id).lstrip("nP"))

    return [tuple(map(number, ends)) for ends in data.paper_ids[rows].tolist()]


def test_a_test_file_whose_ends_cannot_be_told_from_its_other_columns_is_refused(tmp_path):
    save(tmp_path, "train.csv", "source,target")
    save(tmp_path, "test.csv", "edge_id,parent,child", "7,{},{}", ASKED)
    with pytest.raises(InputError, match=r"test\.csv: the header has edge_id, parent, child.*files\.test\.columns"):
        asked_in(tmp_path)


def test_a_comment_of_counts_is_no_row(tmp_path):
    save(tmp_path, "edges.txt", "% asym unweighted\n% 120 60 60", "{} {} 1 1000000000")
    with pytest.raises(InputError, match="line 3"):
        read_folder(tmp_path, graph="directed")


def asked_in(folder):
    data, plan = read_folder(folder, graph="directed"), Plan({"data": str(folder), "graph": "directed"})
    ids = data.author_ids, data.paper_ids
    return numbers(data, read_test_pairs(plan.inputs["test"][0], plan.settings.files.test, None, ids).pairs)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("train.csv", "source,target", "{},{}"),
        ("train.tsv", "Target\tSource", "{1}\t{0}"),
        ("edges.csv", "node1,node2", "{},{}"),
        ("edges.csv.gz", "v,u", "{1},{0}"),
        ("edges.csv", "protein1,protein2", "P{},P{}"),
        ("edges.csv", "user_1_id,user_2_id", "n{},n{}"),
        ("edges.csv", "cited,citing", "{1},{0}"),
        ("edges.csv", "paper,cited", "{},{}"),
        ("edges.csv", "cited,paper", "{1},{0}"),
        ("edges.csv", "followee_id,follower_id", "{1},{0}"),
        ("edges.csv", "id,from,to,weight,date", "7,{},{},1,2021-03-04"),
        ("edges.csv", ",predator,prey", "7,{2},{3}"),
        ("edges.csv", "", "{},{}"),
        ("edges.txt", "", "{2} {3}"),
        ("edges.tsv", "", "P{}\tP{}"),
        ("train.txt", "", "{} {}"),
        ("bipartite_train_ann.txt", "", "{} {}"),
        ("ca-GrQc.txt.gz", SNAP + "# FromNodeId\tToNodeId", "{}\t{}"),
        ("ca-GrQc.txt", SNAP + "# ToNodeId\tFromNodeId", "{1}\t{0}"),
        ("edges.txt", SNAP, "{}\t{}"),
        ("edges.txt", SNAP, "{2}\t{3}"),
        ("jazz.edges", "% sym unweighted\n% 120 60 60", "{} {}"),
    ],
)
def test_every_edge_is_read_in_its_direction(tmp_path, name, header, row):
    save(tmp_path, name, header, row)
    data = read_folder(tmp_path, graph="directed")
    assert numbers(data, data.links) == EDGES and len(data.paper_ids) == 60


@pytest.mark.parametrize("columns", [["node1", "node2"], ["left", "right"], ["0", "1"]])
def test_so_is_a_parquet_file(tmp_path, columns):
    pd.DataFrame(EDGES, columns=columns).to_parquet(tmp_path / "edges.parquet")
    data = read_folder(tmp_path, graph="directed")
    assert numbers(data, data.links) == EDGES


@pytest.mark.parametrize(
    ("header", "name", "test_header", "row"),
    [
        ("source,target", "test.csv", "id,target,source", "9,{3},{2}"),
        ("source,target", "test.tsv", "u\tv\tlabel", "{2}\t{3}\t1"),
        ("source,target", "test.csv", "pair,node1,node2", "x,{2},{3}"),
        ("source,target", "test.csv", "left,right", "{2},{3}"),
        ("predator,prey", "test.csv", "prey,predator", "{3},{2}"),
        ("predator,prey", "test.csv", "to,from", "{3},{2}"),
        ("cited,citing", "test.csv", "citing,cited", "{2},{3}"),
        ("", "test.txt", "", "{2} {3}"),
        ("", "test.csv", "source,target", "{2},{3}"),
    ],
)
def test_the_test_file_may_have_other_names_and_another_order(tmp_path, header, name, test_header, row):
    save(tmp_path, "edges.csv", header, "{3},{2}" if header.startswith("cited") else "{2},{3}")
    save(tmp_path, name, test_header, row, ASKED)
    assert asked_in(tmp_path) == ASKED


def test_a_row_of_text_ids_never_passes_for_a_header(tmp_path):
    save(tmp_path, "edges.csv", "source,target", "{2},{3}")
    save(tmp_path, "test.csv", "", "{2},{3}", ASKED)
    with pytest.raises(InputError, match=r"test.csv: its first line, afx box, may be a header.* files.test.header"):
        asked_in(tmp_path)
    save(tmp_path, "edges.csv", "", "{2},{3}", [(1, 2), *[(3, 4)] * 300, *EDGES])
    with pytest.raises(InputError, match=r"edges.csv: its first line, abx acx, may be a header"):
        read_folder(tmp_path, graph="directed")
    assert len(read_folder(tmp_path, graph="directed", files={"train": {"header": False}}).links) == 421


def test_a_column_of_unknown_meaning_is_refused_until_the_config_says_what_it_is(tmp_path):
    save(tmp_path, "edges.csv", "score,protein1,protein2", "2,P{},P{}")
    with pytest.raises(InputError, match=r"line 2: column 1 holds '2'.* files.train.ignore"):
        read_folder(tmp_path, graph="directed")
    for file, repeats in (({"ignore": ["score"]}, 1), ({"third": "weight"}, 2)):
        data = read_folder(tmp_path, graph="directed", files={"train": file})
        assert Counter(numbers(data, data.links)) == dict.fromkeys(EDGES, repeats)


@pytest.mark.parametrize("reversed_too", [0, 50, len(EDGES)])
@pytest.mark.parametrize(
    ("header", "cells", "repeats"), [("", "", 1), (",weight", ",3", 3), (",weight,date", ",3,2020", 3)]
)
def test_an_undirected_edge_counts_alike_however_it_is_listed(tmp_path, reversed_too, header, cells, repeats):
    listed = [*EDGES, (7, 7), *(edge[::-1] for edge in EDGES[:reversed_too])]
    save(tmp_path, "edges.csv", f"from,to{header}", "{},{}" + cells, listed)
    data = read_folder(tmp_path, graph="undirected")
    assert Counter(numbers(data, data.links)) == dict.fromkeys(
        [*EDGES, (7, 7), *(edge[::-1] for edge in EDGES)], repeats
    )
    assert len(data.link_dates) == len(data.links) * ("date" in header)


def test_an_edge_on_another_date_is_another_event():
    rows, dates = in_both_directions(np.array([[0, 1], [1, 0], [1, 0], [0, 1]]), np.array([2020, 2020, 2021, np.nan]))
    assert rows.tolist() == [[0, 1]] * 3 + [[1, 0]] * 3
    np.testing.assert_array_equal(dates, [2020, 2021, np.nan] * 2)


def test_a_directed_graph_with_every_reverse_gets_a_warning(tmp_path, caplog):
    save(tmp_path, "edges.csv", "from,to", edges=[*EDGES, *(edge[::-1] for edge in EDGES)])
    with caplog.at_level(logging.WARNING):
        read_folder(tmp_path, graph="directed")
    assert "set config key graph to undirected" in caplog.text


@pytest.mark.parametrize(
    ("header", "row", "kinds", "has_vectors"),
    [
        ("id", "n{}", {}, False),
        ("club,node_id,age", "c{1},n{0},{0}", {"club": "category", "age": "number"}, False),
        ("protein,name", "n{0},Protein {2}", {"name": "text"}, False),
        ("node,title", "n{0},On the {3} of {2} things", {"title": "text"}, True),
    ],
)
def test_nodes_csv_adds_nodes_and_describes_both_ends(tmp_path, header, row, kinds, has_vectors):
    save(tmp_path, "edges.csv", "source,target", "n{},n{}")
    save(tmp_path, "nodes.csv", header, row, [(node, node % 3) for node in range(61)])
    data, plan = read_folder(tmp_path, graph="undirected"), Plan({"data": str(tmp_path), "graph": "undirected"})
    graph = data.graph()
    assert graph.author_ids.tolist() == graph.paper_ids.tolist() == sorted(f"n{node}" for node in range(61))
    assert graph.attributes("author").attrs["kinds"] == graph.attributes("paper").attrs["kinds"] == kinds
    assert graph.has("vectors") == plan.embeds_text == has_vectors
    assert "name" not in kinds or data.labels["names"]["n27"] == "Protein bbx"


@pytest.mark.parametrize("header", ["node", "id", "node_id", "paper", ""])
def test_vectors_go_by_row_number_or_by_a_list_of_ids(tmp_path, header):
    save(tmp_path, "edges.csv", "source,target")
    np.save(tmp_path / "feature.npy", np.arange(120.0).reshape(60, 2))
    with pytest.raises(InputError, match=r"node 60 has no vector, .* nodes 0 to 59. If its rows go by other ids, list"):
        read_folder(tmp_path, graph="undirected")
    save(tmp_path, "feature_ids.txt", header, "{}", [(node, 0) for node in range(1, 61)])
    np.testing.assert_array_equal(read_folder(tmp_path, graph="undirected").vectors[:-1, 0], np.arange(0, 120, 2))
    (tmp_path / "feature_ids.txt").unlink()
    np.save(tmp_path / "feature.npy", np.arange(122.0).reshape(61, 2))
    data = read_folder(tmp_path, graph="undirected")
    assert data.vectors[data.paper_ids.tolist().index(60), 0] == 120


def test_files_of_the_other_shape_are_named_as_unread(tmp_path):
    save(tmp_path, "edges.csv", "source,target")
    save(tmp_path, "users.csv", "user,age")
    (line,) = Plan({"data": str(tmp_path), "graph": "undirected"}).unread()
    assert line.startswith("not read: users.csv") and "has nodes.csv instead" in line
    with pytest.raises(InputError, match=r"not read: edges.csv. With config key graph set to undirected"):
        read_folder(tmp_path)


@pytest.mark.parametrize(
    "header", ["source,target", "node1,node2", "u,v", "cited,citing", "paper,cited", "FromNodeId,ToNodeId"]
)
def test_such_a_header_needs_the_key_graph_which_may_be_set_anywhere(tmp_path, header):
    (data := tmp_path / "data").mkdir()
    save(data, "train.csv", header)
    with pytest.raises(InputError, match="Set config key graph to undirected or directed"):
        read_folder(data)
    (tmp_path / "mine.yaml").write_text("extends: fast\ngraph: undirected")
    assert read_folder(data, preset=str(tmp_path / "mine.yaml")).kind == "undirected"
    (data / "linkstack.yaml").write_text("graph: directed")
    assert read_folder(data).kind == "directed" and read_folder(data, graph="bipartite").kind == "bipartite"
    assert Plan({"data": str(data)}).settings.terms.author == "node"
