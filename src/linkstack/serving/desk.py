"""One open collection, and what the page does with it. All that lasts is in the collection's database."""

import sqlite3
import textwrap
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from linkstack.api import Collection
from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.cleaning import one_line
from linkstack.bibliography.lists import Entry
from linkstack.collection.built_in import TUNED
from linkstack.collection.database import database
from linkstack.collection.history import History
from linkstack.collection.marks import Mark, Verdict, as_they_are_now, set_marks
from linkstack.collection.models import TRAINED, Models
from linkstack.collection.reading_lists import Answer, answer
from linkstack.collection.saved import Library, Place, SavedQuery, key_of
from linkstack.collection.screening import Screening, screening
from linkstack.core.errors import InputError
from linkstack.core.matrices import degrees
from linkstack.serving.asking import with_later_upload

LONGEST_NAME = 100
Stamp = tuple[int, int, int] | None


class Desk:
    """It opens the collection again once another command has changed it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._turn = folder, threading.Lock()
        self._shown: defaultdict[str, dict[str, Entry]] = defaultdict(dict)  # by a question's key and a paper's id
        self._files: list[Path] = []
        self._stamps: list[Stamp] | None = None  # of those files, when the collection was opened
        self._collection: Collection

    @contextmanager
    def visit(self) -> Iterator["Visit"]:
        """One at a time, and under the collection's lock. Its changes are on the disk when it ends."""
        with self._turn, database(self.folder) as connection:
            if self._stamps != _stamps(self._files):
                models = Models(self.folder, Path())
                if not models.are_ready():
                    raise InputError(f"the models of {self.folder} are out of date. Run `linkstack train` on it.")
                self._collection = Collection(models)
                self._files = [*models.plan.files_read, self.folder / TRAINED, self.folder / TUNED]
                self._stamps = _stamps(self._files)
            history = History(connection, self.folder, self._collection.data_checksum)
            yield Visit(self._collection, connection, history, self._shown)

    def warm_up(self) -> None:
        """Ask about one paper, since the first question prepares what all share."""
        with self.visit() as visit, suppress(InputError):
            graph = visit.collection.models.corpus("readers").graph
            work = visit.catalogue.work(str(graph.paper_ids[degrees(graph.cites).argmax()]))
            library = Library(place=Place.of(self.folder, self.folder), entries=[work, replace(work, ids={}, doi="")])
            saved = SavedQuery.asking(list(visit.catalogue.names)[:1], library, like=[work])
            answer(visit.collection, visit.catalogue, saved)
            screening(visit.collection, visit.catalogue, saved, [Mark(work, "yes", "")])


class Visit(NamedTuple):
    """What one request can do."""

    collection: Collection
    connection: sqlite3.Connection
    history: History
    shown: defaultdict[str, dict[str, Entry]]

    @property
    def catalogue(self) -> Catalogue:
        """That of the collection."""
        return self.collection.catalogue

    def question(self, key: str) -> SavedQuery:
        """As it was last asked. An address from before its first mark leads to it too."""
        if saved := self.history.find(key):
            return saved if saved.name else self._same_as(saved) or saved
        raise InputError("this question has been renamed or forgotten. Choose a saved one, or ask again.")

    def ask(self, saved: SavedQuery) -> SavedQuery:
        """One that is saved already goes on with its marks, also if its library has been exported anew."""
        renewed = (with_later_upload(each, saved.library) for each in self._named())
        self.history.keep(saved := self._same_as(saved) or next(filter(saved.asks_the_same_as, renewed), saved))
        return saved

    def listed(self, saved: SavedQuery) -> Answer:
        """Its list, which `linkstack mark --rank` then counts in."""
        saved = saved.as_it_is_now(self.collection.folder)
        found = answer(self.collection, self.catalogue, saved, self.history.marks(saved))
        listed = self.history.marked(saved.key, found.listed)
        self.history.save(saved.key, saved, listed)
        self._show(saved, [*listed.entries, *listed.untitled])
        return found._replace(listed=listed)

    def screened(self, saved: SavedQuery) -> Screening:
        """Its next record, and the progress."""
        now = saved.as_it_is_now(self.collection.folder)
        progress = screening(self.collection, self.catalogue, now, self.history.marks(saved))
        self._show(saved, filter(None, [progress.record]))
        return progress

    def marked(self, saved: SavedQuery) -> dict[Verdict, list[Entry]]:
        """Its marked papers, the latest first."""
        entries: dict[Verdict, list[Entry]] = {"yes": [], "no": [], "read": []}
        for mark in reversed(as_they_are_now(self.history.marks(saved), self.catalogue)):
            entries[mark.verdict].append(Entry(mark.work, 0, f"marked {mark.verdict} on {mark.time[:10]}"))
        self._show(saved, (entry for some in entries.values() for entry in some))
        return entries

    def entry(self, saved: SavedQuery, paper: str) -> Entry:
        """As the page showed it, since an update may have given the paper another id meanwhile."""
        return self.shown[saved.key].get(paper) or Entry(self.catalogue.work(paper), 0, "")

    def mark(self, saved: SavedQuery, paper: str, verdict: Verdict | Literal["clear"]) -> SavedQuery:
        """Marks belong to a name, so a question that has none gets one."""
        work = self.entry(saved, paper).work
        if not saved.name:
            saved = self.name(saved, self._free_name(saved))
        set_marks(self.connection, self.catalogue, saved.name, [work], verdict)
        return saved

    def name(self, saved: SavedQuery, name: str) -> SavedQuery:
        """Save it, or rename it."""
        if not 0 < len(name := one_line(name)) <= LONGEST_NAME:
            raise InputError(f"a name must have 1 to {LONGEST_NAME} characters")
        if name != saved.name and self.history.find(key_of(name)):
            raise InputError(f"another question is called “{name}”")
        self.shown[key_of(name)] |= self.shown[saved.key]
        return self.history.rename(saved, name)

    def _show(self, saved: SavedQuery, entries: Iterable[Entry]) -> None:
        self.shown[saved.key] |= {entry.paper: entry for entry in entries}

    def _same_as(self, saved: SavedQuery) -> SavedQuery | None:
        return next(filter(saved.asks_the_same_as, self._named()), None)

    def _named(self) -> Iterator[SavedQuery]:
        return map(self.history.named, reversed(self.history.names()))

    def _free_name(self, saved: SavedQuery) -> str:
        words = [self.catalogue.names.get(id, id) for id in saved.query.authors]
        words += [place.file.name for place in saved.files] + [work.title for work in saved.like]
        stem = textwrap.shorten(next(filter(None, words), ""), 40, placeholder="").lstrip("- ") or "question"
        taken = self.history.names()
        return next(name for number in count(1) if (name := f"{stem} {number}".removesuffix(" 1")) not in taken)


def _stamps(files: list[Path]) -> list[Stamp]:
    found = (path.stat() if path.exists() else None for path in files)
    return [each and (each.st_ino, each.st_size, each.st_mtime_ns) for each in found]
