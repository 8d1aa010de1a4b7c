"""An update keeps an edit to the tables, or stops before it writes."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from collection_files import RECORDS, table, write_project, write_records
from linkstack.cli.importing import import_works
from linkstack.cli.updating import update
from linkstack.common.errors import InputError
from linkstack.library.tables import TABLES

EARTH = Path("earth")
WORDING = "Berg L., The sea floor of the northern fjords, Seas, 3, pp. 4-9, (1999)"


@pytest.fixture(autouse=True, params=["today's", "format 2"])
def _imported(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_project(tmp_path)
    write_records(Path("odd.jsonl"), [{"paper": "=x", "title": "-1", "authors": ["Lee, A."], "references": [WORDING]}])
    import_works([Path("base.jsonl"), Path("odd.jsonl")], EARTH)
    if request.param == "format 2":  # which had the same tables, and nothing else
        shutil.rmtree(EARTH / ".linkstack", ignore_errors=True)


def papers():
    return table(EARTH / "papers.csv").set_index("paper")


def add(*names):
    for name in names:
        update(EARTH, [Path(f"{name}.jsonl")])


def contents():
    return {name: (EARTH / name).read_bytes() for name in TABLES}


@pytest.mark.parametrize("saved_as", [{}, {"sep": ";", "encoding": "utf-8-sig"}])
def test_cells_columns_and_rows_outlast_two_updates(saved_as):
    edited = papers().assign(**{"My Notes": ""})
    edited.loc["w1", ["retracted", "My Notes"]] = "no", 'read; "twice"'
    edited.loc["w2", "date"], edited.loc["w3", "retracted"] = "14 Mar 2016", "yes"
    edited.loc["mine"] = pd.Series({"title": "My thesis", "date": "2019"}).reindex(edited.columns, fill_value="")
    edited.drop("w4").to_csv(EARTH / "papers.csv", **saved_as)
    add(0, 1)
    pd.testing.assert_frame_equal(papers().loc[edited.index.drop("w4")], edited.drop("w4"))
    assert set(papers().index) == {*edited.index, *(record["paper"] for record in RECORDS[200:220])} - {"w4"}


@pytest.mark.parametrize("name", ["bipartite_train_ann.txt", "author_file_ann.txt", "paper_file_ann.txt", "wrote.csv"])
def test_an_edge_that_was_added_stays_and_one_that_was_deleted_stays_away(name):
    rows = table(EARTH / name)
    gone = tuple(rows.drop_duplicates(keep=False).iloc[0])
    added = rows.iloc[0, 0], rows.iloc[-2, 1]
    assert added not in set(rows.itertuples(index=False))
    kept = [row for row in rows.itertuples(index=False) if row != gone]
    pd.DataFrame([*kept, added], columns=rows.columns).to_csv(EARTH / name, index=False)
    add(0, 1)
    after = list(table(EARTH / name).itertuples(index=False))
    assert after.count(added) == 1 and gone not in after and len(after) > len(rows)


def test_an_edit_follows_a_reference_that_becomes_a_work_and_a_name_that_grows():
    edited = papers().assign(shelf="")
    edited.loc[edited["cited_as"] != "", "shelf"] = "B2"
    edited.to_csv(EARTH / "papers.csv")
    table(EARTH / "authors.csv").assign(met="yes").to_csv(EARTH / "authors.csv", index=False)
    work = {
        "title": "The sea floor of the northern fjords",
        "year": 1999,
        "doi": "10.1000/sea",
        "authors": ["Berg, L."],
    }
    write_records(Path("sea.jsonl"), [work, {"paper": "y", "title": "Moss", "authors": ["Lee, Ann"]}])
    add("sea")
    assert papers().query("shelf == 'B2'").index.tolist() == ["10.1000/sea"]
    authors = table(EARTH / "authors.csv").set_index("author")["met"]
    assert authors["Lee, Ann"] == "yes" and "Lee, A." not in authors


def test_a_retraction_that_meets_an_edit_is_named(capsys):
    papers().assign(retracted="no").to_csv(EARTH / "papers.csv")
    write_records(Path("news.jsonl"), [{"paper": "w5", "retracted": True}])
    add("news")
    assert "Line 7 keeps your retracted 'no', though it would now be 'yes'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("bipartite_train_ann.txt", lambda rows: rows.assign(weight=2), "line 1: the column `weight` was added"),
        ("papers.csv", lambda rows: rows.drop(columns="venue"), "line 1: the column `venue` is gone"),
        ("papers.csv", lambda rows: pd.concat([rows[:2], rows[1:]]), "line 4: the paper 'w1' is on line 3 too"),
    ],
)
def test_an_edit_that_cannot_be_kept_is_named_and_nothing_is_written(name, edit, message):
    edit(table(EARTH / name)).to_csv(EARTH / name, index=False)
    before = contents()
    with pytest.raises(InputError, match=f"{name}, {message}"):
        add(0)
    assert contents() == before


def test_repeated_updates_give_what_one_import_gives():
    write_records(Path("vague.jsonl"), [{"title": "Editorial"}])
    add(0, "vague", 0, "vague", 1, 0)
    import_works([Path(f"{name}.jsonl") for name in ("base", "odd", 0, "vague", 1)], Path("clean"))
    assert contents() == {name: Path("clean", name).read_bytes() for name in TABLES}
