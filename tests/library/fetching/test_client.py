"""The client's answer to each thing that the service may do, and the queries that it puts."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from linkstack.common.errors import InputError
from linkstack.library.fetching.journal import journal_of
from linkstack.library.fetching.lookups import HOME, OpenAlex
from linkstack.library.fetching.service import ATTEMPTS, Service, StoppedError
from linkstack.library.fetching.starting import author_filter, by_identifiers, by_title
from linkstack.library.works import Person, Work
from stand_in import PEOPLE, SPENT, StandIn


@pytest.fixture
def openalex(server):
    with ExitStack() as stack:
        yield OpenAlex(Service(), stack.enter_context(journal_of(Path("data"))), lambda _: None)


def waits(server):
    return [pause for pause in server.pauses if pause > 0.2]


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (400, {"error": "Invalid query", "message": "No such field"}, "400 Invalid query No such field"),
        (401, {"error": "Bad key"}, "Check OPENALEX_API_KEY"),
        (403, {"error": "No access"}, "403 No access"),
        (429, {"error": "Plan upgrade required", "message": "Paid"}, "Plan upgrade required"),
        (404, b"<html>", "answered 404"),
    ],
)
def test_a_fault_that_will_not_pass_is_told_and_never_retried(server, status, body, said):
    server.fault = lambda _: (status, body, {"Retry-After": "1"})
    with pytest.raises(InputError, match=said) as caught:
        Service().get("/works", {})
    assert len(server.requests) == 1 and not isinstance(caught.value, StoppedError)


def test_a_spent_budget_stops_at_once(server):
    server.fault = lambda _: SPENT
    with pytest.raises(StoppedError, match=r"credits .* are spent.*free key"):
        Service().get("/works", {})
    assert len(server.requests) == 1 and not waits(server)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ((429, {"error": "Rate limit exceeded"}, {"Retry-After": "7"}), [7, 7]),
        *(((status, b"<html>", {}), [0.5, 1]) for status in (500, 503, 504)),
        ((200, b'{"results": [', {}), [0.5, 1]),
    ],
)
def test_a_passing_fault_is_waited_out_but_not_for_ever(server, fault, expected):
    server.fault = lambda number: fault if number < 3 else None
    assert len(Service().get("/works", {})["results"]) == 25 and waits(server) == expected
    server.fault = lambda _: fault
    with pytest.raises(StoppedError):
        Service().get("/works", {})
    assert len(server.requests) == 3 + ATTEMPTS


def test_a_dead_network_stops_it(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(StoppedError, match="cannot be reached"):
        Service().get("/works", {})


def test_a_merged_id_is_followed_and_a_dead_one_is_missed(server, openalex):
    server.merged["W5"] = "W1007"
    found = by_identifiers(openalex, [Work(ids={"openalex": HOME + id}) for id in ("W5", "W6", "W1001")])
    assert [work and work.doi for work in found] == ["10.1000/w7", None, "10.1000/w1"]


def test_the_key_does_not_follow_a_redirect_to_another_server_or_cross_a_network_in_the_clear(server, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "secret\n")
    with StandIn() as other:
        server.fault = lambda _: (301, {}, {"Location": f"{other.url}/works"})
        Service().get("/works", {})
        other.shutdown()
    assert [server.requests[0][1], other.requests[0][1]] == ["Bearer secret", None]
    monkeypatch.setenv("OPENALEX_URL", "http://example.invalid")
    with pytest.raises(InputError, match="https"):
        Service()


def test_dois_with_separators_are_asked_alone_and_long_ones_in_urls_that_fit(server, openalex):
    dois = ["10.1000/a,b", "10.1000/a|b", "10.1000/(a)#b?c;<d>", *(f"10.1000/{'é' * 12}{n}" for n in range(150))]
    for work, doi in zip(server.works, dois, strict=False):
        work["doi"] = f"https://doi.org/{doi}"
    assert {work.doi for work in openalex.by_dois([*dois, "10.1000/" + "x" * 5000])} == set(dois)
    assert len(server.asked("/works/doi:")) == 2 and 3500 < max(len(url) for url, _ in server.requests) <= 4094


def test_an_empty_page_ends_a_list_and_an_odd_record_is_passed_over(server, openalex):
    server.works[0]["authorships"] = "none"
    server.fault = lambda number: (200, {"meta": {"count": 600}, "results": []}, {}) if number == 2 else None
    assert len(openalex.listed(pages=6)) == 99 and len(server.requests) == 2


def test_a_title_is_matched_only_beyond_doubt(server, openalex):
    title = "Melt ponds: a review of their growth on sea ice"
    for work, name in zip(server.works, ("Ann Alfa", "Bob Bravo"), strict=False):
        work |= {"title": title, "authorships": [{"author": {"id": f"{HOME}A{name[0]}", "display_name": name}}]}

    def found(**fields):
        work = by_title(openalex, Work(**{"title": title, "date": "2010"} | fields), {})
        return work and work.doi

    assert found(authors=[Person("Bravo, B.")]) == "10.1000/w1"
    assert found() is found(authors=[Person("Kilo, K.")]) is found(authors=[Person("Alfa, A.")], date="1990") is None
    assert found(title="Melt ponds", authors=[Person("Alfa, A.")]) is None and list(openalex.works) == [HOME + "W1001"]


def test_an_author_goes_by_id_orcid_or_a_name_that_fits_one_person(server, openalex):
    assert author_filter(openalex, HOME + "A12") == "author.id:A12"
    assert author_filter(openalex, "https://orcid.org/0000-0002-1825-0097") == "author.orcid:0000-0002-1825-0097"
    assert author_filter(openalex, "A. 1-1") == f"author.id:A{PEOPLE.index('A. 1-1')}"
    with pytest.raises(InputError, match=r"several people fit(?s:.*)A\d+, A. 3-1, \d+ works"):
        author_filter(openalex, "A. 1-3")
    with pytest.raises(InputError, match="nobody called"):
        author_filter(openalex, "Zulu")
