import numpy as np
import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.data.demo import write_world
from linkstack.data.files import Files
from linkstack.data.listed_pairs import read_test_pairs


def test_the_competitions_files_come_back_as_written(world, tmp_path):
    write_world(world, tmp_path)
    data = read_folder(tmp_path)
    for part, expected in (("links", world.train), ("coauthors", world.coauthors), ("citations", world.citations)):
        np.testing.assert_array_equal(getattr(data, part), expected)
    np.testing.assert_array_equal(data.vectors[:-1], world.vectors)


def test_text_ids_find_their_vectors_by_name(world, tmp_path):
    links = pd.DataFrame(
        {"doi": [f"10.1/{p}" for p in world.train[:, 1]], "who": [f"作者 {a}" for a in world.train[:, 0]]}
    )
    links.to_csv(tmp_path / "library.csv", index=False)
    np.save(tmp_path / "feature.npy", world.vectors[::-1])
    (tmp_path / "feature_ids.txt").write_text("paper\n" + "".join(f"10.1/{p}\n" for p in reversed(range(900))))
    data = read_folder(tmp_path, ids="text", files={"train": {"name": "library.csv", "columns": ["who", "doi"]}})
    assert data.author_ids[data.links[:, 0]].tolist() == links["who"].tolist()
    assert data.paper_ids[data.links[:, 1]].tolist() == links["doi"].tolist()
    np.testing.assert_array_equal(data.vectors[data.links[:, 1]], world.vectors[world.train[:, 1]])


def test_integer_ids_follow_a_list_of_the_vectors_papers(world, tmp_path):
    write_world(world._replace(vectors=world.vectors[::-1]), tmp_path)
    np.savetxt(tmp_path / "feature_ids.txt", np.arange(900)[::-1], "%d")
    np.testing.assert_array_equal(read_folder(tmp_path).vectors[:-1], world.vectors)
    with pytest.raises(InputError, match=r"order\.txt is missing"):
        read_folder(tmp_path, files={"vectors": {"ids": "order.txt"}})


def test_a_gzipped_file_is_found_under_its_usual_name_and_a_folder_is_refused(world, tmp_path):
    np.savetxt(tmp_path / "bipartite_train_ann.txt.gz", world.train, "%d")
    data = read_folder(tmp_path)
    np.testing.assert_array_equal(data.paper_ids[data.links[:, 1]], world.train[:, 1])
    (tmp_path / "parts.parquet").mkdir()
    with pytest.raises(InputError, match=r"parts\.parquet must be one file"):
        read_folder(tmp_path, files={"citations": {"name": "parts.parquet"}})


def test_a_stray_id_adds_one_node(world, tmp_path):
    write_world(world._replace(train=np.vstack([world.train, [10**12, 0]])), tmp_path)
    assert len(read_folder(tmp_path).author_ids) == 121


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda w: w._replace(train=np.vstack([w.train, [0, 900]])),
            "train_ann.txt, line 5001: paper 900 has no vector",
        ),
        (lambda w: w._replace(citations=np.array([[1, 2], [901, 3]])), "paper_file_ann.txt, line 2: paper 901"),
        (lambda w: w._replace(train=w.train[:5]), "5 distinct links"),
        (lambda w: w._replace(train=w.train[:, ::-1]), "train_ann.txt, line 1: .* the columns are swapped"),
    ],
)
def test_files_that_do_not_fit_are_refused(world, tmp_path, change, message):
    write_world(change(world), tmp_path)
    with pytest.raises(InputError, match=message):
        read_folder(tmp_path)


def test_swapped_test_columns_are_refused_unless_a_header_names_them(world, tmp_path):
    path, arguments = tmp_path / "test.txt", (Files().test, True, (np.arange(120), np.arange(900)))
    np.savetxt(path, world.test[:, ::-1], "%d")
    with pytest.raises(InputError, match="the columns are swapped"):
        read_test_pairs(path, *arguments)
    np.savetxt(path, world.test[:, ::-1], "%d", header="paper author")
    np.testing.assert_array_equal(read_test_pairs(path, *arguments).pairs, world.test)


def test_integer_ids_with_gaps_find_their_titles_and_texts(world, tmp_path):
    pd.DataFrame(world.train * 1000 + 7).to_csv(tmp_path / "bipartite_train_ann.txt", header=False, index=False)
    (tmp_path / "papers.csv").write_text("paper,title\n5,Sea ice\n3,\n2,Hot rock\n1,Old sea ice\n0,Hot dry rock\n")
    data = read_folder(tmp_path)
    np.testing.assert_array_equal(data.paper_ids[data.links[:, 1]], world.train[:, 1] * 1000 + 7)
    assert data.labels["titles"][:6] == ["Hot dry rock", "Old sea ice", "Hot rock", "", "Sea ice", ""]
    np.testing.assert_allclose((data.vectors[:5] @ data.vectors[1]), [0, 1, 0, 0, 1], atol=1e-5)
