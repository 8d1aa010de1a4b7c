"""Keep marks and queries on their papers and people when a collection changes, and name what cannot be followed."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from linkstack.common.wording import counted
from linkstack.library.catalogue import Catalogue, citation_of, described
from linkstack.library.collection.chases import follow_chases
from linkstack.library.collection.database import DamagedError
from linkstack.library.collection.history import History, Lists
from linkstack.library.collection.marks import (
    FORMER,
    JUDGEMENTS,
    Mark,
    counting,
    delete_marks,
    grouped,
    marks_of,
    store_mark,
    without_id,
)
from linkstack.library.collection.saved import LostAuthor, SavedQuery, key_of
from linkstack.library.formats.labels import CONSENSUS
from linkstack.library.matching.succession import Succession
from linkstack.library.works import Work

MOST_NAMED, MOST_WORKS = 50, 30  # lost marks of a query, and the works that are kept of a lost person


class Following:
    """`edited` is the collection as it will be, with the user's edits made again in the tables of `succession.now`."""

    def __init__(self, succession: Succession, edited: Catalogue) -> None:
        self._succession, self._edited = succession, edited

    def everything(self, connection: sqlite3.Connection) -> list[str]:
        """Rewrite all that the saved queries hold, and return what to tell the user."""
        history, notes = History(connection, self._edited.folder), list[str]()
        for name in history.names():
            with suppress(DamagedError):  # whoever asks the query is told
                marks = marks_of(connection, name)
                notes += rewrite_marks(connection, name, marks, self.works([mark.work for mark in marks]))
            with suppress(DamagedError):
                follow_chases(connection, name, self.works)
            with suppress(DamagedError):
                saved, lost = self.query(history.named(name))
                history.keep(saved)
                notes += [f"{name}: {note}" for note in lost]
                history.set_lists(key_of(name), self._lists(history.lists(key_of(name))))
        return notes

    def works(self, works: Sequence[Work]) -> list[Work]:
        """Each as the collection will give it, or else `without_id`. One that was lost earlier may be found again."""
        before, now, edited = self._succession.before, self._succession.now, self._edited
        were = before.ids_now(works)
        heirs = self._succession.papers(were)
        inherited = [now.work(heirs[id]) if heirs.get(id) else work for work, id in zip(works, were, strict=True)]
        followed = []
        for work, id, by_id, found in zip(
            inherited, were, edited.ids_now(inherited), edited.finder.again(inherited), strict=True
        ):
            # An id that the tables never had as they were written is the user's own, and an update keeps those.
            if heirs.get(id) or (self._succession.is_update and id not in heirs and edited.has(by_id)):
                found = by_id
            elif FORMER in work.ids and not (work.title or citation_of(work)):  # an id is all that was known of it
                found = edited.paper_id(work.ids[FORMER])
            followed.append(without_id(work) if not found else edited.work(found) if edited.has(found) else work)
        return followed

    def query(self, saved: SavedQuery) -> tuple[SavedQuery, list[str]]:
        """The query about the same papers and people, and a sentence for each that is lost."""
        changes, notes = {}, list[str]()
        for part, works in {"like": saved.like, "unlike": saved.unlike}.items():
            own = [work for work in works if work.ids.keys() & {"paper", FORMER}]
            heirs = dict(zip(map(id, own), self.works(own), strict=True))
            changes[part] = [heirs.get(id(work), work) for work in works]
            lost = [work for work in own if "paper" in work.ids and FORMER in heirs[id(work)].ids]
            notes += [f"the collection no longer has {_named(work)}, which the query names." for work in lost]
        authors, lost_authors = self._authors(saved)
        newly = [one.name for one in lost_authors if one not in saved.lost_authors]
        notes += [f"the collection no longer has {name}, so the query waits until it does." for name in newly]
        query = saved.query.model_copy(update={"authors": authors})
        return saved.model_copy(update={**changes, "query": query, "lost_authors": lost_authors}), notes

    def _authors(self, saved: SavedQuery) -> tuple[list[str], list[LostAuthor]]:
        before, heirs = self._succession.before, self._succession.authors(saved.query.authors)
        authors, lost = [heirs.get(id, id) for id in saved.query.authors if heirs.get(id, id)], []
        for one in saved.lost_authors:
            papers = self._succession.now.finder.again(one.works)
            if found := self._succession.author_of(papers, one.name):
                authors.append(found)
            else:
                lost.append(one)
        for id in (id for id, heir in heirs.items() if not heir):
            works = map(before.work, before.written_by.get(id, [])[-MOST_WORKS:])
            lost.append(LostAuthor(name=before.names[id], works=[without_id(replace(w, abstract="")) for w in works]))
        return list(dict.fromkeys(authors)), lost

    def _lists(self, lists: Lists) -> Lists:
        heirs = self._succession.papers([*lists.papers, *(lists.earlier or ()), *lists.shown])

        def followed(ids: list[str]) -> list[str]:
            return [heirs.get(id, id) for id in ids]

        return Lists(followed(lists.papers), lists.earlier and followed(lists.earlier), followed(lists.shown))


def rewrite_marks(connection: sqlite3.Connection, name: str, marks: list[Mark], works: list[Work]) -> list[str]:
    """Put each mark on its work of today, and return what to tell the user.

    Where two papers become one, a screener's weaker mark no longer counts. It is kept, since a split may part them.
    """
    now = {mark.number: mark._replace(work=work) for mark, work in zip(marks, works, strict=True)}
    for mark in marks:
        if mark != now[mark.number]:
            store_mark(connection, name, now[mark.number])
    stored, marks = marks, counting(marks)
    moved = [now[mark.number] for mark in marks]
    papers = [mark.work.ids.get("paper", "") for mark in moved]
    groups, notes = grouped(moved, [id and f"{mark.round} {id}" for mark, id in zip(moved, papers, strict=True)]), []
    for mark in _outdated_consensus(marks, papers):
        delete_marks(connection, [each for each in stored if (each.round, each.work) == (mark.round, mark.work)])
        notes.append(f"{name}: the consensus to exclude {_named(mark.work)} is lifted, since a copy of it had passed.")
    for first, *others in (some for paper, some in groups.items() if paper):
        if len(values := [each for each in JUDGEMENTS if any(each == one.value for one in (first, *others))]) > 1:
            whose = f" by {first.round.screener}" if first.round.screener else ""
            notes.append(
                f"{name}: a {' and a '.join(values)}{whose} are now on one paper, {_named(first.work)}. "
                f"The {first.value} stays."
            )
    changed = [(old, new) for old, new in zip(marks, moved, strict=True) if old.value != "clear"]
    if back := sum(FORMER in old.work.ids and FORMER not in new.work.ids for old, new in changed):
        notes.append(f"{name}: {counted(back, 'mark counts', 'marks count')} again, since the papers are back.")
    if lost := [old for old, new in changed if FORMER in new.work.ids and FORMER not in old.work.ids]:
        notes.append(
            f"{name}: the collection no longer has the papers of {counted(len(lost), 'mark')}. Such a mark is kept, "
            "is exported with no `paper`, and counts again if its paper comes back."
        )
        notes += [f"  {mark.value}: {_named(mark.work)}" for mark in lost[:MOST_NAMED]]
        notes += (
            [f"  and {len(lost) - MOST_NAMED:,} more, which `linkstack mark --out` lists"] if lost[MOST_NAMED:] else []
        )
    return notes


def _outdated_consensus(marks: list[Mark], papers: list[str]) -> list[Mark]:
    """A team's no to one record must not exclude another that they had passed, once the two are one paper."""
    passed, agreed = defaultdict(set), set()
    for mark, paper in zip(marks, papers, strict=True):
        if paper and mark.value in ("yes", "maybe"):
            passed[paper, mark.round.stage].add(mark.work.ids.get("paper"))
        if mark.round.screener == CONSENSUS and mark.value in JUDGEMENTS:
            agreed.add((mark.work.ids.get("paper"), mark.round.stage))
    return [
        mark
        for mark, paper in zip(marks, papers, strict=True)
        if (mark.round.screener, mark.value) == (CONSENSUS, "no")
        and any((former, mark.round.stage) not in agreed for former in passed[paper, mark.round.stage])
    ]


def _named(work: Work) -> str:
    return " ".join(dict.fromkeys([described(work), work.ids.get("paper", "")])).strip()
