"""A command acts on the person and the paper that the user meant, and says why it gives little or nothing."""

import re
from pathlib import Path

import pytest

from collection_files import AUTHOR, RECORDS, as_library, marks_by_paper, table, write_records
from linkstack import api


def add(run, *records):
    write_records(Path("added.jsonl"), records)
    return run("update", "earth", "added.jsonl")


def listed(run, *arguments):
    said = run("suggest", "earth", *arguments, "--out", "list.csv", "--replace")
    return said, table("list.csv")


def test_a_rank_counts_in_the_list_that_was_shown(earth, run):
    seen = listed(run, "--author", AUTHOR)[1]["paper"].tolist()
    run("suggest", "earth", "--author", AUTHOR, "--save", "me")
    run("suggest", "earth", "--author", AUTHOR, "--save", "filed", "--out", "filed.csv")
    run("update", "earth", "later.jsonl")
    assert table("filed.csv")["paper"][0] != seen[0]
    run("mark", "earth", "me", "yes", "--rank", "1", "20")
    assert marks_by_paper(run, "me") == {seen[0]: "yes", seen[19]: "yes"}
    assert "an update has put another paper there" in run("mark", "earth", "filed", "yes", "--rank", "1", fails=True)
    run("suggest", "earth", "--saved", "filed")
    run("mark", "earth", "filed", "yes", "--rank", "1")
    assert marks_by_paper(run, "filed") == {table("filed.csv")["paper"][0]: "yes"}


@pytest.mark.parametrize("first_id", ["Min Chen (1)", "Min Chen"], ids=["today's", "as format 3 wrote it"])
def test_a_shared_name_gets_a_choice_and_dblps_number_is_no_part_of_it(earth, run, first_id):
    prolific = [each | {"authors": ["Min Chen 0001"]} for each in RECORDS[201:220:6]]
    add(run, RECORDS[200] | {"authors": ["Min Chen"]}, *prolific)
    for path in earth.glob("*.*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(b"Min Chen (1)", first_id.encode()))
    said = run("suggest", "earth", "--author", "Min Chen", fails=True)
    assert re.findall(r'"(.*)": Min Chen, (\d) work', said) == [("Min Chen 0001", "4"), ("Min Chen (1)", "1")]
    (one, first), (other, second) = (listed(run, "--author", id) for id in ("Min Chen (1)", "Min Chen 0001"))
    assert one.startswith("Reading list for Min Chen\n") and other.startswith("Reading list for Min Chen\n")
    assert [{int(id[1:]) % 6 for id in rows["paper"][:5]} for rows in (first, second)] == [{200 % 6}, {201 % 6}]
    said = run("suggest", "earth", "--like", "w207", "--k", "50", "--out", "a.bib", "--out", "a.ris", "--out", "a.html")
    for text in (said, *(Path(f"a.{kind}").read_text() for kind in ("bib", "ris", "html"))):
        assert "Chen" in text and "0001" not in text


def test_a_choice_that_is_cut_short_says_so(earth, run):
    add(run, *(each | {"authors": [{"name": "Wang, Li", "id": each["paper"]}]} for each in RECORDS[200:220]))
    said = run("suggest", "earth", "--author", "Li Wang", fails=True)
    assert "20 authors fit 'Li Wang'. These 15 have most works. For another, give" in said and said.count("\n") == 15


def test_the_same_papers_in_another_order_are_the_same_query_and_no_option_is_dropped(earth, run):
    run("suggest", "earth", "--like", "w1", "w7", "--save", "q")
    run("suggest", "earth", "--like", "10.1000/w7", "w1", "w7", "--save", "q")
    assert "another query" in run("suggest", "earth", "--like", "w1", "--save", "q", fails=True)
    said = run("suggest", "earth", "--library", "base.jsonl", "--library", "later.jsonl", fails=True)
    assert "--library can be given only once" in said
    assert ", with more like “Study 7 of" in run("suggest", "earth", "--author", AUTHOR, "--like", "w7")


def test_a_retracted_paper_of_the_users_is_named_and_gives_no_reason(earth, run):
    mine, name = RECORDS[193], "“Study 193 of"
    Path("my.bib").write_text(as_library([mine, RECORDS[40]]))
    queries = {
        "in my.bib": ["--library", "my.bib"],
        "which you like": ["--like", "w193", "w40"],
        "which you wrote": ["--author", "Oz, Ida"],
    }
    add(run, mine | {"authors": ["Oz, Ida"]}, RECORDS[40] | {"authors": ["Oz, Ida"]}, *RECORDS[200:])
    for query in queries.values():
        assert listed(run, *query)[1]["reason"].str.contains(name).any()
    run("suggest", "earth", "--like", "w40", "--save", "q")
    run("mark", "earth", "q", "yes", "w193")
    assert f"q: nothing new\nRETRACTED: {name}" in add(run, {"paper": "w193", "retracted": True})
    for where, query in {**queries, "like.": ["--saved", "q"]}.items():
        said, rows = listed(run, *query)
        assert re.search(f"RETRACTED: {name}.*{where}", said) and not rows["reason"].str.contains(name).any()
    assert "only retracted papers" in run("suggest", "earth", "--like", "w193", fails=True)
    collection = api.open_collection(earth)
    for ask in (collection.similar, collection.recommend_for_papers, lambda ids: collection.suggest(references=ids)):
        with pytest.warns(UserWarning, match=f"{name}.* is retracted"):
            assert ask(["w193", "w40"]).equals(ask(["w40"]))


def test_an_entry_that_says_it_is_retracted_is_named_though_the_collection_does_not_know(earth, run):
    Path("my.bib").write_text(
        as_library([RECORDS[193] | {"title": f"RETRACTED: {RECORDS[193]['title']}"}, RECORDS[40]])
    )
    said, rows = listed(run, "--library", "my.bib", "--k", "200")
    assert "in my.bib.\n" in said.partition("\nRETRACTED: ")[2] and "w193" not in set(rows["paper"])
    assert not rows["reason"].str.contains("Study 193").any()


def test_words_that_fit_nothing_and_a_short_list_get_their_reasons(earth, run):
    add(run, RECORDS[200] | {"title": "Permafrost thaw", "authors": ["Quorlan, Ida"]})
    for words, advice in {
        "permafrsot": "No paper has the word “permafrsot”. Did you mean “permafrost”?",
        "quorlan": "the name of an author, though: Quorlan, Ida",
        "xyzzy plugh": "Try other words",
    }.items():
        assert advice in run("suggest", "earth", "--like", words, fails=True)
    said, rows = listed(run, "--like", "w200", "--since", "2017-06")
    assert len(rows) == 1 and "Only 1 paper fits. The others lie outside your dates" in said
