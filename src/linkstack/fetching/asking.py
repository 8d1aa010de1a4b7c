"""The questions that a fetch puts to OpenAlex, and the works that they have brought."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from linkstack.bibliography.formats.openalex import Record, from_openalex
from linkstack.bibliography.works import Work
from linkstack.collection.database import work_as_json, work_from_json
from linkstack.core.errors import InputError
from linkstack.fetching.journal import Journal
from linkstack.fetching.service import LONGEST_URL, Service

HOME, PAGE = "https://openalex.org/", 100
FIELDS = ",".join([*(name for name in Record.model_fields if name != "display_name"), "cited_by_count"])
LISTED = {"select": FIELDS, "per_page": PAGE}
SEPARATORS = re.compile(r"[,|+]")  # a filter would split a DOI at these
ROOM_FOR_DATES = 100  # bytes of a URL, for a filter's other parts and the page


def id_of(work: Work) -> str:
    """Its id at OpenAlex, as a URL."""
    return work.ids["openalex"]


class OpenAlex:
    """Every reply goes through the journal. `works` has all that came, by id, in the order of their coming."""

    def __init__(self, service: Service, journal: Journal, on_reply: Callable[["OpenAlex"], None]) -> None:
        self.service, self._journal, self._on_reply = service, journal, on_reply
        self.works: dict[str, Work] = {}
        self.citations: dict[str, int] = {}  # how often each is cited in all of OpenAlex
        self.calls = 0  # for lists, whether they were paid for now or earlier

    def by_ids(self, ids: Sequence[str]) -> list[Work]:
        """Those that are alive."""
        return [work for batch in self.batches(ids) for work in self.listed(f"openalex:{joined(batch)}")]

    def by_dois(self, dois: Sequence[str]) -> list[Work]:
        """Those that the service has."""
        plain = [doi for doi in dois if not SEPARATORS.search(doi)]
        found = [work for batch in self.batches(plain) for work in self.listed(f"doi:{joined(batch)}")]
        return found + [work for doi in dois if SEPARATORS.search(doi) for work in self.one(f"doi:{doi}")]

    def one(self, name: str) -> list[Work]:
        """The work of this id or `doi:`, or none. It is free, and follows an id that was merged into another."""
        path, parameters = f"/works/{name.removeprefix(HOME)}", {"select": FIELDS}
        fits = len(self.service.address(path, parameters)) <= LONGEST_URL
        return self._kept(self._reply(path, parameters)) if fits else []

    def listed(self, filters: str = "", pages: int = 1, keep: bool = True, **more: str) -> list[Work]:
        """The first pages of a list. They go by number, since a cursor may have expired when a fetch goes on."""
        found: list[Work] = []
        for page in range(1, pages + 1):
            reply = self._reply("/works", ({"filter": filters} if filters else {}) | more | LISTED | {"page": page})
            found += self._kept(reply) if keep else self._read(reply)
            self.calls += 1
            if not reply["works"] or page * PAGE >= reply["count"]:
                break
        return found

    def people(self, name: str) -> list[dict[str, Any]]:
        """The records of the authors who may have this name."""
        select = "id,display_name,works_count,last_known_institutions"
        return self._reply("/authors", {"search": name, "select": select})["results"]

    def batches(self, values: Iterable[str]) -> Iterator[list[str]]:
        """As many at a time as one filter and one URL take."""
        batch: list[str] = []
        empty = len(self.service.address("/works", {"filter": ""} | LISTED)) + ROOM_FOR_DATES
        size, nothing = empty, len(self.service.address("", {"": ""}))
        for value in values:
            length = len(self.service.address("", {"": f"{value.removeprefix(HOME)}|"})) - nothing
            if batch and (len(batch) == PAGE or size + length > LONGEST_URL):
                yield batch
                batch, size = [], empty
            if size + length <= LONGEST_URL:
                batch.append(value)
                size += length
        if batch:
            yield batch

    def keep(self, work: Work) -> None:
        """Add a work that was listed without being kept."""
        self.works.setdefault(id_of(work), work)

    def _read(self, reply: Mapping[str, Any]) -> list[Work]:
        """The reply's works. It notes how often each is cited."""
        counted = [(work_from_json(text), count) for text, count in reply["works"]]
        self.citations |= {id_of(work): count for work, count in counted}
        return [work for work, _ in counted]

    def _kept(self, reply: Mapping[str, Any]) -> list[Work]:
        works = self._read(reply)
        for work in works:
            self.keep(work)
        self._on_reply(self)
        return works

    def _reply(self, path: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
        url = self.service.address(path, parameters)
        if len(url) > LONGEST_URL:
            raise InputError(f"a search or a name is too long for OpenAlex, which takes URLs of {LONGEST_URL:,} bytes")
        if (reply := self._journal.reply(url)) is None:
            reply = _shortened(path, self.service.get(path, parameters))
            self._journal.note(url, reply)
        return reply


def joined(values: Iterable[str]) -> str:
    """For a filter, in which any of them will do."""
    return "|".join(value.removeprefix(HOME) for value in values)


def _shortened(path: str, body: dict[str, Any] | None) -> dict[str, Any]:
    """What the journal keeps of a reply."""
    records = [] if body is None else [body] if path.startswith("/works/") else body.get("results") or []
    if path == "/authors":
        return {"results": [record for record in records if record.get("id")]}
    works = []
    for record in records:
        with suppress(ValidationError):  # one odd record must not stop every fetch that meets it
            if work := from_openalex(record):
                works.append([work_as_json(work), record.get("cited_by_count") or 0])
    return {"works": works, "count": ((body or {}).get("meta") or {}).get("count") or 0}
