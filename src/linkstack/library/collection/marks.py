"""What a reader has said of papers, for each of their saved queries."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

import pandas as pd
from pydantic import TypeAdapter

from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.database import undamaged, work_as_json
from linkstack.library.lists import names_of
from linkstack.library.works import Work

MarkValue = Literal["yes", "no", "read", "clear"]  # a mark that is cleared keeps its place, should it be made again
MARK_VALUES: tuple[MarkValue, ...] = get_args(MarkValue)
FORMER = "former"  # the source of the id that a lost work had
EXPORTED = "paper,decision,time,title,authors,year,venue,doi,abstract,included,as_exported"
_stored_work = lru_cache(20_000)(TypeAdapter(Work).validate_json)  # a screening reads all its marks at each step


class Draw(NamedTuple):
    """How a screening came to offer a record: from which pool, and how many of that were unread."""

    pool: str
    unread: int


class Mark(NamedTuple):
    """Its work is as the catalogue last gave it, and has no id `paper` while the collection lacks it."""

    work: Work
    value: MarkValue
    time: str
    draw: Draw | None = None  # if it is a mark on the record that a screening offered
    number: int = 0  # its row
    cleared_after: int = 0  # for one that is cleared: the last row that there was then


def marks_of(connection: sqlite3.Connection, name: str) -> list[Mark]:
    """All of a query's, cleared ones too, in the order in which they were first made."""
    chosen = "SELECT work, verdict, time, pool, unread, number, cleared_after FROM marks WHERE name = ? ORDER BY number"
    with undamaged(f"a mark of {name!r}", "Restore the collection from a copy, or `linkstack forget` the query."):
        return [
            Mark(
                _stored_work(work), MARK_VALUES[MARK_VALUES.index(value)], time, pool and Draw(pool, int(unread)), *rows
            )
            for work, value, time, pool, unread, *rows in connection.execute(chosen, [name])
        ]


def grouped(marks: Sequence[Mark], papers: Sequence[str]) -> dict[str, list[Mark]]:
    """By the paper that each is now on. Where papers have become one, the mark that counts comes first."""
    groups = defaultdict(list)
    for mark, paper in zip(marks, papers, strict=True):
        groups[paper].append(mark)
    for some in (some for paper, some in groups.items() if paper):
        some.sort(key=lambda mark: (mark.value in ("yes", "no"), mark.value == "read", mark.time, mark.number))
        some.reverse()
    return dict(groups)


def by_paper(marks: Sequence[Mark], catalogue: Catalogue) -> tuple[dict[str, Mark], list[Mark]]:
    """Each marked paper's one mark, in order. And the marks of the papers that the collection no longer has."""
    marks = [mark for mark in marks if mark.value != "clear"]
    groups = grouped(marks, catalogue.ids_now([mark.work for mark in marks]))
    lost = groups.pop("", [])
    return dict(sorted(((paper, some[0]) for paper, some in groups.items()), key=lambda one: one[1].number)), lost


def as_they_are_now(marks: Sequence[Mark], catalogue: Catalogue) -> list[Mark]:
    """One for each paper, with what the collection now says of it, and then the lost ones."""
    present, lost = by_paper(marks, catalogue)
    now = [mark._replace(work=catalogue.work(id)) if catalogue.has(id) else mark for id, mark in present.items()]
    return [*now, *(mark._replace(work=without_id(mark.work)) for mark in lost)]


def set_marks(
    connection: sqlite3.Connection,
    catalogue: Catalogue,
    name: str,
    values: Mapping[str, MarkValue],
    draw: Draw | None = None,
) -> dict[str, MarkValue]:
    """Mark papers, by their ids, and return the marks that they had. A correction stays where the mark was."""
    marks, now = marks_of(connection, name), datetime.now(UTC).isoformat(timespec="seconds")
    groups, before = grouped(marks, catalogue.ids_now([mark.work for mark in marks])), dict[str, MarkValue]()
    last = marks[-1].number if marks else 0
    for paper, value in values.items():
        earlier = groups.get(paper, [])
        before[paper] = earlier[0].value if earlier else "clear"
        if value == before[paper]:
            continue
        mark = Mark(catalogue.work(paper), value, now, draw, cleared_after=last if value == "clear" else 0)
        is_drawn_anew = draw and earlier and not (earlier[0].draw and earlier[0].draw.pool == draw.pool)
        if earlier and not (is_drawn_anew and before[paper] == "clear"):
            mark = mark._replace(draw=earlier[0].draw, number=earlier[0].number)
        delete_marks(connection, earlier)
        store_mark(connection, name, mark)
    return before


def store_mark(connection: sqlite3.Connection, name: str, mark: Mark) -> None:
    """In its own row, or at the end if it has none."""
    row = mark.number or None, name, work_as_json(mark.work), mark.value, mark.time, *(mark.draw or (None, None))
    connection.execute("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*row, mark.cleared_after])


def delete_marks(connection: sqlite3.Connection, marks: Sequence[Mark]) -> None:
    """For good."""
    connection.executemany("DELETE FROM marks WHERE number = ?", [[mark.number] for mark in marks])


def without_id(work: Work) -> Work:
    """A work that the collection has lost. Its id may go to another, so it is kept only as `FORMER`."""
    return replace(work, ids={FORMER if source == "paper" else source: id for source, id in work.ids.items()})


def table_of_marks(marks: Sequence[Mark], catalogue: Catalogue) -> pd.DataFrame:
    """A row for each mark. ASReview reads `included`, and `as_exported` tells which of the two a user has changed."""
    rows = []
    for work, value, time, *_ in as_they_are_now(marks, catalogue):
        described = work.title, names_of(work, len(work.authors)), work.date[:4], work.venue, work.doi, work.abstract
        included = {"yes": "1", "no": "0"}.get(value, "")
        rows.append((work.ids.get("paper", ""), value, time, *described, included, value))
    return pd.DataFrame(rows, columns=EXPORTED.split(","))
