"""A small stand-in for OpenAlex's API on loopback, over generated works."""

import json
import re
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from works import as_records, dated_works

HOME = "https://openalex.org/"
RECORDS = as_records(dated_works(0, 600))
PEOPLE = sorted({name for record in RECORDS for name in record["authors"]})
SPENT = 429, {"error": "Rate limit exceeded", "message": "Insufficient budget for today."}, {"Retry-After": "9999"}


def work_id(paper):
    """A book's id is dead."""
    return f"W{1000 + int(paper[1:])}" if paper[0] == "w" else f"W9{paper[4]}{paper[6:]}000"


def as_openalex(record):
    words = record["abstract"].split()
    return {
        "id": HOME + work_id(record["paper"]),
        "doi": f"https://doi.org/{record['doi']}",
        "title": record["title"],
        "publication_date": f"{record['date']}-15",
        "abstract_inverted_index": {word: [at for at, each in enumerate(words) if each == word] for word in words},
        "authorships": [
            {"author": {"id": f"{HOME}A{PEOPLE.index(name)}", "display_name": name}} for name in record["authors"]
        ],
        "referenced_works": [HOME + work_id(paper) for paper in record["references"]],
    }


def bare(url):
    return re.sub(r"^https://[^/]+/", "", url)


class StandIn(ThreadingHTTPServer):
    """`fault` gets each request's number from 1, and may give a status, a body and headers to send in its place."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.works = f"http://127.0.0.1:{self.server_port}", list(map(as_openalex, RECORDS))
        self.until, self.fault, self.merged, self.requests = "9999", lambda number: None, {}, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def asked(self, text):
        return [url for url, _ in self.requests if text in unquote(url)]

    def answer(self, url):
        path, query = unquote(urlsplit(url).path), {key: one for key, (one,) in parse_qs(urlsplit(url).query).items()}
        works = [work for work in self.works if work["publication_date"] <= self.until]
        cited = Counter(id for work in works for id in work["referenced_works"])
        works = [{"cited_by_count": cited[work["id"]]} | work for work in works]
        if len(url) > 4094 or int(query.get("per_page", 25)) > 100:
            return 400, {"error": "Too long"}, {}
        if name := path.removeprefix("/works/").removeprefix("doi:") if path.startswith("/works/") else "":
            if name in self.merged:
                return 301, {}, {"Location": f"/works/{self.merged[name]}"}
            found = [work for work in works if name in (bare(work["id"]), bare(work["doi"]))]
            return (200, found[0], {}) if found else (404, {"error": "Not found"}, {})
        words = set(re.findall(r"\w+", query.get("search", "").lower()))
        if path == "/authors":
            people = Counter(tuple(one["author"].values()) for work in works for one in work["authorships"])
            found = [{"id": id, "display_name": name, "works_count": count} for (id, name), count in people.items()]
            return (
                200,
                {"results": [one for one in found if words <= {*re.findall(r"\w+", one["display_name"].lower())}]},
                {},
            )
        works = [work for work in works if words <= set(re.findall(r"\w+", work["title"].lower()))]
        for key, _, given in (part.partition(":") for part in query.get("filter", "").split(",") if part):
            if key not in FIELDS or len(values := given.split("|")) > 100:
                return 400, {"error": "Invalid query"}, {}
            is_date = key == "from_publication_date"
            works = [
                one
                for one in works
                if (FIELDS[key](one) >= given if is_date else {*map(bare, FIELDS[key](one))} & {*values})
            ]
        if key := query.get("sort", "").removesuffix(":desc"):
            works.sort(key=lambda work: work[key], reverse=True)
        size, page = int(query.get("per_page", 25)), int(query.get("page", 1))
        return 200, {"meta": {"count": len(works)}, "results": works[(page - 1) * size : page * size]}, {}


FIELDS = {
    "openalex": lambda work: [work["id"]],
    "doi": lambda work: [work["doi"]],
    "cites": lambda work: work["referenced_works"],
    "author.id": lambda work: [one["author"]["id"] for one in work["authorships"]],
    "from_publication_date": lambda work: work["publication_date"],
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        status, body, headers = self.server.fault(len(self.server.requests)) or self.server.answer(self.path)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
