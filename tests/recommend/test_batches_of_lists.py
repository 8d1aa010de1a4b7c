"""Candidates and new authors, without a trained model."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from helpers import make_graph
from linkstack.common.errors import InputError
from linkstack.data.attributes import read_attributes, typed_columns
from linkstack.data.files import AttributeFile
from linkstack.evaluation.given_links import score_lists
from linkstack.graph.queries import Queries
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.filters import filtered
from linkstack.recommend.newcomers import with_described_authors, with_reader
from linkstack.recommend.retrieve.candidates import Retriever, retrieve
from linkstack.recommend.retrieve.undated import Popular
from linkstack.recommend.settings import FiltersWithCandidates
from networks import network_of

LINKS = [(author, paper) for paper in range(5) for author in range(5 - paper)]  # papers 5 to 9 have none
USERS = "user,age,joined,town,likes\n0,20,2020-03,Ayr,a|b\n1,35.5,2021,7,b\n2,,2019-01-02,Ayr,\n3,41,,7,c|a\n"


def listed(among, authors=(4, 3), count=10):
    graph = make_graph(5, 10, LINKS)
    owners, wanted = pd.Series(authors, name="author"), FiltersWithCandidates(among=among)
    queries, _ = filtered(Corpus(graph, []), Queries.of_authors(graph, np.array(authors)), owners, wanted)
    pairs = retrieve(graph, [Popular()], queries, count).pairs
    return [pairs[pairs[:, 0] == row, 1].tolist() for row in range(len(authors))]


def test_a_paper_gets_one_vote_from_a_retriever_that_repeats_it_and_no_retriever_gives_no_candidates():
    class Repeating(Retriever):
        name = "repeating"

        def scores(self, graph, authors, count):
            return sp.csr_array(([1.0, 1.0, 3.0], [3, 3, 4], [0, 3]), shape=(1, graph.n_papers))

    queries = Queries.of_authors(graph := make_graph(5, 10, LINKS), np.array([4]))
    assert retrieve(graph, [Repeating()], queries, 5).pairs[:, 1].tolist() == [4, 3]
    assert not len(retrieve(graph, [], queries, 5).pairs)


def test_every_candidate_is_listed_after_those_that_a_retriever_finds_unless_it_is_a_link():
    assert listed(None) == [[1, 2, 3, 4], [2, 3, 4]]
    assert listed([9, 1, 4, 7]) == [[1, 4, 7, 9], [4, 7, 9]] and listed([9, 1, 4, 7], count=1) == [[1], [4]]
    assert listed([]) == [[], []]


def test_each_author_has_their_own_candidates_and_those_that_name_nobody(tmp_path):
    assert listed({4: [8, 4], 3: [2, 3]}, count=1) == [[4], [2]] and listed({4: [8, 4]}) == [[4, 8], []]
    (table := tmp_path / "among.csv").write_text("user,item\n4,8\n,3\n3,2\n0,6\n")
    assert listed(str(table)) == [[3, 8], [2, 3]] and listed(str(table), authors=[2]) == [[3]]
    with pytest.warns(match="`among`: there is no author '44'"):
        assert listed({44: [8]}) == [[], []]
    with pytest.warns(match="1 of the 2 papers in `among` are not in the data"):
        assert listed([8, 80]) == [[8], [8]]


def test_an_undirected_test_link_counts_in_both_lists_whichever_way_it_is_written(tmp_path):
    (lists := tmp_path / "lists.csv").write_text("author,paper\na,b\nb,c\nb,a\n")
    for link in ("ab", "ba"):
        found = score_lists(lists, pd.DataFrame([list(link)]), lists, 2, is_undirected=True)
        assert (found["authors"], found["recall"], found["mrr"]) == (2, 1, 0.75)


def graph_of(tmp_path, users, count):
    (path := tmp_path / "users.csv").write_text(users)
    table = read_attributes(path, AttributeFile(name="users.csv"), ["author"], True)
    columns = typed_columns(path, table, np.arange(count), count)
    return make_graph(count, 3, [(0, 0)]).changed(load_attributes=lambda side: columns if side == "author" else {})


def test_new_authors_get_the_values_that_their_rows_in_the_file_would(tmp_path):
    given = {"age": [28, None], "joined": [pd.Timestamp("2020-05-04"), "2018"], "town": [7, None]}
    table = pd.DataFrame({"user_id": ["x", "y"], **given, "likes": [["a", "c"], "b|a"]})
    grown, owners = with_described_authors(graph_of(tmp_path, USERS, 4), table)
    from_file = graph_of(tmp_path, USERS + "4,28,2020-05-04,7,a|c\n5,NA,2018,,b|a\n", 6)
    assert grown.load_attributes("author") == from_file.load_attributes("author")
    assert owners.tolist() == ["x", "y"] and grown.n_authors == from_file.n_authors


def test_attributes_that_the_data_cannot_use_are_named(tmp_path):
    graph = graph_of(tmp_path, USERS, 4)
    for given, complaint in (
        ({"age": "old"}, "row 0: age must be a number"),
        ({"joined": "soon"}, "row 0: joined must be a date"),
        ({"Age": 3}, "has none of the data's attributes, which are age, joined, town, likes"),
        (pd.DataFrame({"id": [1, 1], "age": [3, 4]}), "row 1: each row needs an id of its own"),
        ([3], "a dict or a DataFrame"),
    ):
        with pytest.raises(InputError, match=complaint):
            with_described_authors(graph, given)
    with pytest.warns(match="no attribute twon"):
        with_described_authors(graph, {"age": 3, "twon": "Ayr"})
    with pytest.warns(match="nobody in the data has the town 'Oban'"):
        with_described_authors(graph, {"town": "Oban", "likes": "A"})


@pytest.mark.parametrize(("kind", "sources"), [("undirected", [1, 2]), ("directed", [])])
def test_a_new_nodes_links_go_both_ways_only_in_an_undirected_graph(kind, sources):
    graph = with_reader(network_of(3, [(0, 1)], kind), np.array([1, 2]))
    assert graph.history[[3]].indices.tolist() == [1, 2] and graph.readers[[3]].indices.tolist() == sources
