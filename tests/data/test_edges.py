"""What a table of edges holds beside its two ends, and what one file shows to be wrong with another."""

import numpy as np
import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.data.demo import write_world
from linkstack.data.files import Files, LinkFile
from linkstack.data.links import read_links
from linkstack.data.listed_pairs import read_test_pairs
from linkstack.workflow.plan import Plan

TRAIN = Files().train.name


def links_in(folder, text, **settings):
    (folder / TRAIN).write_text(text)
    file = LinkFile(name=TRAIN, columns=["author", "paper"], **settings)
    return read_links(folder / TRAIN, file, True).iloc[:, :2].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("author,paper,Weight\n1,5,2\n2,6,0\n3,7,1\n", {}, [[1, 5], [1, 5], [3, 7]]),
        ("author,paper,Notes\n1,5,read it\n3,7,\n", {}, [[1, 5], [3, 7]]),
        ("user,item,rating\n1,5,2\n3,7,1\n", {"third": "weight"}, [[1, 5], [1, 5], [3, 7]]),
        ("1 5 0.4\n2 6 0.2\n3 7 0.001\n", {"third": "weight"}, [[1, 5], [1, 5], [2, 6], [3, 7]]),
        ("label,author,paper\n1,1,5\n0,2,6\nTrue,3,7\n", {}, [[1, 5], [3, 7]]),
        ("author,paper,note,year,n\n1,5,x,2001,2\n", {"third": "weight", "ignore": ["note"]}, [[1, 5], [1, 5]]),
        ("1 5 1\n2 6 0\n", {"third": "label"}, [[1, 5]]),
        ("author,paper,label\n1,5,0\n", {"ignore": ["label"]}, [[1, 5]]),
    ],
)
def test_a_weight_repeats_its_row_and_a_zero_is_no_link(tmp_path, text, settings, expected):
    assert links_in(tmp_path, text, **settings) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("author,paper,label\n1,5,1\n2,6,2\n", "line 3: label must be 0 or 1"),
        ("author,paper,weight\n1,5,-1\n", "line 2: the weight must be"),
        ("author,paper,weight\n1,5,\n", "line 2: the weight must be"),
        ("author,paper,stars\n1,5,4\n", r"line 2: column 3 .* files\.train\.third"),
    ],
)
def test_a_third_column_in_doubt_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        links_in(tmp_path, text)


@pytest.mark.parametrize(("header", "files"), [(False, {"train": {"third": "date"}}), (["u", "i", "timestamp"], {})])
def test_a_third_column_dates_the_links_for_the_plan_and_the_reader_alike(world, tmp_path, header, files):
    years = 2000 + np.arange(len(world.train)) % 9
    pd.DataFrame(world.train).assign(year=years).to_csv(tmp_path / TRAIN, index=False, header=header)
    assert Plan({"data": str(tmp_path), "files": files}).learns_in_time
    np.testing.assert_array_equal(read_folder(tmp_path, files=files).link_dates // 1, years)


def test_weighted_links_keep_their_own_dates(world, tmp_path):
    table = pd.DataFrame(world.train, columns=["author", "paper"]).assign(count=lambda rows: rows.index % 3)
    table.assign(year=2000 + table.index % 7).to_csv(tmp_path / TRAIN, index=False)
    np.testing.assert_array_equal(
        read_folder(tmp_path).link_dates // 1, np.repeat(2000 + table.index % 7, table["count"])
    )


def test_a_test_files_labels_change_nothing(tmp_path):
    (tmp_path / "test.csv").write_text("author,paper,label\n1,5,0\n2,6,1\n")
    pairs = read_test_pairs(tmp_path / "test.csv", Files().test, True, (np.arange(3), np.arange(9))).pairs
    assert pairs.tolist() == [[1, 5], [2, 6]]


def test_one_paper_in_two_spellings_is_one_node_with_its_title(world, tmp_path):
    links = pd.DataFrame({"author": world.train[:, 0], "paper": [f"10.5555/p{paper}" for paper in world.train[:, 1]]})
    links.to_csv(tmp_path / TRAIN, index=False)
    first = links["paper"][0]
    (tmp_path / "papers.csv").write_text(f"doi,title\nhttps://doi.org/{first.upper()},Ice\n")
    (tmp_path / "author_file_ann.txt").write_text("author,coauthor\n1.0,2.0\n")
    data = read_folder(tmp_path, ids="text")
    assert set(data.paper_ids) == set(links["paper"]) and data.labels["titles"][data.links[0, 1]] == "Ice"
    assert data.author_ids[data.coauthors].tolist() == [["1", "2"]]


def test_swapped_links_are_caught_by_the_vectors_alone(tmp_path):
    links = np.random.default_rng(0).integers([300, 1000], size=(800, 2))
    np.save(tmp_path / "feature.npy", np.ones((1000, 3)))
    np.savetxt(tmp_path / TRAIN, links, "%d")
    assert len(read_folder(tmp_path).links) == 800
    np.savetxt(tmp_path / TRAIN, np.fliplr(links), "%d")
    with pytest.raises(InputError, match="swapped"):
        read_folder(tmp_path)


def test_swapped_authorships_and_test_pairs_are_caught_where_the_sides_are_nearly_as_large(world, tmp_path):
    write_world(world, tmp_path)
    np.savetxt(tmp_path / "wrote.csv", np.fliplr(world.train[:200]), "%d")
    with pytest.raises(InputError, match=r"wrote\.csv.*swapped"):
        read_folder(tmp_path)
    np.savetxt(tmp_path / "test.txt", np.random.default_rng(0).integers([1000, 900], size=(500, 2)), "%d")
    with pytest.raises(InputError, match=r"test\.txt.*swapped"):
        read_test_pairs(tmp_path / "test.txt", Files().test, True, (np.arange(900), np.arange(1000)))


@pytest.mark.parametrize("dim", [16, 1024])
@pytest.mark.parametrize("listed", [False, True])
def test_transposed_vectors_are_named(world, tmp_path, dim, listed):
    write_world(world._replace(vectors=np.ones((dim, 900), np.float32)), tmp_path)
    if listed:
        np.savetxt(tmp_path / "feature_ids.txt", np.arange(900), "%d")
    with pytest.raises(InputError, match=f"{dim} rows and 900 columns.*Transpose"):
        read_folder(tmp_path)
