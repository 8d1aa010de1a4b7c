"""The rules that OpenAlex's source sets beyond its reference: on searches, corpora, merged ids, order and budgets."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from collection_files import table, write_records
from linkstack.library.collection.database import fact
from linkstack.library.collection.opening import database
from linkstack.library.fetching.jobs import Memory
from linkstack.library.fetching.joining import MEMORY
from linkstack.library.formats.openalex import Record
from stand_in import HOME, PEOPLE, RECORDS

OLD = HOME + "W5"


def memory():
    with database(Path("papers")) as connection:
        return Memory.model_validate_json(fact(connection, MEMORY))


def starts():
    return [id.removeprefix(HOME) for id in memory().starts]


def citers_of(paper):
    links = table("papers/paper_file_ann.txt")
    return set(links["paper"][links["cited"] == paper])


def library_of(title, most=5, **more):
    write_records(Path("mine.jsonl"), [{"paper": "mine", "title": title, "date": "2010"} | more])
    return "fetch", "papers", "--library", "mine.jsonl", "--most", str(most)


def cite(work, *ids):
    work["referenced_works"] += ids
    return work["id"]


def test_a_title_is_found_among_better_cited_papers_that_quote_it(run, server):
    server.works[0] |= {"title": (title := "Melt ponds and their growth on the sea ice of the north")}
    for work in server.works[100:300]:
        work |= {"fulltext": f"As in {title}, we find", "cited_by_count": 99}
    run(*library_of(title))
    assert starts() == ["W1000"]


@pytest.mark.parametrize("apostrophe", ["'", "\u2019"])
def test_a_title_keeps_its_inner_apostrophes_and_dots_and_loses_what_a_search_would_refuse(run, server, apostrophe):
    server.works[0]["title"] = "Is Parkinson's disease on the Web 2.0: an A or B study of 1,000"
    run(*library_of(f'Is Parkinson{apostrophe}s disease on the "Web 2.0"? An A* OR | B study of 1,000.'))
    assert starts() == ["W1000"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("glaci*", [0, 1]),
        ("wom?n", [2, 3]),
        ("glacie?", [0]),
        ("do women melt?", [2]),
        ("A* routes", [4]),
        ("*routes** ?", [4]),
        ("glacier|routes", [0, 4]),
        ('| "do women" || glacia* |', [1, 2]),
        ('"a|routes"', [4]),
    ],
)
def test_a_search_may_have_wildcards_bars_and_query_marks(run, server, words, expected):
    for work, title in zip(server.works, ["Glacier", "Glacial", "Do women melt", "Woman", "A routes"], strict=False):
        work["title"] = title
    run("fetch", "papers", "--search", words, "--most", "1")
    assert sorted(starts()) == [f"W{1000 + number}" for number in expected]


def test_a_search_of_signs_alone_finds_nothing_and_not_everything(run):
    assert "finds nothing for '* | ?'" in run("fetch", "papers", "--search", "* | ?", fails=True)


def test_one_work_is_counted_in_the_singular(run, server):
    server.works = [
        work | {"authorships": [{"author": {"id": f"{HOME}A{n}", "display_name": "Ann Alfa"}}]}
        for n, work in enumerate(server.works[:2])
    ]
    assert "A0, Ann Alfa, 1 work\n" in run("fetch", "papers", "--author", "Ann Alfa", fails=True)
    assert "Kept 1 of 1 work." in run("fetch", "papers", "--author", "A0")


def test_a_search_with_a_wildcard_is_asked_again_for_news(run, server):
    server.until, (first, *_, last) = "2015", server.works
    first["title"], last["title"], last["referenced_works"] = "Glacier", "Glacial", []
    run("fetch", "papers", "--search", "glaci*", "--most", "1")
    server.until = "2020"
    run("fetch", "papers")
    assert "Glacial" in set(table("papers/papers.csv")["title"])


def test_a_server_that_ignores_the_kinds_of_search_gets_the_plain_one(run, server):
    server.ignored, titles = {"search.title", "search.exact"}, ["Melt ponds on the sea ice of the north", "Glacier"]
    server.works[500]["title"], server.works[501]["title"] = titles
    output = run(*library_of(titles[0], date="2018"), "--search", "glacier*")
    assert sorted(starts()) == ["W1500", "W1501"] and f"spent: {server.spent.total()}." in output


@pytest.mark.parametrize("named", [{"doi": "10.1000/w0", "title": ""}, {"title": RECORDS[0]["title"]}])
def test_a_paper_of_the_expansion_corpus_is_found_by_its_doi_or_title(run, server, named):
    server.works[0]["is_xpac"] = True
    run(*library_of(**named))
    assert starts() == ["W1000"]


def test_the_expansion_corpus_fills_in_references_but_brings_no_citers_and_no_doubt(run, server):
    cited, start, citer, bare = (server.works[number] for number in (1, 0, 2, 3))
    cite(start, cited["id"]), cite(citer, start["id"])
    bare |= {"title": start["title"], "authorships": []}
    cited["is_xpac"] = citer["is_xpac"] = bare["is_xpac"] = True
    run(*library_of(start["title"], most=600))
    papers = set(table("papers/papers.csv")["paper"])
    assert starts() == ["W1000"] and cited["id"] in papers and citer["id"] not in papers


@pytest.mark.parametrize("dead", [0, 30])
@pytest.mark.parametrize("is_cited_too", [False, True])
def test_references_to_merged_ids_lead_to_the_survivor(run, server, is_cited_too, dead):
    server.merged |= {"W5": "W1001", "W6": "W1001"}
    survivor, (one, two, three) = HOME + "W1001", server.works[300:318:6]
    citers = {cite(one, OLD, *(f"{HOME}W7{number}" for number in range(dead))), cite(two, HOME + "W6")}
    citers |= {cite(three, survivor)} if is_cited_too else set()
    run("fetch", "papers", "--doi", "W1300", "W1306", "W1312", "--most", "600")
    assert citers_of(survivor) >= citers and not {OLD, HOME + "W6"} & set(table("papers/wanted.csv")["paper"])


def test_many_dead_ids_are_not_looked_up_one_by_one(run, server):
    cite(server.works[0], *(dead := [f"{HOME}W7{number}" for number in range(150)]))
    run("fetch", "papers", "--doi", "W1000", "--most", "1")
    run("fetch", "papers", "--most", "100")
    assert not server.asked("/works/W7") and memory().lacking.keys() >= set(dead)


@pytest.mark.parametrize("is_there", [False, True])
def test_a_top_up_follows_a_merged_reference_and_does_not_note_it_as_lacking(run, server, is_there):
    citer, survivor = cite(server.works[300], OLD), HOME + "W1001"
    server.until = "2015-01-31"
    run("fetch", "papers", "--doi", "W1300", *["W1001"] * is_there, "--most", "1")
    server.merged["W5"] = "W1001"
    run("fetch", "papers", "--most", "100")
    assert citer in citers_of(survivor) and OLD not in memory().lacking
    assert (survivor in memory().filled) != is_there


@pytest.mark.parametrize("citations", [2, 50_000])
def test_a_work_that_is_merged_later_keeps_its_id_and_gets_the_citers_of_both(run, server, citations):
    survivor, late = server.works.pop(1), server.works.pop(298)
    draft = survivor | {"id": OLD, "doi": "https://doi.org/10.1000/draft", "title": "An early draft"}
    server.until, server.works = "2015-01-31", [*server.works, draft]
    cite(server.works[299], OLD, HOME + "W1002")
    run("fetch", "papers", "--doi", "W5", "--most", "2")
    run("fetch", "papers", "--most", "1")  # it has now had its fill, and so does not ask for what new works cite
    server.until, server.works[-1:], server.merged["W5"] = "2020", [survivor, late], "W1001"
    survivor["cited_by_count"] = citations
    late["referenced_works"] = []  # it is older than the horizon, and so is news only as a citer of what is watched
    citers = {cite(server.works[590], OLD), cite(server.works[591], survivor["id"]), cite(late, survivor["id"])}
    run("fetch", "papers")
    assert citers_of(OLD) >= citers and survivor["id"] not in set(table("papers/papers.csv")["paper"])


def test_pages_skip_no_work_of_one_date_and_need_no_key(run, server):
    for work in server.works[:250]:
        work["publication_date"] = "2010-01-01"
        work["authorships"] = [{"author": {"id": f"{HOME}A999", "display_name": "Ann Alfa"}}]
    run("fetch", "papers", "--author", "A999", "--most", "1")
    assert len(starts()) == 250


def test_the_budget_without_a_key_is_said_to_be_shared(run, server, monkeypatch):
    server.spent["127.0.0.1"] = 1000
    command = "fetch", "papers", "--doi", "10.1000/w1", "--most", "1"
    assert "everyone at your IP address shares" in run(*command, fails=True)
    monkeypatch.setenv("OPENALEX_API_KEY", "mine")
    server.spent["Bearer mine"] = 10_000
    assert "IP address" not in run(*command, fails=True)
    server.spent["Bearer mine"] = 0
    assert "Kept 1 of" in run(*command)


def test_every_field_that_is_read_is_asked_for_and_an_author_may_lack_an_id(run, server):
    for work in server.works:
        work["authorships"].insert(0, {"author": {"id": None, "display_name": "Nemo Nobody"}})
    assert "--author 'A. 1-1'" in run("fetch", "papers", "--author", f"A{PEOPLE.index('A. 1-1')}", "--most", "20")
    (query, *_) = (parse_qs(urlsplit(url).query) for url in server.asked("author.id:"))
    assert {*query["select"][0].split(","), "display_name"} == {*Record.model_fields, "cited_by_count"}
