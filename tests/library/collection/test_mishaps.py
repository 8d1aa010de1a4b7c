"""A damaged row, a disk with no locks, Windows or a kill gets a message that says what to do, and loses nothing."""

import errno
import fcntl
import subprocess
import sys

import pytest

from collection_files import AUTHOR, marks_by_paper, sql
from linkstack.cli import importing

UPDATE = "update", "earth", "later.jsonl"


@pytest.fixture
def two_queries(earth, run):
    for name in ("broken", "sound"):
        run("suggest", "earth", "--author", AUTHOR, "--save", name, "--out", f"{name}.csv")
        run("mark", "earth", name, "yes", "w1")


@pytest.mark.parametrize("text", ["{", "[]", '{"query": 1}', "", None])
def test_a_damaged_query_is_named_holds_up_no_other_and_keeps_its_marks(two_queries, earth, run, text):
    sql(earth, "UPDATE queries SET query = ? WHERE key = 'saved broken'", text)
    message = "the saved query 'broken' is damaged"
    assert message in run("suggest", "earth", "--saved", "broken", fails=True) and message in run("queries", "earth")
    assert message in (said := run(*UPDATE)) and "Wrote sound.csv" in said
    run("suggest", "earth", "--author", AUTHOR, "--save", "broken", "--replace")
    assert marks_by_paper(run, "broken") == {"w1": "yes"}


@pytest.mark.parametrize(
    "damage",
    [
        "queries SET papers = '[' WHERE key = 'saved broken'",
        "queries SET shown = '7' WHERE key = 'saved broken'",
        "queries SET shown = '[1]' WHERE key = 'saved broken'",
        "marks SET work = '{\"ids\": 3}' WHERE name = 'broken'",
        "marks SET verdict = 'perhaps' WHERE name = 'broken'",
    ],
)
def test_a_damaged_list_or_mark_is_named_and_its_query_can_be_forgotten(two_queries, earth, run, damage):
    sql(earth, f"UPDATE {damage}")
    assert "of 'broken' is damaged" in run("suggest", "earth", "--saved", "broken", fails=True)
    assert "of 'broken' is damaged" in (said := run(*UPDATE)) and "Wrote sound.csv" in said
    run("forget", "earth", "broken")
    assert "broken" not in run("queries", "earth")


@pytest.mark.parametrize("damage", ["records SET work = 'x' WHERE number = 5", "written_tables SET content = x'00'"])
def test_damaged_records_are_mended_by_an_import_that_keeps_the_marks(two_queries, earth, run, damage):
    sql(earth, f"UPDATE {damage}")
    assert "is damaged" in (said := run(*UPDATE, fails=True)) and "--replace" in said
    run("import", "base.jsonl", "earth", "--replace")
    assert marks_by_paper(run, "sound") == {"w1": "yes"} and "New works: 60" in run(*UPDATE)


def test_a_damaged_output_is_dropped(two_queries, earth, run):
    sql(earth, "UPDATE outputs SET place = 'x' WHERE query = 'saved broken'")
    assert "1 file of it is no longer kept current" in (said := run(*UPDATE)) and "Wrote sound.csv" in said


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_disk_with_no_locks_is_named(earth, run, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "No locks")

    monkeypatch.setattr(fcntl, "flock", refuse)
    for arguments in (UPDATE, ["suggest", "earth", "--author", AUTHOR], ["import", "base.jsonl", "other"]):
        assert "cannot be locked (No locks), as on some network drives" in run(*arguments, fails=True)


@pytest.mark.parametrize("call", ["sys.argv[1:] = ['import', 'a.csv', 'a']; cli.main()", "api.open_collection('a')"])
def test_windows_is_told_to_use_wsl(call):
    code = f"import sys; sys.modules['fcntl'] = None; from linkstack import api, cli; sys.platform = 'win32'; {call}"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert said.endswith("On Windows, use it inside WSL.\n") and ("Traceback" in said) == ("api." in call)


def test_an_import_that_was_stopped_after_its_commit_can_be_repeated_but_only_then(earth, run, monkeypatch):
    with monkeypatch.context() as stopped:
        stopped.setattr(importing, "account_of", lambda *_: sys.exit("killed"))
        run("import", "base.jsonl", "other", fails=True)
    assert "already" in run("import", "later.jsonl", "other", fails=True)
    assert "Wrote other: 200 works" in run("import", "base.jsonl", "other")
    assert "already" in run("import", "base.jsonl", "other", fails=True)
