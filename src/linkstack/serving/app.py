"""The page's routes. A POST changes the collection and names the question, whose page the script then fetches."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from linkstack.bibliography.lists import Entry, ReadingList
from linkstack.bibliography.names import NamesakesError
from linkstack.bibliography.page import Templates
from linkstack.bibliography.writing import writer_for
from linkstack.collection.marks import table_of_decisions
from linkstack.collection.reading_lists import heading
from linkstack.collection.saved import SavedQuery, key_of
from linkstack.core.errors import InputError
from linkstack.core.read.dates import start_of
from linkstack.core.store.spreadsheets import with_text_cells
from linkstack.papers.graph.likeness import field_of
from linkstack.papers.recommend.stopping import CONFIDENCE, RECALL
from linkstack.serving.asking import question_of
from linkstack.serving.desk import Desk, Visit
from linkstack.serving.guards import LARGEST_REQUEST, guard

VIEWS = {"list": "List", "screen": "Screen", "marks": "Marks"}
LONGEST_LIST = 500
TOO_LARGE = f"A file may have up to {LARGEST_REQUEST // 10**6} MB. Give a larger one to `linkstack suggest --library`."


def app_for(desk: Desk, token: str) -> Flask:
    """The application, which answers only to those who have the token."""
    app, templates = Flask(__name__, static_folder=None), Templates(Path(__file__).with_name("page"))
    guard(app, token, templates.policy)
    constants = {"token": token, "views": VIEWS, "key_of": key_of, "collection": desk.folder.resolve().name}
    constants |= {"largest": LARGEST_REQUEST, "too_large": TOO_LARGE, "longest": LONGEST_LIST}

    @app.get("/")
    def page() -> str:
        view = request.args["view"] if request.args.get("view") in VIEWS else "list"
        with desk.visit() as visit:
            template, values = _contents(visit, request.args.get("q", ""), view)
            return templates.render(template, view=view, names=visit.history.names(), **constants, **values)

    @app.post("/ask")
    def ask() -> dict[str, str]:
        words, author, papers = (request.form.get(name, "") for name in ("words", "author", "papers"))
        with desk.visit() as visit:
            return {
                "q": visit.ask(question_of(visit.catalogue, words, author, papers, request.files.get("library"))).key
            }

    @app.post("/mark/<any(yes, no, read, clear):verdict>")
    def mark(verdict: Any) -> dict[str, str]:
        key, paper = request.form["q"], request.form["paper"]
        with desk.visit() as visit:
            saved = visit.mark(visit.question(key), paper, verdict)
        return {"q": saved.key}

    @app.post("/limit")
    def limit() -> dict[str, str]:
        key, limits = request.form["q"], _limits()
        with desk.visit() as visit:
            visit.history.keep(saved := visit.question(key).with_filters(**limits))
        return {"q": saved.key}

    @app.post("/name")
    def name() -> dict[str, str]:
        key, new = request.form["q"], request.form["name"]
        with desk.visit() as visit:
            return {"q": visit.name(visit.question(key), new).key}

    @app.post("/forget")
    def forget() -> dict[str, str]:
        key = request.form["q"]
        with desk.visit() as visit:
            visit.history.forget(visit.question(key))
        return {"q": ""}

    @app.post("/download/<any(ris, bib, csv):kind>")
    def download(kind: str) -> Response:
        key, papers = request.form["q"], request.form.get("papers", "").splitlines()
        with desk.visit() as visit:
            text = _file(visit, visit.question(key), papers, kind)
        return Response(text, mimetype="text/plain", headers={"Content-Disposition": "attachment"})

    @app.errorhandler(InputError)
    def refused(error: InputError) -> tuple[Any, int]:
        if isinstance(error, NamesakesError):
            return {"error": f"{error.summary} Which do you mean?", "authors": list(error.choices.items())}, 400
        return {"error": _sentence(error)}, 400

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[Any, int]:
        message = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
        is_opened = "text/html" in request.headers.get("Accept", "")
        return templates.render("refusal.html", error=message) if is_opened else {"error": message}, error.code or 500

    return app


def _contents(visit: Visit, key: str, view: str) -> tuple[str, dict[str, Any]]:
    """A template and its values. A question that gets no list keeps its page, so that its limits can be changed."""
    values: dict[str, Any] = {"saved": None, "error": ""}
    try:
        if not key:
            corpus = visit.collection.models.corpus("readers")
            return "start.html", values | {"records": field_of(corpus.graph).is_record.sum()}
        values["saved"] = saved = visit.question(key)
        values["heading"] = heading(saved, visit.catalogue)
        values["counts"] = Counter(mark.verdict for mark in visit.history.marks(saved))
        if view == "marks":
            return "marks.html", values | {"marked": visit.marked(saved)}
        if view == "screen":
            progress = visit.screened(saved)
            rule = {"recall": RECALL, "confidence": CONFIDENCE}
            return "screen.html", values | rule | {"progress": progress, "found": [0, *accumulate(progress.included)]}
        listed, notes, _ = visit.listed(saved)
        return "papers.html", values | {"listed": listed, "notes": notes, "interests": _by_interest(listed.entries)}
    except InputError as error:
        return "question.html" if values["saved"] else "desk.html", values | {"error": _sentence(error)}


def _by_interest(entries: Sequence[Entry]) -> dict[str, list[tuple[int, Entry]]]:
    """Each with its rank. Those that serve no one interest come last."""
    groups: dict[str, list[tuple[int, Entry]]] = {}
    for rank, entry in sorted(enumerate(entries, start=1), key=lambda ranked: not ranked[1].interest):
        groups.setdefault(entry.interest, []).append((rank, entry))
    return groups


def _limits() -> dict[str, Any]:
    dates = {name: request.form.get(name, "").strip() or None for name in ("since", "before")}
    for name, date in dates.items():
        start_of(date or 2000, f"“{name}”")
    if not 0 < (k := request.form.get("k", 0, int)) <= LONGEST_LIST:
        raise InputError(f"a list on this page may have 1 to {LONGEST_LIST} papers")
    return dates | {"k": k}


def _file(visit: Visit, saved: SavedQuery, papers: list[str], kind: str) -> str:
    if kind == "csv":
        decisions = table_of_decisions(visit.history.marks(saved), visit.catalogue)
        return "\ufeff" + with_text_cells(decisions).to_csv(index=False)  # without this mark, Excel garbles accents
    entries, keys = [visit.entry(saved, paper) for paper in papers], saved.draft.keys if saved.draft else ()
    return writer_for(Path(f"list.{kind}"))(ReadingList("", "", entries, [], taken_keys=keys))


def _sentence(error: InputError) -> str:
    message = str(error)
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) or "\n" in message else ".")
