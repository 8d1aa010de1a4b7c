"""What a reader has said of papers, for each of their saved questions."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from linkstack.bibliography.works import Work
from linkstack.collection.database import work_as_json, work_from_json

Verdict = Literal["yes", "no", "read"]


class Mark(NamedTuple):
    """It keeps what was known of the work, by which that is found again if an update gives it another id."""

    work: Work
    verdict: Verdict
    time: str


def marks_of(connection: sqlite3.Connection, name: str) -> list[Mark]:
    """In the order in which they were made."""
    rows = connection.execute("SELECT work, verdict, time FROM marks WHERE name = ? ORDER BY rowid", [name])
    return [Mark(work_from_json(work), verdict, time) for work, verdict, time in rows]


def set_marks(connection: sqlite3.Connection, name: str, works: Iterable[Work], verdict: Verdict) -> None:
    """Each replaces any earlier mark under its id."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows = [(name, work.ids["paper"], work_as_json(work), verdict, now) for work in works]
    connection.executemany("REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", rows)


def remove_marks(connection: sqlite3.Connection, name: str, marks: Iterable[Mark]) -> None:
    """Take these back."""
    rows = [(name, mark.work.ids["paper"]) for mark in marks]
    connection.executemany("DELETE FROM marks WHERE name = ? AND paper = ?", rows)
