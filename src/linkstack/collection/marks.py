"""What a reader has said of papers, for each of their saved questions."""

import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

import pandas as pd

from linkstack.bibliography.catalogue import Catalogue, described
from linkstack.bibliography.lists import names_of
from linkstack.bibliography.works import Work
from linkstack.collection.database import work_as_json, work_from_json
from linkstack.core.errors import InputError

Verdict = Literal["yes", "no", "read"]
_stored_work = lru_cache(20_000)(work_from_json)  # a screening reads all its marks at each step


class Mark(NamedTuple):
    """It keeps what was known of the work, by which that is found again if an update gives it another id."""

    work: Work
    verdict: Verdict
    time: str


def marks_of(connection: sqlite3.Connection, name: str) -> list[Mark]:
    """In the order in which they were made."""
    rows = connection.execute("SELECT work, verdict, time FROM marks WHERE name = ? ORDER BY rowid", [name])
    return [Mark(_stored_work(work), verdict, time) for work, verdict, time in rows]


def set_marks(
    connection: sqlite3.Connection,
    catalogue: Catalogue,
    name: str,
    entries: list[Work],
    verdict: Verdict | Literal["clear"],
) -> list[Work]:
    """Replace any earlier marks of these papers, under whichever id. Return the papers, each once."""
    ids = dict.fromkeys(found := catalogue.known_ids(entries))
    if "" in ids:
        raise InputError(f"{catalogue.folder} does not have {described(entries[found.index('')])}. Nothing was marked.")
    earlier = marks_of(connection, name)
    same = zip(earlier, catalogue.known_ids(each.work for each in earlier), strict=True)
    replaced = [(name, each.work.ids["paper"]) for each, id in same if id in ids]
    connection.executemany("DELETE FROM marks WHERE name = ? AND paper = ?", replaced)
    works, now = list(map(catalogue.work, ids)), datetime.now(UTC).isoformat(timespec="seconds")
    if verdict != "clear":
        rows = [(name, work.ids["paper"], work_as_json(work), verdict, now) for work in works]
        connection.executemany("REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", rows)
    return works


def as_they_are_now(marks: Sequence[Mark], catalogue: Catalogue) -> list[Mark]:
    """With what the collection now says of each work that it still has."""
    ids = catalogue.known_ids(each.work for each in marks)
    return [each._replace(work=catalogue.work(id)) if id else each for each, id in zip(marks, ids, strict=True)]


def table_of_decisions(marks: Sequence[Mark], catalogue: Catalogue) -> pd.DataFrame:
    """A row for each mark."""
    rows = []
    for work, verdict, time in as_they_are_now(marks, catalogue):
        authors = names_of(work, len(work.authors))
        rows.append((work.ids["paper"], verdict, time, work.title, authors, work.date[:4], work.venue, work.doi))
    return pd.DataFrame(rows, columns=["paper", "decision", "time", "title", "authors", "year", "venue", "doi"])
