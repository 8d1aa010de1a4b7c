"""sources.csv and the import's message account for every record."""

import gzip
import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from linkstack.library.collection.opening import database
from linkstack.library.collection.records import add_records
from linkstack.library.collection.sources import sources_of
from linkstack.library.works import Work

PEAT, MOSS, FENS = "10.5555/peat,Peat bogs,2001", "10.5555/moss,Moss on roofs,2002", "10.5555/fens,=Fens,2003"


def export(name, *rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(["doi,title,year", *rows]))
    return Path(name).resolve()


def listed(*columns):
    return pd.read_csv("data/sources.csv", keep_default_na=False)[list(columns)].to_numpy().tolist()


def test_each_record_has_a_row_and_the_message_counts_those(run):
    said = run("import", export("a.csv", PEAT, ",,1999", PEAT), export("b.csv", MOSS, PEAT, "10.5555/moss,,"), "data")
    assert listed("file", "record", "paper", "outcome") == [
        ["a.csv", 1, "10.5555/peat", "first"],
        ["a.csv", 2, "", "skipped"],
        ["a.csv", 3, "10.5555/peat", "merged"],
        ["b.csv", 1, "10.5555/moss", "first"],
        ["b.csv", 2, "10.5555/peat", "merged"],
        ["b.csv", 3, "10.5555/moss", "merged"],
    ]
    assert [bool(rule) for (rule,) in listed("rule")] == [False, True, True, False, True, True]
    assert re.findall(r"(?m)^(?:Read|Merged|Skipped|Wrote data:) (\d+)", said) == ["3", "3", "3", "1", "2"]
    assert {day for (day,) in listed("date")} == {str(date.today())}


def test_a_file_counts_once_and_a_name_stands_for_one_file(run):
    run("import", export("week/saved.csv", PEAT), "data")
    said = run("update", "data", export("copy.csv", PEAT), export("week/saved.csv", PEAT, FENS))
    assert "not counted again" in said and "as “saved.csv (2)”" in said
    assert "Merged 1 duplicate" in said and "New works: 1." in said
    assert listed("file", "title") == [
        ["saved.csv", "Peat bogs"],
        ["saved.csv (2)", "Peat bogs"],
        ["saved.csv (2)", "'=Fens"],
    ]
    assert str(Path.cwd()).encode() not in Path("data/.linkstack/collection.sqlite").read_bytes()


COPIES = {
    "crlf.csv": lambda text: text.replace("\n", "\r\n").encode(),
    "bom.csv": lambda text: text.encode("utf-8-sig"),
    "quoted.csv": lambda text: text.replace("Peat bogs", '"Peat bogs"').encode(),
    "packed.csv.gz": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_that_was_saved_another_way_counts_once(run, name):
    Path(name).write_bytes(COPIES[name](export("a.csv", PEAT, ",,1999", MOSS).read_text()))
    for command in [("import", "a.csv", name, "data"), ("update", "data", name)]:
        assert f"not counted again: {name}" in run(*command)
        assert listed("file") == [["a.csv"]] * 3


def test_two_databases_that_found_the_same_records_both_count(run):
    for name in "Embase", "Scopus":
        Path(f"{name}.ris").write_text(f"TY  - JOUR\nTI  - Peat bogs\nDO  - 10.5555/peat\nDB  - {name}\nER  - \n")
    run("import", "Embase.ris", "Scopus.ris", "data")
    assert listed("database", "outcome") == [["Embase", "first"], ["Scopus", "merged"]]


def test_a_skipped_record_keeps_its_row_through_an_update_but_not_a_screeners_note(run):
    Path("a.csv").write_text(f"doi,title,year,decision,note\n{PEAT},yes,\n,,1999,no,for my eyes\n")
    run("import", "a.csv", "data")
    run("update", "data", export("b.csv", MOSS))
    assert listed("outcome", "year") == [["first", 2001], ["skipped", 1999], ["first", 2002]]
    assert b"for my eyes" not in Path("data/.linkstack/collection.sqlite").read_bytes()


def test_records_that_came_in_no_file_go_by_their_route_and_papers_follow_ids(run):
    run("import", export("a.csv", ",Peat bogs of the northern hemisphere and their carbon,2001"), "data")
    found = Work(doi="10.5555/peat", title="Peat bogs of the northern hemisphere and their carbon", date="2001")
    for _ in range(2):
        add_records(Path("data"), [found], route="chase")
    Path("data/sources.csv").unlink()
    with database(Path("data")) as connection:
        assert [(each.name, each.route, each.paper) for each in sources_of(connection)] == [
            ("a.csv:1", "file", "10.5555/peat"),
            ("chase:1", "chase", "10.5555/peat"),
        ]


def test_a_users_own_file_of_that_name_is_not_written_over(run):
    Path("data").mkdir()
    Path("data/sources.csv").write_text("journal,issn")
    assert "Rename or move it" in run("import", export("a.csv", PEAT), "data", fails=True)
    assert Path("data/sources.csv").read_text() == "journal,issn"
