"""The page's routes. A POST changes the collection and names the question, whose page the script then fetches."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from linkstack.library.catalogue import described
from linkstack.library.lists import Entry, ReadingList
from linkstack.library.matching.namesakes import NamesakesError
from linkstack.library.page import Templates
from linkstack.library.formats.writing import writer_for
from linkstack.library.collection.marks import by_paper, table_of_decisions
from linkstack.library.collection.reading_lists import heading
from linkstack.common.errors import InputError
from linkstack.common.read.dates import start_of
from linkstack.common.store.spreadsheets import with_text_cells
from linkstack.common.wording import counted
from linkstack.graph.query_similarity import field_of
from linkstack.recommend.feedback.stopping import CONFIDENCE, RECALL
from linkstack.library.serving.form import question_of
from linkstack.library.serving.session import Desk
from linkstack.library.serving.guards import LARGEST_REQUEST, guard
from linkstack.library.serving.visit import OutdatedError, Question, Visit

VIEWS = {"list": "List", "screen": "Screen", "marks": "Marks"}
LONGEST_LIST = 500
TOO_LARGE = f"A file may have up to {LARGEST_REQUEST // 10**6} MB. Give a larger one to `linkstack suggest --library`."


def app_for(desk: Desk, token: str) -> Flask:
    """The application, which answers only to those who have the token."""
    app, templates = Flask(__name__, static_folder=None), Templates(Path(__file__).with_name("page"))
    guard(app, token, templates.policy)
    constants = {
        "token": token,
        "views": VIEWS,
        "counted": counted,
        "described": described,
        "collection": desk.folder.resolve().name,
    }
    constants |= {"largest": LARGEST_REQUEST, "too_large": TOO_LARGE, "longest": LONGEST_LIST}

    @app.get("/")
    def page() -> str:
        view = request.args["view"] if request.args.get("view") in VIEWS else "list"
        with desk.visit() as visit:
            template, values = _contents(visit, request.args.get("q", ""), view)
            values |= {"view": view, "addresses": visit.history.addresses(), "version": visit.memory.version}
            return templates.render(template, **constants, **values)

    @app.post("/ask")
    def ask() -> dict[str, str]:
        words, author, papers = (request.form.get(name, "") for name in ("words", "author", "papers"))
        uploads = list(filter(None, request.files.getlist("library")))
        with desk.visit() as visit:
            return {"q": visit.ask(question_of(visit.catalogue, words, author, papers, uploads)).address}

    @app.post("/mark/<any(yes, no, read, clear):verdict>")
    def mark(verdict: Any) -> dict[str, Any]:
        with desk.visit() as visit:
            question = _question(visit)
            shown = visit.as_shown(question, request.form["paper"], request.form.get("version", 0, int))
            question, has_changed = visit.mark(question, shown, verdict, request.form.get("was"))
        return {"q": question.address, **({} if has_changed else {"unchanged": "yes"})}

    @app.post("/limit")
    def limit() -> dict[str, str]:
        with desk.visit() as visit:
            address, saved = _question(visit)
            return {"q": visit.keep(Question(address, saved.with_filters(**_limits()))).address}

    @app.post("/name")
    def name() -> dict[str, str]:
        with desk.visit() as visit:
            return {"q": visit.name(_question(visit), request.form["name"]).address}

    @app.post("/forget")
    def forget() -> dict[str, str]:
        with desk.visit() as visit:
            return {"q": "", "left": " ".join(visit.forget(_question(visit)))}

    @app.post("/download/<any(ris, bib, csv):kind>")
    def download(kind: str) -> Response:
        with desk.visit() as visit:
            text = _file(visit, _question(visit), request.form.get("papers", "").splitlines(), kind)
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


def _question(visit: Visit) -> Question:
    return visit.question(request.form["q"])


def _contents(visit: Visit, address: str, view: str) -> tuple[str, dict[str, Any]]:
    """A template and its values. A question that gets no list keeps its page, so that its limits can be changed."""
    values: dict[str, Any] = {"saved": None, "q": "", "error": ""}
    try:
        if not address:
            corpus = visit.collection.models.corpus("readers")
            return "start.html", values | {"records": field_of(corpus.graph).is_record.sum()}
        question = visit.question(address)
        present, lost = by_paper(visit.history.marks(question.saved), visit.catalogue)
        values |= {"q": question.address, "saved": question.saved, "marks": len(present) + len(lost)}
        values["heading"] = heading(question.saved, visit.catalogue)
        if view == "marks":
            return "marks.html", values | dict(zip(("marked", "lost"), visit.marked(question), strict=True))
        if view == "screen":
            progress = visit.screened(question)
            rule = {"recall": RECALL, "confidence": CONFIDENCE}
            return "screen.html", values | rule | {"progress": progress, "found": [0, *accumulate(progress.included)]}
        found = visit.listed(question)
        return "papers.html", values | found._asdict() | {"interests": _by_interest(found.listed.entries)}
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


def _file(visit: Visit, question: Question, papers: list[str], kind: str) -> str:
    saved, version = question.saved, request.form.get("version", 0, int)
    if kind == "csv":
        decisions = table_of_decisions(visit.history.marks(saved), visit.catalogue)
        return "\ufeff" + with_text_cells(decisions).to_csv(index=False)  # without this mark, Excel garbles accents
    entries = [visit.as_shown(question, paper, version).entry for paper in papers]
    keys = saved.draft.keys if saved.draft else ()
    return writer_for(Path(f"list.{kind}"))(ReadingList("", "", entries, [], taken_keys=keys))


def _sentence(error: InputError) -> str:
    message = str(error)
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) or "\n" in message else ".")
