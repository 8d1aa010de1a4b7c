"""train.csv and the files that go with it, with no config."""

import logging

import numpy as np
import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.data.files import Files
from linkstack.data.listed_pairs import read_test_pairs
from linkstack.data.sample import read_own_cells, read_sample
from linkstack.scoring.tables import write_like_sample, write_scores
from linkstack.workflow.plan import Plan

LINKS = [(user, 100 + (user * 7 + step) % 40) for user in range(20) for step in range(6)]
IDS = np.arange(5), np.arange(100, 105)


def save_train(folder, header="user,item", row="{},{}", name="train.csv"):
    (folder / name).write_text("\n".join([header, *(row.format(*link) for link in LINKS)]))


def links_of(data):
    return list(zip(data.author_ids[data.links[:, 0]].tolist(), data.paper_ids[data.links[:, 1]].tolist(), strict=True))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("user,item", "{},{}"),
        ("item_id;User ID", "{1};{0}"),
        ("userId,movieId", "{},{}"),
        ("movieId,userId", "{1},{0}"),
        ("product,customer", "{1},{0}"),
        ("id,drug,disease", "7,{},{}"),
        (",student,course,timestamp", "0,{},{},1600000000"),
        ("", "{} {}"),
    ],
)
def test_the_two_ends_are_found_under_any_header(tmp_path, header, row):
    save_train(tmp_path, header, row)
    assert links_of(read_folder(tmp_path)) == LINKS


@pytest.mark.parametrize("row", ["u{},i{}", "{},0{}", "-{},{}", "{},{}12345678901234567", "{}.5,{}"])
def test_ids_that_are_no_plain_numbers_are_kept_as_they_are_written(tmp_path, row):
    save_train(tmp_path, row=row)
    assert links_of(read_folder(tmp_path)) == [tuple(row.format(*link).split(",")) for link in LINKS]


@pytest.mark.parametrize("cell", ["NA", "1.23457E+11", "#N/A"])
def test_a_damaged_number_does_not_turn_all_ids_into_text(tmp_path, cell):
    save_train(tmp_path, f"user,item\n3,{cell}")
    with pytest.raises(InputError, match=r"train\.csv, line 2: the item must be a whole number"):
        read_folder(tmp_path)


def test_the_released_files_stand_beside_users_who_have_names_for_ids(tmp_path):
    save_train(tmp_path, row="u{},{}")
    np.save(tmp_path / "feature.npy", vectors := np.random.default_rng(0).random((141, 3), np.float32))
    (tmp_path / "paper_file_ann.txt").write_text("101 140\n")
    data = read_folder(tmp_path)
    assert data.paper_ids[data.citations].tolist() == [["101", "140"]]
    np.testing.assert_array_equal(data.vectors[:-1], vectors[data.paper_ids.astype(int)])
    save_train(tmp_path, row="{},i{}")
    with pytest.raises(InputError, match=r"feature_ids\.txt is missing"):
        read_folder(tmp_path)


def test_source_and_target_need_the_key_graph(tmp_path):
    save_train(tmp_path, "source,target")
    with pytest.raises(InputError, match="config key graph"):
        read_folder(tmp_path)
    assert links_of(read_folder(tmp_path, graph="bipartite")) == LINKS
    assert links_of(read_folder(tmp_path, files={"train": {"name": "train.csv"}})) == LINKS


def test_the_table_of_the_target_online_is_not_taken_for_links(tmp_path):
    (tmp_path / "train.csv").write_text("size,zip,paid,hour,label\n1,2,3,4,0\n")
    assert not any(Plan({"data": str(tmp_path)}, survey=lambda: None).inputs.values())


def attributes_from(folder, text, name="items.csv"):
    save_train(folder)
    (folder / name).write_text(text)
    data = read_folder(folder)
    side = "paper" if name == "items.csv" else "author"
    return data.graph().attributes(side).iloc[:-1].set_axis(getattr(data, f"{side}_ids")), data


def test_each_kind_of_attribute_is_told_from_its_cells(tmp_path, caplog):
    rows = [
        f'{100 + n},"Film, The {n}",{"V" if n == 2 else 1990 + n},{"Drama|Comedy" if n % 2 else "Drama"},0{n % 3}139,'
        f"{n + 1} Mar 2021,${n}.50,\"['a', 'b{n % 2}']\",\"red, green\",a long plot part {n},{'NA' if n else 'kept'},"
        for n in range(10)
    ]
    header = "item,title,year,genres,zip,released,price,tags,colours,plot,remark,nothing"
    with caplog.at_level(logging.WARNING):
        table, data = attributes_from(tmp_path, "\n".join([header, *rows]))
    kinds = "text", "number", "list", "category", "date", "number", "list", "list", "text", "category"
    assert table.attrs["kinds"] == dict(zip(header.split(",")[1:], kinds, strict=False))
    assert table.loc[101].tolist() == [
        *("Film, The 1", 1991, ["Drama", "Comedy"], "01139", pytest.approx(2021 + (2 + 1 / 31) / 12), 1.5),
        *(["a", "b1"], ["red", "green"], "a long plot part 1", ""),
    ]
    assert np.isnan(table["year"][102]) and "items.csv, line 4: 'V' in year is no number" in caplog.text
    assert table.loc[139, ["title", "genres"]].tolist() == ["", []]
    assert data.labels["titles"][list(data.paper_ids).index(103)] == "Film, The 3"


def test_a_user_whom_only_the_attributes_name_is_a_node_with_a_name(tmp_path):
    table, data = attributes_from(
        tmp_path, "age;login id;name\n30;3;Ada\n41;new;Bo\n".replace("login id", "user_id"), "users.csv"
    )
    assert table["age"][["3", "new"]].tolist() == [30, 41] and data.labels["names"] == {"3": "Ada", "new": "Bo"}
    assert "new" in data.author_ids[data.graph().named_authors]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,year\n101,1\n101,1\n101,2\n", "line 4: item 101 is listed twice"),
        ("item,year,year\n101,1,2\n", "line 1: two columns are called year"),
        ("item,title\n101,Dust, and Ice\n", "line 2: more cells than the header has"),
        ("item,year\n,1\n", "line 2: the item is missing"),
        ('item,price\n101,"1,200"\n102,950\n', "line 2: price must be a number.*list it under `ignore`"),
        ("title,year\nDust,1\n", "line 2: no id in the column title has a link"),
    ],
)
def test_a_fault_in_the_attributes_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        attributes_from(tmp_path, text)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [("1,0,yes", [1, 0, 1]), ("1,,0", [1, -1, 0]), (",,", [-1] * 3), ("0,0,0", [-1] * 3), ("1,0,4", [-1] * 3)],
)
def test_a_test_files_labels_are_read_unless_they_only_hold_a_place(tmp_path, cells, labels):
    rows = [f"t{n},{n},10{n},{cell},x" for n, cell in enumerate(cells.split(","))]
    (tmp_path / "test.csv").write_text("\n".join(["key,user,item,label,shelf", *rows]))
    found = read_test_pairs(tmp_path / "test.csv", Files().test, None, IDS)
    assert found.pairs.tolist() == [[0, 0], [1, 1], [2, 2]] and found.labels.tolist() == labels


@pytest.mark.parametrize("text", ["user,item\n1,101\n", "user,item,label\n1,101,1\n2,102,1\n"])
def test_validation_pairs_need_both_labels(tmp_path, text):
    (tmp_path / "validation.csv").write_text(text)
    with pytest.raises(InputError, match="needs a column `label`, with 1 for some rows and 0 for others"):
        read_test_pairs(tmp_path / "validation.csv", Files().validation, None, IDS, "validation")


def answered(folder, sample, test="ID,User,item\na,1,101\nb,2,102\nc,3,103\n"):
    """The file in the sample's shape, where the test rows get 0.1, 0.2 and 0.9, or the last alone is labelled 1."""
    (folder / "test.csv").write_text(test)
    (folder / "sample.csv").write_text(sample.replace(" ", "\n"))
    found = read_sample(folder / "sample.csv", read_own_cells(folder / "test.csv", Files().test), folder / "test.csv")
    scores = np.array([0.1, 0.2, 0.9])
    write_like_sample(folder / "out.csv", found, scores if found.seems_to_want_probabilities else scores > 0.5)
    return " ".join((folder / "out.csv").read_text().split())


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("id,bought c,0.5 a,0.5 b,0.5", "id,bought c,0.9 a,0.1 b,0.2"),
        ("ID,bought c,0 a,0", "ID,bought c,1 a,0"),
        ("ID,probability c,0 a,0", "ID,probability c,0.9 a,0.1"),
        ("ID,bought c,False b,False", "ID,bought c,True b,False"),
        ("item,user,y 103,3,0 101,1,1", "item,user,y 103,3,1 101,1,0"),
        ("user_id,item_id,y 3,103,0 1,101,1", "user_id,item_id,y 3,103,1 1,101,0"),
        ("pair,y 3_103,0 1_101,0", "pair,y 3_103,1 1_101,0"),
        ("Index,Predicted 0,0 1,0 2,0", "Index,Predicted 0,0 1,0 2,1"),
        ("row,y 3,0 1,0 2,0", "row,y 3,1 1,0 2,0"),
        (",y 0,0 1,0 2,0", ",y 0,0 1,0 2,1"),
        ("y 0 0 0", "y 0 0 1"),
        ("id,label,Usage c,0,Public a,0,Private", "id,label,Usage c,1,Public a,0,Private"),
        ("label,user,item 0,3,103 0,1,101", "label,user,item 1,3,103 0,1,101"),
        ("key,y c,-1 a,1", "key,y c,1 a,-1"),
    ],
)
def test_a_submission_has_the_samples_header_ids_order_and_kind_of_answer(tmp_path, sample, expected):
    assert answered(tmp_path, sample) == expected


def test_a_sample_that_does_not_fit_the_test_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"sample\.csv, line 3: id must be that of a row of .*test\.csv, not 'z'"):
        answered(tmp_path, "id,y a,0 z,0")
    for sample, found in (("user,item 1,101", "none does"), ("id,p0,p1 a,0.5,0.5", "p0 and p1 all do")):
        with pytest.raises(InputError, match=f"one column must hold a label or a probability .* {found}"):
            answered(tmp_path, sample)
    with pytest.raises(InputError, match="cannot be matched to the 3 of"):
        answered(tmp_path, "key,y p,0 q,0 r,0")
    with pytest.raises(InputError, match=r"test\.csv, line 4: id a is also that of another pair"):
        answered(tmp_path, "id,y a,0", "id,user,item\na,1,101\nb,2,102\na,3,103\n")


def test_the_test_files_columns_are_carried_as_text_under_their_own_names(tmp_path):
    (tmp_path / "test.csv").write_text("User ID;item;score;note\n007;101;-2;=1+1\n8;102;;a, b\n")
    write_scores(
        tmp_path / "out.csv", read_own_cells(tmp_path / "test.csv", Files().test), np.array([0.25, 1]), np.array([0, 1])
    )
    assert pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False).to_dict("list") == {
        **{"User ID": ["007", "8"], "item": ["101", "102"], "given_score": ["-2", ""], "note": ["'=1+1", "a, b"]},
        **{"score": ["0.25", "1.0"], "predicted": ["0", "1"]},
    }


def test_the_ids_are_in_the_column_id_rather_than_in_one_of_dois(tmp_path):
    table, _ = attributes_from(tmp_path, "doi,id,pages\n10.5555/a,101,7\n10.5555/b,102,1e999\n")
    assert table.loc[101].tolist() == ["10.5555/a", "7"]


@pytest.mark.parametrize(("row", "message"), [("10{0},{0}", "swapped"), ("u{0},i{0}", "spell their ids alike")])
def test_a_test_file_whose_ids_are_all_unknown_is_refused(tmp_path, row, message):
    (tmp_path / "test.csv").write_text("\n".join(["user,item", *(row.format(n % 5) for n in range(20))]))
    with pytest.raises(InputError, match=message):
        read_test_pairs(tmp_path / "test.csv", Files().test, None, IDS)
