"""From an export to a list by the `linkstack` command, as docs/your-list.md tells it."""

import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import rispy

from linkstack import api
from workflow import ROOT, linkstack

pytestmark = pytest.mark.slow
TUTORIAL = (ROOT / "docs/your-list.md").read_text()
COMMANDS = [shlex.split(line) for block in re.findall(r"(?s)```sh\n(.*?)```", TUTORIAL) for line in block.splitlines()]


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder, and each command's output by its words."""
    folder, outputs = tmp_path_factory.mktemp("reading 我"), {}
    for program, *arguments in COMMANDS:
        if program == "python":
            subprocess.run([sys.executable, ROOT / arguments[0]], cwd=folder, check=True)
        else:
            outputs[" ".join(arguments)] = linkstack(folder, *arguments)
    return folder, outputs


@pytest.fixture
def folder(tutorial, tmp_path):
    return shutil.copytree(tutorial[0], tmp_path / "copy")


def output_of(tutorial, words):
    return next(output for command, output in tutorial[1].items() if words in command)


def listed(folder, *arguments):
    linkstack(folder, "suggest", "earth", *arguments, "--out", "list.csv")
    return pd.read_csv(folder / "list.csv", keep_default_na=False)


def test_the_import_and_the_first_list_print_what_the_tutorial_shows(tutorial):
    assert output_of(tutorial, "import") in TUTORIAL and output_of(tutorial, "--author") in TUTORIAL


def test_no_query_trains_and_a_saved_one_leaves_out_what_was_marked(tutorial):
    assert not any("Learning" in output or "scopus:" in output for output in tutorial[1].values())
    first, later = (
        re.findall(r"(?m)^\d  \d{4}  .*\n.*", output_of(tutorial, words)) for words in ("--like", "--saved")
    )
    assert len(later) == 5 and all("bleaching" in entry for entry in first + later)
    assert not {entry[1:] for entry in first[:3]} & {entry[1:] for entry in later}


def test_a_library_gets_its_field_and_not_its_own_entries(tutorial):
    output = output_of(tutorial, "--library")
    assert "Matched 8 of the 9 entries" in output and "“Field notes on melt ponds” (2024)" in output
    records = rispy.load(tutorial[0] / "next.ris", encoding="utf-8")
    assert len(records) == 20 and all(int(record["year"]) >= 2022 for record in records)
    assert all("sea ice" in record["title"] for record in records)  # one field of four
    library = re.findall(
        r"title = \{(.*)\},\n  year = (\d+),\n  author = \{(.*)\}", (tutorial[0] / "my.bib").read_text()
    )
    assert not {(one["title"], one["year"], " and ".join(one["authors"])) for one in records} & set(library)


def test_entries_that_match_nothing_count_through_their_text(folder):
    (folder / "other.ris").write_text("TY  - JOUR\nTI  - Rewetting drained peatlands after wildfire\nER  -\n")
    assert listed(folder, "--library", "other.ris", "--k", "5")["title"].str.contains("peatlands").all()


def test_an_update_marks_what_is_new(tutorial, folder):
    assert (
        "New works: 12." in output_of(tutorial, "update") and "<mark>new</mark>" in (folder / "next.html").read_text()
    )
    collection = api.open_collection(folder / "earth")
    assert len(collection.recommend_for_papers(["10.5555/example.799"])) == 20  # which only the update knows


def test_an_update_refreshes_everyones_lists_and_drops_a_retracted_work(folder):
    output = linkstack(folder, "run", "recommend", "--config", "data=earth", "preset=fast")
    assert "Backtest after 2024" in output and re.search(r"(\d+)/\1 jobs", output) and "rule " not in output
    before = pd.read_csv(everyone := folder / "submissions/earth/fast_recommendations.csv")
    own = listed(folder, "--author", "Bravo, Beta", "--save", "me")
    linkstack(folder, "suggest", "earth", "--saved", "me", "--out", "edited.bib")
    (folder / "edited.bib").write_text("% mine")
    (folder / "news.csv").write_text(f"doi,retracted\n{own['doi'][0]},yes\n")
    assert "edited.bib alone" in linkstack(folder, "update", "earth", "news.csv")
    assert (folder / "edited.bib").read_text() == "% mine"
    after, refreshed = pd.read_csv(everyone), pd.read_csv(folder / "list.csv", keep_default_na=False)
    assert own["paper"][0] in set(before["paper"]) - set(after["paper"]) - set(refreshed["paper"])
    assert not refreshed["paper"].isin(own["paper"]).all() and not (refreshed["new"] == "yes").any()  # none arrived
    old = after.merge(before[["author", "paper"]], how="left", indicator=True)["_merge"] == "both"
    assert after["new"].isna().tolist() == old.tolist() and not old.all()
    everyone.write_text(edited := f"{everyone.read_text()}my notes")
    assert "fast_recommendations.csv alone" in linkstack(folder, "update", "earth", "this_week.csv")
    assert everyone.read_text() == edited


def test_a_list_serves_as_the_papers_to_leave_out(folder):
    first = listed(folder, "--author", "beta BRAVO", "--k", "5")
    first.to_csv(folder / "read.csv", index=False)
    second = listed(folder, "--author", "Bravo, Beta", "--k", "5", "--exclude", "read.csv")
    assert len(second) == 5 and not set(first["paper"]) & set(second["paper"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--author", "Bravo"], "8 authors fit 'Bravo'(?s:.*)\"scopus:1\": Bravo, Beta, \\d+ works"),
        (["--author", "Beta Bravvo"], "Did you mean Bravo, Beta"),
        (["--library", "my.bib", "--out", "my.bib"], "one of the inputs"),
        (["--library", "my.bib", "--out", "scopus.csv"], "Add --replace"),
        (["--library", "my.bib", "--out", "list.pdf"], "must end in"),
        (["--library", "my.bib", "--since", "soon"], "--since must be a date"),
        (["--title", "xyzzy"], "nothing in earth fits"),
        ([], "say whom the list is for"),
    ],
)
def test_a_slip_gets_a_message(tutorial, arguments, message):
    output = linkstack(tutorial[0], "suggest", "earth", *arguments, fails=True)
    assert re.search(message, output) and "Traceback" not in output


def test_the_quiet_console_shows_warnings_errors_and_unknown_failures(tmp_path):
    (tmp_path / "data_and_docs").mkdir()
    (tmp_path / "data_and_docs/my.bib").touch()
    (tmp_path / "broken.py").write_text(
        "from linkstack.components import Block\nclass Broken(Block):\n    name = 'broken'\n"
        "    def columns(self, graph, pairs):\n        return 1 / 0\n"
    )
    (tmp_path / "config.yaml").write_text("{preset: fast, blocks: [context], split: {masks: 1}, components: [broken]}")
    output = linkstack(tmp_path, "run", "--cores", "1", fails=True)
    assert "not read: my.bib. `linkstack suggest" in output and "ZeroDivisionError" in output
    assert "rule demo" not in output
    assert "No rule to produce nonsense" in linkstack(tmp_path, "run", "nonsense", fails=True)
    assert linkstack(tmp_path, "run", "--config", "preset=slow", fails=True).startswith("error: config key preset")
    assert "submission" in linkstack(tmp_path, "run", "--list-rules")
