"""`linkstack duplicates` shows merges and doubts, and what a user says of them lasts."""

from pathlib import Path

import pandas as pd
import pytest

from exports import BEES, COLD, DOUBTED, SLEEP, ris

# One title, author and page, so the rules merge them. The second is the fuller.
TRIAL = BEES | {"AB": ""}
COHORT = BEES | {"AB": "A cohort of ferry crews.", "IS": "3"}
KNEES = {"TI": "Stiff knees among lighthouse keepers", "PY": "1990"}


def listed():
    return pd.read_csv("data/sources.csv", keep_default_na=False, dtype=str)


def works():
    """Each work's records."""
    rows = listed()
    return sorted(sorted(some["file"] + ":" + some["record"]) for _, some in rows.groupby("paper"))


def paper_of(name):
    rows = listed()
    return rows["paper"][rows["file"] + ":" + rows["record"] == name].item()


def marks(run):
    run("mark", "data", "q", "--out", "marks.csv", "--replace")
    rows = pd.read_csv("marks.csv", keep_default_na=False)
    return dict(zip(rows["paper"], rows["decision"], strict=True))


def start_review(run):
    run("suggest", "data", "--like", "stiff knees", "--save", "q")


def test_it_says_what_was_merged_and_why_and_sets_doubtful_pairs_side_by_side(run):
    said = run("import", ris("a.ris", BEES, COLD, DOUBTED), ris("b.ris", BEES | {"T2": "Inv Med"}), "data")
    assert "Left 1 doubtful pair" in said
    said = run("duplicates", "data")
    assert "b.ris:1  same title, author, journal and page" in said
    starred = [line.split() for line in said.splitlines() if line.startswith("*")]
    assert starred == [["*", "pages", "10-19", "40-49"]]
    assert "4 records make 3 works, with 1 duplicate merged and 1 doubtful pair" in said
    assert "--merge a.ris:1 a.ris:3" in said

    run("duplicates", "data", "--out", "pairs.csv")
    assert pd.read_csv("pairs.csv")[["group", "kind", "record", "differing"]].to_numpy().tolist() == [
        [1, "doubtful", "a.ris:1", "pages"],
        [1, "doubtful", "a.ris:3", "pages"],
        [2, "merged", "a.ris:1", "venue"],
        [2, "merged", "b.ris:1", "venue"],
    ]
    assert "--replace" in run("duplicates", "data", "--out", "pairs.csv", fails=True)
    assert "outside" in run("duplicates", "data", "--out", "data/papers.csv", "--replace", fails=True)


def test_choices_outlast_updates_and_an_import_of_renamed_and_reordered_files(run):
    other = COLD | {"SP": "77", "EP": "80"}
    run("import", ris("a.ris", TRIAL, COLD, SLEEP), ris("b.ris", COHORT, other, SLEEP | {"SP": "5"}), "data")
    choices = "--split", "b.ris:1", "--merge", "a.ris:2", "b.ris:2", "--different", "a.ris:3", "b.ris:3"
    assert "5 works, with 1 duplicate merged and 0 doubtful" in run("duplicates", "data", *choices)
    assert listed()["rule"].tolist() == ["", "", "", "split off by the user", "merged by the user", ""]

    # Another database words them otherwise, and the cohort's comes first.
    copies = [each | {"T2": "Inv Med"} for each in (COHORT, TRIAL | {"IS": "2"})]
    assert "New works: 0" in run("update", "data", ris("c.ris", *copies, COHORT, other, SLEEP))
    assert works() == [
        ["a.ris:1", "c.ris:2"],
        ["a.ris:2", "b.ris:2", "c.ris:4"],
        ["a.ris:3", "c.ris:5"],
        ["b.ris:1", "c.ris:1", "c.ris:3"],
        ["b.ris:3"],
    ]
    assert "0 of 3" in run("import", ris("z.ris", COLD), "data", "--replace")
    files = ris("y.ris", SLEEP | {"SP": "5"}, other | {"AB": "New."}, COHORT), ris("x.ris", SLEEP, COLD, TRIAL)
    said = run("import", *files, "data", "--replace")
    assert "3 of 3" in said and "doubtful" not in said
    assert works() == [["x.ris:1"], ["x.ris:2", "y.ris:2"], ["x.ris:3"], ["y.ris:1"], ["y.ris:3"]]


def test_the_later_choice_holds_and_different_needs_no_new_tables(run):
    run("import", ris("a.ris", BEES, DOUBTED), "data")
    written = Path("data/papers.csv").stat().st_ino
    assert "0 doubtful" in run("duplicates", "data", "--different", "a.ris:1", "a.ris:2")
    assert Path("data/papers.csv").stat().st_ino == written and "Apart: said to differ" in run("duplicates", "data")
    for _ in range(2):
        run("duplicates", "data", "--merge", paper_of("a.ris:1"), "a.ris:2")
        assert listed()["rule"].tolist() == ["", "merged by the user"]
        assert "0 doubtful" in run("duplicates", "data", "--split", paper_of("a.ris:1"))
        assert works() == [["a.ris:1"], ["a.ris:2"]]


@pytest.mark.parametrize("ids", [{}, {"DO": "10.5555/bees"}, {"AN": "123", "DB": "PubMed"}])
def test_even_identical_records_can_be_split_and_a_merge_takes_only_those_that_it_names(run, ids):
    run("import", ris("a.ris", *[BEES | ids] * 3, COLD), "data")
    run("duplicates", "data", "--split", "a.ris:2", "--merge", "a.ris:2", "a.ris:4")
    assert works() == [["a.ris:1", "a.ris:3"], ["a.ris:2", "a.ris:4"]]


def test_a_record_that_is_split_off_takes_its_copies_along(run):
    run("import", ris("a.ris", TRIAL, COHORT, COHORT), "data")
    run("duplicates", "data", "--split", "a.ris:3")
    assert works() == [["a.ris:1"], ["a.ris:2", "a.ris:3"]]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (["--split", "a.ris:3"], "nothing to split"),
        (["--split", "a.ris:2", "a.ris:9"], "has no record 'a.ris:9'"),
        (["--merge", "a.ris:1"], "two or more"),
        (["--merge", "a.ris:1", "a.ris:2"], "one work already"),
        (["--merge", "a.ris:1", "a.ris:3", "--different", "a.ris:2", "a.ris:3"], "one work already"),
    ],
)
def test_a_choice_that_makes_no_sense_changes_nothing(run, choice, message):
    run("import", ris("a.ris", TRIAL, COHORT, COLD), "data")
    assert message in run("duplicates", "data", *choice, fails=True)
    run("update", "data", "a.ris")
    assert works() == [["a.ris:1", "a.ris:2"], ["a.ris:3"]]


@pytest.mark.parametrize("ids", [{}, {"DO": "10.5555/bees"}])
def test_after_a_split_a_mark_is_on_the_record_that_was_shown_and_the_other_is_unread(run, ids):
    run("import", ris("a.ris", TRIAL | ids, COHORT | ids, COLD), "data")
    start_review(run)
    run("mark", "data", "q", "no", paper_of("a.ris:1"))
    said = run("duplicates", "data", "--split", "a.ris:2")
    assert marks(run) == {paper_of("a.ris:2"): "no"}
    assert [line.split()[0] for line in said.splitlines() if "has no mark" in line] == ["a.ris:1"]
    run("import", ris("b.ris", COLD, COHORT | ids, TRIAL | ids), "data", "--replace")  # which swaps their ids
    assert marks(run) == {paper_of("b.ris:2"): "no"}


@pytest.mark.parametrize("is_marked_again", [False, True])
def test_a_mark_from_before_a_merge_returns_to_its_own_record(run, is_marked_again):
    run("import", ris("a.ris", TRIAL, COLD), "data")
    start_review(run)
    run("mark", "data", "q", "no", paper_of("a.ris:1"))
    run("update", "data", ris("b.ris", COHORT))
    assert marks(run) == {paper_of("b.ris:1"): "no"}
    if is_marked_again:
        run("mark", "data", "q", "yes", paper_of("a.ris:1"))
    run("duplicates", "data", "--split", "b.ris:1")
    assert marks(run) == ({paper_of("b.ris:1"): "yes"} if is_marked_again else {paper_of("a.ris:1"): "no"})


def test_a_mark_returns_from_a_merge_to_a_record_that_a_new_export_had_retitled(run):
    cold = COLD | {"DO": "10.5555/cold"}
    run("import", ris("a.ris", COHORT, cold), "data")
    start_review(run)
    run("mark", "data", "q", "no", "10.5555/cold")
    run("update", "data", "a.ris")  # which notes the mark's record
    run("import", ris("a.ris", COHORT, cold | {"TI": f"{COLD['TI']}: a trial"}), "data", "--replace")
    run("duplicates", "data", "--merge", "a.ris:1", "a.ris:2")
    run("duplicates", "data", "--split", "a.ris:2")
    assert marks(run) == {paper_of("a.ris:2"): "no"}


def test_a_mark_follows_a_merge_of_unlike_records_and_its_undoing(run):
    run("import", ris("a.ris", COHORT, COLD, SLEEP), "data")
    start_review(run)
    run("mark", "data", "q", "yes", cold := paper_of("a.ris:2"))
    run("duplicates", "data", "--merge", "a.ris:1", "a.ris:2")
    assert marks(run) == {paper_of("a.ris:1"): "yes"}
    run("duplicates", "data", "--split", "a.ris:1")
    assert marks(run) == {cold: "yes"}


@pytest.mark.parametrize("values", [("yes", "no"), ("no", "yes"), ("no", "no")])
def test_a_split_gives_back_both_marks_of_a_merge_with_their_notes(run, values):
    run("import", ris("a.ris", COHORT, COLD, SLEEP), "data")
    start_review(run)
    for record, value in zip(("a.ris:1", "a.ris:2"), values, strict=True):
        run("mark", "data", "q", value, paper_of(record), "--note", f"on {record}")
    run("mark", "data", "q", "--out", "before.csv")
    assert ("The yes stays" in run("duplicates", "data", "--merge", "a.ris:1", "a.ris:2")) == ("yes" in values)
    assert "stays" not in run("update", "data", ris("b.ris", DOUBTED))
    assert marks(run) == {paper_of("a.ris:1"): max(values)} and len(pd.read_csv("marks.csv")) == 1
    run("duplicates", "data", "--split", "a.ris:2")
    run("mark", "data", "q", "--out", "after.csv")
    assert Path("after.csv").read_text() == Path("before.csv").read_text()


@pytest.fixture
def merged(run):
    """A no on the record that the work shows, which the yes on the other overrules."""
    run("import", ris("a.ris", COHORT, COLD, SLEEP), "data")
    start_review(run)
    run("mark", "data", "q", "no", paper_of("a.ris:1"))
    run("mark", "data", "q", "yes", paper_of("a.ris:2"))
    run("duplicates", "data", "--merge", "a.ris:1", "a.ris:2")


def test_two_merged_marks_count_as_one(run, merged):
    run("mark", "data", "q", "yes", paper_of("a.ris:3"))
    assert "stays" not in run("duplicates", "data", "--merge", "a.ris:1", "a.ris:3")
    assert "the papers of 1 mark." in run("import", ris("b.ris", KNEES), "data", "--replace")
    assert marks(run) == {"": "yes"} and len(pd.read_csv("marks.csv")) == 1
    assert "Gave 1 mark to" in run("mark", "data", "q", "--was", "", "--by", "Ida")
    assert "with 1 mark." in run("forget", "data", "q")


@pytest.mark.parametrize("value", ["yes", "maybe"])
def test_a_new_mark_on_a_merged_work_replaces_both(run, merged, value):
    run("mark", "data", "q", value, paper_of("a.ris:1"))
    run("duplicates", "data", "--split", "a.ris:2")
    assert marks(run) == {paper_of("a.ris:1"): value}


@pytest.mark.parametrize("exports", [[[COHORT, COLD | {"AB": "New."}]], [[COHORT], [COHORT, COLD]]])
def test_each_mark_finds_its_record_after_a_new_export_has_changed_or_lacked_it(run, merged, exports):
    for records in exports:
        run("import", ris("a.ris", *records, SLEEP), "data", "--replace")
    run("duplicates", "data", "--split", "a.ris:2")
    assert marks(run) == {paper_of("a.ris:1"): "no", paper_of("a.ris:2"): "yes"}


def test_a_split_brings_back_no_overruled_no_to_exclude_a_full_text_that_was_read(run, merged):
    run("mark", "data", "q", "yes", paper_of("a.ris:1"), "--full-text")
    run("duplicates", "data", "--split", "a.ris:2")
    run("review", "data", "q", "--out", "report")
    assert pd.read_csv("report/sources.csv")["status"].tolist()[:2] == ["included", "awaiting full text"]


def test_an_overruled_consensus_is_not_lifted_by_a_later_merge(run):
    run("import", ris("a.ris", COHORT, COLD, SLEEP), "data")
    start_review(run)
    run("mark", "data", "q", "yes", *(paper_of(f"a.ris:{number}") for number in (1, 2, 3)), "--by", "Ida")
    run("mark", "data", "q", "no", paper_of("a.ris:1"), paper_of("a.ris:2"), "--by", "Oz")
    run("mark", "data", "q", "yes", paper_of("a.ris:1"), "--by", "consensus")
    run("mark", "data", "q", "no", paper_of("a.ris:2"), "--by", "consensus")
    for other in "a.ris:2", "a.ris:3":
        assert "lifted" not in run("duplicates", "data", "--merge", "a.ris:1", other)


def test_a_lifted_consensus_leaves_no_overruled_one_in_its_place(run):
    run("import", ris("a.ris", COHORT, COLD, SLEEP), "data")
    start_review(run)
    for by in "Ida", "consensus":
        run("mark", "data", "q", "no", paper_of("a.ris:1"), paper_of("a.ris:2"), "--by", by)
    run("mark", "data", "q", "yes", paper_of("a.ris:3"), "--by", "Ida")
    run("duplicates", "data", "--merge", "a.ris:1", "a.ris:2")
    assert run("duplicates", "data", "--merge", "a.ris:1", "a.ris:3").count("is lifted") == 1
    run("review", "data", "q", "--out", "report")
    assert set(pd.read_csv("report/sources.csv")["status"]) == {"included"}


def test_the_diagram_counts_each_record_once(run):
    run("import", ris("a.ris", TRIAL, COHORT, COLD, DOUBTED), "data")
    start_review(run)
    run("update", "data", "a.ris", ris("b.ris", COLD, SLEEP), "b.ris")
    run("duplicates", "data", "--split", "a.ris:2")
    run("review", "data", "q", "--out", "report")
    counts = pd.read_csv("report/counts.csv", keep_default_na=False).set_index(["step", "detail"])["n"]
    assert (counts["identified", ""], counts["removed", "Duplicates"]) == (6, 1)


def test_two_tables_that_number_their_rows_alike_are_merged_by_what_the_rows_say(run):
    rows = [f'{each["TI"]},"{each["AU"][0]}",2019' for each in (BEES, COLD, SLEEP)]
    for name, some in {"a.csv": rows[:2], "b.csv": [rows[2], *rows[:2]]}.items():
        Path(name).write_text("\n".join(["id,title,author,year", *(f"{n},{row}" for n, row in enumerate(some))]))
    assert "row numbers" in run("import", "a.csv", "b.csv", "data")
    assert works() == [["a.csv:1", "b.csv:2"], ["a.csv:2", "b.csv:3"], ["b.csv:1"]]
    assert paper_of("b.csv:2") == "0"
    for name in "ab":
        Path(f"{name}_copy.csv").write_text(Path(f"{name}.csv").read_text(), newline="\r\n")
    assert "row numbers" not in run("update", "data", "b.csv", "a_copy.csv", "b_copy.csv")
    assert len(listed()) == 5


def test_a_copy_with_et_al_takes_no_author_away(run):
    shortened = BEES | {"AU": ["Quorlan, I.", "et al."]}
    for number, records in enumerate([(BEES, shortened), (shortened, BEES)]):
        run("import", ris("a.ris", *records), f"bees{number}")
        assert pd.read_csv(f"bees{number}/papers.csv")["authors"].tolist() == ["; ".join(BEES["AU"])]
