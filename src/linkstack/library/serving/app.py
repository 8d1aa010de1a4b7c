"""The page's routes. A POST changes the collection and names the query, whose page the script then fetches."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from linkstack.common.errors import InputError
from linkstack.common.read.dates import start_of
from linkstack.common.store.spreadsheets import with_text_cells
from linkstack.common.wording import counted
from linkstack.graph.index import index_of
from linkstack.library.catalogue import described
from linkstack.library.collection.marks import by_paper, table_of_marks
from linkstack.library.collection.reading_lists import heading
from linkstack.library.formats.writing import writer_for
from linkstack.library.lists import Entry, ReadingList
from linkstack.library.matching.namesakes import NamesakesError
from linkstack.library.page import Templates
from linkstack.library.serving.form import query_of
from linkstack.library.serving.guards import LARGEST_REQUEST, guard
from linkstack.library.serving.session import Session
from linkstack.library.serving.visit import OutdatedError, Query, Visit
from linkstack.recommend.feedback.stopping import CONFIDENCE, RECALL

TABS = {"list": "List", "screen": "Screen", "marks": "Marks"}
LONGEST_LIST = 500
TOO_LARGE = f"A file may have up to {LARGEST_REQUEST // 10**6} MB. Give a larger one to `linkstack suggest --library`."


def app_for(session: Session, token: str) -> Flask:
    """The application, which answers only to those who have the token."""
    app, templates = Flask(__name__, static_folder=None), Templates(Path(__file__).with_name("page"))
    guard(app, token, templates.policy)
    constants = {
        "token": token,
        "tabs": TABS,
        "counted": counted,
        "described": described,
        "collection": session.folder.resolve().name,
    }
    constants |= {"largest": LARGEST_REQUEST, "too_large": TOO_LARGE, "longest": LONGEST_LIST}

    @app.get("/")
    def page() -> str:
        tab = request.args["tab"] if request.args.get("tab") in TABS else "list"
        with session.visit() as visit:
            template, values = _contents(visit, request.args.get("q", ""), tab)
            values |= {"tab": tab, "addresses": visit.history.addresses(), "version": visit.memory.version}
            return templates.render(template, **constants, **values)

    @app.post("/ask")
    def ask() -> dict[str, str]:
        words, author, papers = (request.form.get(name, "") for name in ("words", "author", "papers"))
        uploads = list(filter(None, request.files.getlist("library")))
        with session.visit() as visit:
            return {"q": visit.ask(query_of(visit.catalogue, words, author, papers, uploads)).address}

    @app.post("/mark/<any(yes, no, read, clear):value>")
    def mark(value: Any) -> dict[str, Any]:
        with session.visit() as visit:
            query = _query(visit)
            shown = visit.as_shown(query, request.form["paper"], request.form.get("version", 0, int))
            query, has_changed = visit.mark(query, shown, value, request.form.get("was"))
        return {"q": query.address, **({} if has_changed else {"unchanged": "yes"})}

    @app.post("/limit")
    def limit() -> dict[str, str]:
        with session.visit() as visit:
            address, saved = _query(visit)
            return {"q": visit.keep(Query(address, saved.with_filters(**_limits()))).address}

    @app.post("/name")
    def name() -> dict[str, str]:
        with session.visit() as visit:
            return {"q": visit.name(_query(visit), request.form["name"]).address}

    @app.post("/forget")
    def forget() -> dict[str, str]:
        with session.visit() as visit:
            return {"q": "", "left": " ".join(visit.forget(_query(visit)))}

    @app.post("/download/<any(ris, bib, csv):kind>")
    def download(kind: str) -> Response:
        with session.visit() as visit:
            text = _file(visit, _query(visit), request.form.get("papers", "").splitlines(), kind)
        return Response(text, mimetype="text/plain", headers={"Content-Disposition": "attachment"})

    @app.errorhandler(InputError)
    def refused(error: InputError) -> tuple[Any, int]:
        if isinstance(error, NamesakesError):
            return {"error": f"{error.summary} Which do you mean?", "authors": list(error.choices.items())}, 400
        if "text/html" in request.headers.get("Accept", ""):
            return templates.render("refusal.html", error=_sentence(error)), 400
        return {"error": _sentence(error)}, 409 if isinstance(error, OutdatedError) else 400

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[Any, int]:
        message = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
        is_opened = "text/html" in request.headers.get("Accept", "")
        return templates.render("refusal.html", error=message) if is_opened else {"error": message}, error.code or 500

    return app


def _query(visit: Visit) -> Query:
    return visit.query(request.form["q"])


def _contents(visit: Visit, address: str, tab: str) -> tuple[str, dict[str, Any]]:
    """A template and its values. A query that gets no list keeps its page, so that its limits can be changed."""
    values: dict[str, Any] = {"saved": None, "q": "", "error": ""}
    try:
        if not address:
            corpus = visit.collection.models.corpus("readers")
            return "start.html", values | {"records": index_of(corpus.graph).is_record.sum()}
        query = visit.query(address)
        present, lost = by_paper(visit.history.marks(query.saved), visit.catalogue)
        values |= {"q": query.address, "saved": query.saved, "marks": len(present) + len(lost)}
        values["heading"] = heading(query.saved, visit.catalogue)
        if tab == "marks":
            return "marks.html", values | dict(zip(("marked", "lost"), visit.marked(query), strict=True))
        if tab == "screen":
            progress = visit.screened(query)
            rule = {"recall": RECALL, "confidence": CONFIDENCE}
            return "screen.html", values | rule | {"progress": progress, "found": [0, *accumulate(progress.included)]}
        found = visit.listed(query)
        return "papers.html", values | found._asdict() | {"interests": _by_interest(found.listed.entries)}
    except InputError as error:
        return "query.html" if values["saved"] else "session.html", values | {"error": _sentence(error)}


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


def _file(visit: Visit, query: Query, papers: list[str], kind: str) -> str:
    saved, version = query.saved, request.form.get("version", 0, int)
    if kind == "csv":
        marks = table_of_marks(visit.history.marks(saved), visit.catalogue)
        return "\ufeff" + with_text_cells(marks).to_csv(index=False)  # without this mark, Excel garbles accents
    entries = [visit.as_shown(query, paper, version).entry for paper in papers]
    keys = saved.draft.keys if saved.draft else ()
    return writer_for(Path(f"list.{kind}"))(ReadingList("", "", entries, [], taken_keys=keys))


def _sentence(error: InputError) -> str:
    message = str(error)
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) or "\n" in message else ".")
