"""The page's routes. A POST changes the collection and names the query, whose page the script then fetches."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from linkstack.common.errors import InputError
from linkstack.common.read.dates import start_of
from linkstack.common.store.spreadsheets import as_csv
from linkstack.common.wording import counted
from linkstack.graph.index import index_of
from linkstack.library.catalogue import described
from linkstack.library.collection.database import DamagedError
from linkstack.library.collection.marks import MARK_VALUES, Remarks, Round, Said, mark_counts
from linkstack.library.collection.reading_lists import heading
from linkstack.library.formats.labels import ABSTRACT, CONSENSUS, FULL_TEXT
from linkstack.library.formats.writing import writer_for
from linkstack.library.lists import Entry, ReadingList
from linkstack.library.matching.namesakes import NamesakesError
from linkstack.library.page import Templates
from linkstack.library.review.mark_tables import table_of_marks
from linkstack.library.review.screeners import LONGEST, checked, needs_a_name, rename_screener, screeners_of
from linkstack.library.reviewers.conflicts import YEARS
from linkstack.library.serving.duplicates import choose
from linkstack.library.serving.form import query_of, uploaded_marks
from linkstack.library.serving.guards import LARGEST_REQUEST, guard
from linkstack.library.serving.reviewers import ReviewerFinder
from linkstack.library.serving.reviewing import STEPS, add_marks, sheet_for, zipped_report
from linkstack.library.serving.session import Session
from linkstack.library.serving.visit import OutdatedError, Query, Visit

TABS = {"list": "List", "new": "New", "screen": "Screen", "marks": "Marks"}
LONGEST_LIST = 500
TOO_LARGE = f"A file may have up to {LARGEST_REQUEST // 10**6} MB. Give a larger one to `linkstack suggest --library`."


def app_for(session: Session, token: str, model: str | None = None) -> Flask:
    """The application, which answers only to those who have the token. `model` is for finding reviewers."""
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
    constants |= {"steps": {tab: label for tab, (label, _) in STEPS.items()}, "longest_remark": LONGEST}

    @app.get("/")
    def page() -> str:
        tab = request.args["tab"] if request.args.get("tab") in (*TABS, *STEPS) else "list"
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

    @app.post(f"/mark/<any({', '.join(MARK_VALUES)}):value>")
    def mark(value: Any) -> dict[str, Any]:
        with session.visit() as visit:
            query, form = _query(visit), request.form
            visit, said = (
                _screeners(visit, query),
                Said(value, checked({k: form[k] for k in Remarks._fields if k in form})),
            )
            stage = FULL_TEXT if form.get("stage") == FULL_TEXT else ABSTRACT
            round = Round(CONSENSUS if form.get("resolves") else visit.screener, stage)
            shown = visit.as_shown(query, form["paper"], form.get("version", 0, int))
            query, has_changed = visit.mark(query, shown, round, said, form.get("was"))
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

    @app.post("/claim")
    def claim() -> dict[str, str]:
        with session.visit() as visit:
            rename_screener(visit.connection, (query := _query(visit)).saved.name, "", request.form["by"])
        return {"q": query.address}

    @app.post("/colleague")
    def colleague() -> dict[str, str]:
        papers = uploaded_marks(request.files["marks"])
        with session.visit() as visit:
            query = _query(visit)
            return {"q": query.address, "said": "\n".join(add_marks(visit, query, papers, request.form["colleague"]))}

    @app.post("/duplicates/<any(split, merge, different):choice>")
    def duplicates(choice: str) -> dict[str, str]:
        return {"said": choose(session.folder, choice)}

    finder = ReviewerFinder(session, model)

    @app.post("/reviewers")
    def reviewers() -> dict[str, str]:
        return finder.answer(templates)

    @app.post("/forget")
    def forget() -> dict[str, str]:
        with session.visit() as visit:
            return {"q": "", "left": " ".join(visit.forget(_query(visit)))}

    @app.post("/download/<any(ris, bib, csv, sheet, zip):kind>")
    def download(kind: str) -> Response:
        with session.visit() as visit:
            query = _query(visit)
            content = _file(_screeners(visit, query), query, request.form.get("papers", "").splitlines(), kind)
        return Response(
            content,
            mimetype="application/zip" if kind == "zip" else "text/plain",
            headers={"Content-Disposition": "attachment"},
        )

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


def _screeners(visit: Visit, query: Query) -> Visit:
    return visit.by(query, request.values.get("by", ""))


def _contents(visit: Visit, address: str, tab: str) -> tuple[str, dict[str, Any]]:
    """A template and its values. A query that gets no list keeps its page, so that its limits can be changed."""
    values: dict[str, Any] = {"saved": None, "q": "", "by": "", "error": ""}
    try:
        if request.args.get("tab") == "reviewers":
            return "reviewers.html", values | {"years": YEARS}
        if not address:
            corpus = visit.collection.models.corpus("readers")
            return "start.html", values | {"records": index_of(corpus.graph).is_record.sum()}
        query = visit.query(address)
        visit = _screeners(visit, query)
        values |= _about(visit, query)
        if tab == "marks":
            return "marks.html", values | visit.marked(query)
        if tab == "new":
            return "new.html", values | {"alerts": visit.alerts(query)}
        if tab in STEPS:
            template, its_values = STEPS[tab][1](visit, query)
            return template, values | its_values | {"other_versions": visit.search().other_versions}
        found = visit.listed(query)
        return "papers.html", values | found._asdict() | {"interests": _by_interest(found.listed.entries)}
    except InputError as error:
        template = "session.html" if not values["saved"] else "review.html" if tab in STEPS else "query.html"
        return template, values | {"error": _sentence(error)}


def _about(visit: Visit, query: Query) -> dict[str, Any]:
    """What every tab of a query shows."""
    name, by = query.saved.name, visit.screener
    counts = mark_counts(visit.connection, name)
    waiting = 0
    with suppress(DamagedError):  # which only their own tab then reports
        waiting = len(visit.waiting(query))
    address = {"token": request.args["token"], "q": query.address} | ({"by": by} if by else {})
    return {
        "q": query.address,
        "saved": query.saved,
        "heading": heading(query.saved, visit.catalogue),
        "link_to": lambda tab: f"?{urlencode(address | {'tab': tab})}",
        "by": by,
        "marks": counts[Round(by)],
        "waiting": waiting,
        "all_marks": counts.total(),
        "nameless_marks": sum(count for round, count in counts.items() if not round.screener),
        "screeners": screeners_of(visit.connection, name),
        "needs_a_name": not by and needs_a_name(visit.connection, name),
    }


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


def _file(visit: Visit, query: Query, papers: list[str], kind: str) -> str | bytes:
    saved, version = query.saved, request.form.get("version", 0, int)
    if kind == "zip":
        return zipped_report(visit, query)
    if kind == "sheet":
        return sheet_for(visit.by(query, request.form["colleague"]), query)
    if kind == "csv":
        own = [mark for mark in visit.history.marks(saved) if mark.round.screener == visit.screener]
        return as_csv(table_of_marks(saved, own, visit.catalogue, visit.screener))
    entries = [visit.as_shown(query, paper, version).entry for paper in papers]
    keys = saved.draft.keys if saved.draft else ()
    return writer_for(Path(f"list.{kind}"))(ReadingList("", "", entries, [], taken_keys=keys))


def _sentence(error: InputError) -> str:
    message = str(error)
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) or "\n" in message else ".")
