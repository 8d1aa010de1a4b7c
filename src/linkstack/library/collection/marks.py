"""What a reader, or each screener of a review, has said of papers, for each saved query."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from pydantic import TypeAdapter

from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.database import undamaged
from linkstack.library.formats.labels import ABSTRACT, FULL_TEXT, STAGES
from linkstack.library.stored_works import work_as_json
from linkstack.library.works import Work

# `missing` is for a full text that cannot be had. A mark that is cleared keeps its place, should it be made again.
MarkValue = Literal["yes", "no", "maybe", "read", "missing", "clear"]
MARK_VALUES: tuple[MarkValue, ...] = get_args(MarkValue)
JUDGEMENTS = "yes", "no", "maybe"
PRECEDENCE = "clear", "read", "missing", "no", "maybe", "yes"
FORMER = "former"  # the source of the id that a lost work had
COLUMNS = "work, verdict, time, pool, unread, number, cleared_after, screener, stage, note, reason, study"
_stored_work = lru_cache(100_000)(TypeAdapter(Work).validate_json)  # a screening reads all its marks at each step


class Round(NamedTuple):
    """One screener's work at one stage of a review. A paper has one mark in each."""

    screener: str = ""  # empty for whoever gave no name
    stage: str = ABSTRACT


class Remarks(NamedTuple):
    """What a screener may add to a mark."""

    note: str = ""
    reason: str = ""  # for a no
    study: str = ""  # a name that the reports of one study share


class Said(NamedTuple):
    """A mark that is to be made. Those of its remarks that are not given stay as they were."""

    value: MarkValue
    remarks: Mapping[str, str] = {}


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
    round: Round = Round()
    remarks: Remarks = Remarks()


def marks_of(connection: sqlite3.Connection, name: str, round: Round | None = None) -> list[Mark]:
    """Those of one round or else of all, cleared ones too, in the order in which they were first made."""
    chosen = f"SELECT {COLUMNS} FROM marks WHERE name = ?{' AND screener = ? AND stage = ?' * bool(round)}"
    with undamaged(f"a mark of {name!r}", "Restore the collection from a copy, or `linkstack forget` the query."):
        return [
            Mark(
                _stored_work(work),
                MARK_VALUES[MARK_VALUES.index(value)],
                time,
                pool and Draw(pool, int(unread)),
                number,
                cleared_after,
                Round(screener, STAGES[STAGES.index(stage)]),
                Remarks(*remarks),
            )
            for work, value, time, pool, unread, number, cleared_after, screener, stage, *remarks in connection.execute(
                f"{chosen} ORDER BY number", [name, *(round or ())]
            )
        ]


def mark_counts(connection: sqlite3.Connection, name: str) -> Counter[Round]:
    """Two marks that a merge has put on one paper count as one. A damaged one counts by itself."""
    paper = "coalesce(CASE WHEN json_valid(work) THEN json_extract(work, '$.ids', '$.title') END, number)"
    chosen = f"SELECT DISTINCT screener, stage, {paper} FROM marks WHERE name = ? AND verdict != 'clear'"
    rows = connection.execute(f"SELECT screener, stage, count(*) FROM ({chosen}) GROUP BY screener, stage", [name])
    return Counter({Round(screener, stage): count for screener, stage, count in rows})


def by_round(marks: Iterable[Mark]) -> defaultdict[Round, list[Mark]]:
    """Each in their order."""
    rounds = defaultdict(list)
    for mark in marks:
        rounds[mark.round].append(mark)
    return rounds


def grouped(marks: Sequence[Mark], papers: Sequence[str]) -> dict[str, list[Mark]]:
    """By the paper that each is now on. Where one has several, the mark that counts comes first.

    A yes or a maybe goes before a no, so that merging two papers cannot exclude a study.
    """
    groups = defaultdict(list)
    for mark, paper in zip(marks, papers, strict=True):
        groups[paper].append(mark)
    for some in (some for paper, some in groups.items() if paper and len(some) > 1):
        some.sort(key=lambda mark: (PRECEDENCE.index(mark.value), mark.time, mark.number), reverse=True)
    return dict(groups)


def counting(marks: Sequence[Mark]) -> list[Mark]:
    """Without those that a merge has overruled, which are kept only for a split."""
    keys = [f"{mark.round} {mark.work.ids or mark.number} {mark.work.title}" for mark in marks]
    return sorted((some[0] for some in grouped(marks, keys).values()), key=lambda mark: mark.number)


def by_paper(marks: Sequence[Mark], catalogue: Catalogue) -> tuple[dict[str, Mark], list[Mark]]:
    """The mark that counts on each marked paper, in order. And those of the papers that the collection has lost."""
    marks = [mark for mark in marks if mark.value != "clear"]
    groups = grouped(marks, catalogue.ids_now([mark.work for mark in marks]))
    lost = counting(groups.pop("", []))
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
    round: Round,
    said: Mapping[str, Said],
    draw: Draw | None = None,
) -> dict[str, MarkValue]:
    """Mark papers, by their ids, and return the marks that they had. A correction stays where the mark was."""
    marks, now = marks_of(connection, name, round), datetime.now(UTC).isoformat(timespec="seconds")
    groups, before = grouped(marks, catalogue.ids_now([mark.work for mark in marks])), dict[str, MarkValue]()
    last = marks[-1].number if marks else 0
    for paper, (value, given) in said.items():
        earlier = groups.get(paper, [])
        before[paper], old = (earlier[0].value, earlier[0].remarks) if earlier else ("clear", Remarks())
        remarks = Remarks() if value == "clear" else old._replace(**given)
        remarks = remarks if value == "no" else remarks._replace(reason="")
        if (value, remarks) == (before[paper], old) and len(earlier) < 2:
            continue
        mark = Mark(catalogue.work(paper), value, now, draw, 0, last if value == "clear" else 0, round, remarks)
        is_drawn_anew = draw and earlier and not (earlier[0].draw and earlier[0].draw.pool == draw.pool)
        if earlier and not (is_drawn_anew and before[paper] not in JUDGEMENTS):
            mark = mark._replace(draw=earlier[0].draw, number=earlier[0].number)
        delete_marks(connection, earlier)
        store_mark(connection, name, mark)
    if round.stage == FULL_TEXT:
        _drop_overruled(connection, catalogue, name, {paper for paper, each in said.items() if each.value != "clear"})
    return before


def _drop_overruled(connection: sqlite3.Connection, catalogue: Catalogue, name: str, papers: set[str]) -> None:
    """Or a split would bring back a no on an abstract, and so exclude a study whose full text was judged since."""
    marks = [mark for mark in marks_of(connection, name) if mark.round.stage == ABSTRACT]
    counted = {mark.number for mark in counting(marks)}
    overruled = [mark for mark in marks if mark.number not in counted]
    ids = catalogue.ids_now([mark.work for mark in overruled])
    delete_marks(connection, [mark for mark, id in zip(overruled, ids, strict=True) if id in papers])


def store_mark(connection: sqlite3.Connection, name: str, mark: Mark) -> None:
    """In its own row, or at the end if it has none."""
    row = [work_as_json(mark.work), mark.value, mark.time, *(mark.draw or (None, None)), mark.number or None]
    row += [mark.cleared_after, *mark.round, *mark.remarks]
    connection.execute(f"REPLACE INTO marks (name, {COLUMNS}) VALUES (?{', ?' * len(row)})", [name, *row])


def delete_marks(connection: sqlite3.Connection, marks: Sequence[Mark]) -> None:
    """For good."""
    connection.executemany("DELETE FROM marks WHERE number = ?", [[mark.number] for mark in marks])


def without_id(work: Work) -> Work:
    """A work that the collection has lost. Its id may go to another, so it is kept only as `FORMER`."""
    return replace(work, ids={FORMER if source == "paper" else source: id for source, id in work.ids.items()})
