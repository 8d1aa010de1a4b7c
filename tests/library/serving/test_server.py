"""Who is refused, and that no mark is lost."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import cycle, islice

import psutil
import requests

from collection_files import command
from served import BASE, RECORDS, exported_marks, serving, words_of_topic

NAME = words_of_topic(1)
PAPERS = [record["paper"] for record in RECORDS[: BASE - 1]]
POSTS = "ask", "mark/yes", "limit", "name", "forget", "download/csv"


def saved_query(server):
    return server.post("mark/yes", q=server.post("ask", words=NAME).json()["q"], paper=PAPERS[0]).json()["q"]


def test_a_request_with_no_token_a_foreign_origin_or_a_foreign_host_is_refused(project, server):
    fields = {"q": saved_query(server), "paper": PAPERS[1], "name": "other", "words": "topic", "k": 5}
    strangers = [{"Origin": origin} for origin in ("http://example.org", "null", "http://127.0.0.1:1")]
    strangers += [{"Host": host} for host in (f"example.org:{server.port}", "localhost.example.org", "localhost:1@a")]
    strangers += [{"Host": "example.org", "Origin": "http://example.org"}]
    attempts = [(headers, server.token) for headers in strangers]
    attempts += [({}, token) for token in (None, "", "é", server.token[:-1], server.token + "a")]
    for headers, token in attempts:
        for method, path in [("GET", ""), *(("POST", path) for path in POSTS)]:
            reply = requests.request(method, server.root + path, params={"token": token}, data=fields, headers=headers)
            assert reply.status_code == 403 and NAME not in reply.text and server.token not in reply.text
    assert exported_marks(project, NAME) == {PAPERS[0]: "yes"}

    own = server.get({"Host": "localhost:9000", "Origin": "http://localhost:9000"})
    assert NAME in own.text and not {"Set-Cookie", "Access-Control-Allow-Origin"} & own.headers.keys()
    assert requests.get(f"{server.root}forget", {"token": server.token}).status_code == 405
    listening = [each.laddr.ip for each in psutil.Process(server.process.pid).net_connections() if not each.raddr]
    assert set(listening) == {"127.0.0.1"}
    assert "cannot be used" in command(project, "serve", "earth", "--port", server.port, fails=True)

    reply = server.post("ask", {"library": ("a.bib", b"x" * 20_000_001)})
    assert reply.status_code == 413 and "up to 20 MB" in reply.json()["error"]
    reply = server.post("ask", {"library": ("../../escaped.txt", f"{RECORDS[5]['doi']}\n")})
    assert "Reading list for escaped.txt" in server.get(**reply.json()).text and not [*project.rglob("escaped*")]


def test_another_site_in_the_browser_can_neither_read_nor_change_even_with_the_token(
    project, server, browser, tmp_path
):
    key, page = saved_query(server), browser.new_page()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    script = """async ([page, forget, q]) => {
        await fetch(forget, {method: "POST", mode: "no-cors", body: new URLSearchParams({q})}).catch(() => {});
        const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src: page}));
        await new Promise((loaded) => (frame.onload = loaded));
        return fetch(page).then((reply) => reply.text(), () => "refused");
    }"""
    assert page.evaluate(script, [server.address, f"{server.root}forget?token={server.token}", key]) == "refused"
    assert not page.frames[1].url.startswith(server.root) and exported_marks(project, NAME) == {PAPERS[0]: "yes"}


def test_two_tabs_and_an_update_at_once_lose_no_mark(project, server):
    key, marks = server.post("ask", words=NAME).json()["q"], {}

    def tab(papers, value):
        """Both begin with the query that has no name yet."""
        for paper in cycle(papers):
            assert server.get(**server.post(f"mark/{value}", q=key, paper=paper).json()).ok
            marks[paper] = value
            if update.done() and len(marks) > 4:  # a quick update can end before the second mark
                return

    with ThreadPoolExecutor(3) as pool:
        update = pool.submit(command, project, "update", "earth", "later.jsonl")
        tabs = [pool.submit(tab, PAPERS[1::6], "yes"), pool.submit(tab, PAPERS[::6], "no")]
    assert [each.result() for each in tabs] == [None, None] and "New works: 20" in update.result()
    assert len(marks) > 4 and exported_marks(project, NAME) == marks
    assert f"{len(RECORDS)} records" in server.get().text


def test_a_kill_loses_no_mark_that_was_answered(project):
    answered, papers = [], iter(PAPERS[1:])
    for delay in (0.05, 0.13, 0.21):
        with serving(project) as server:
            key = saved_query(server)
            (killer := threading.Timer(delay, server.process.kill)).start()
            with suppress(requests.RequestException):
                for paper in islice(papers, 70):
                    server.post("mark/no", q=key, paper=paper).raise_for_status()
                    answered.append(paper)
            killer.join()
        assert set(answered) <= exported_marks(project, NAME).keys()
    assert answered
