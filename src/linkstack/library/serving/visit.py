"""What the page does with an open collection. A saved question is in its database, and any other only in memory."""

import sqlite3
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from linkstack.api import Collection
from linkstack.library.catalogue import Catalogue, described
from linkstack.library.lists import Entry
from linkstack.library.collection.history import History, new_address
from linkstack.library.collection.marks import Draw, Mark, Verdict, as_they_are_now, by_paper, set_marks
from linkstack.library.collection.reading_lists import Answer, answer
from linkstack.library.collection.saved import SavedQuery, checked_name, key_of
from linkstack.library.collection.screening import Screening, screening
from linkstack.common.errors import InputError
from linkstack.library.serving.form import with_later_upload

MOST_UNSAVED = 200


class Question(NamedTuple):
    """One that the page can show."""

    address: str
    saved: SavedQuery


class Shown(NamedTuple):
    """A paper as the page showed it."""

    entry: Entry
    draw: Draw | None = None  # if a screening offered it


class OutdatedError(InputError):
    """A tab acts on a mark that has changed since it was shown."""


@dataclass
class Memory:
    """What ends with the server. It all goes by the questions' addresses."""

    unsaved: dict[str, SavedQuery] = field(default_factory=dict)
    same_as: dict[str, str] = field(default_factory=dict)  # the saved question that an unsaved one turned out to be
    shown: defaultdict[str, dict[tuple[int, str], Shown]] = field(default_factory=lambda: defaultdict(dict))
    version: int = 0  # counts the changes of the tables. An id means a paper only within one


class Visit(NamedTuple):
    """What one request can do."""

    collection: Collection
    connection: sqlite3.Connection
    history: History
    memory: Memory

    @property
    def catalogue(self) -> Catalogue:
        """That of the collection."""
        return self.collection.catalogue

    def question(self, address: str) -> Question:
        """As it was last asked. `saved NAME` is an address too."""
        if (unsaved := self.memory.unsaved.get(address)) and not (same := self._same_as(unsaved)):
            return Question(address, unsaved)
        if unsaved and same:
            self.memory.same_as[address] = same.address
            self.memory.shown[same.address] |= self.memory.shown.pop(address, {})
            del self.memory.unsaved[address]
        for name, its_address in self.history.addresses().items():
            if self.memory.same_as.get(address, address) in (its_address, key_of(name)):
                return Question(its_address, self.history.named(name))
        raise InputError("this question was not saved, or has been replaced, renamed or forgotten. Ask again.")

    def ask(self, saved: SavedQuery) -> Question:
        """One that is saved already goes on with its marks, also if its library has been exported anew."""
        renewed = (with_later_upload(each, saved.library) for each in self.history.readable())
        if same := self._same_as(saved):
            return same
        if same_library := next(filter(saved.asks_the_same_as, renewed), None):
            return self.keep(Question(self.history.addresses()[same_library.name], same_library))
        return self.keep(Question(new_address(), saved))

    def keep(self, question: Question) -> Question:
        """In the collection if it has a name, and else only until the server stops."""
        address, saved = question
        if saved.name:
            self.history.keep(saved, address)
            self.memory.unsaved.pop(address, None)
            return question
        if saved.query.authors:
            _ = self.catalogue.written_by  # by which they are followed, once an update has replaced the file
        self.memory.unsaved[address] = saved
        for oldest in list(self.memory.unsaved)[:-MOST_UNSAVED]:
            self._drop(oldest)
        return question

    def listed(self, question: Question) -> Answer:
        """Its list, which `linkstack mark --rank` then counts in."""
        saved = question.saved.as_it_is_now(self.collection.folder)
        found = answer(self.collection, self.catalogue, saved, self.history.marks(saved))
        listed = self.history.marked(saved.key, found.listed)
        self.history.save(saved, listed)
        self._show(question, [*listed.entries, *listed.untitled])
        return found._replace(listed=listed)

    def screened(self, question: Question) -> Screening:
        """Its next record, and the progress."""
        saved = question.saved.as_it_is_now(self.collection.folder)
        progress = screening(self.collection, self.catalogue, saved, self.history.marks(saved))
        self._show(question, filter(None, [progress.record]), progress.draw)
        return progress

    def marked(self, question: Question) -> tuple[dict[str, list[Entry]], list[Mark]]:
        """Its marked papers by verdict, the latest first. And the marks of papers that the collection has lost."""
        entries: dict[str, list[Entry]] = {"yes": [], "no": [], "read": []}
        marks = as_they_are_now(self.history.marks(question.saved), self.catalogue)
        for mark in (mark for mark in reversed(marks) if "paper" in mark.work.ids):
            entries[mark.verdict].append(Entry(mark.work, 0, f"marked {mark.verdict} on {mark.time[:10]}"))
        self._show(question, (entry for some in entries.values() for entry in some))
        return entries, [mark for mark in marks if "paper" not in mark.work.ids]

    def as_shown(self, question: Question, paper: str, version: int) -> Shown:
        """What an id meant on a page of this version of the tables."""
        shown = self.memory.shown[question.address].get((version or self.memory.version, paper))
        return shown or Shown(Entry(self.catalogue.work(paper), 0, ""))

    def mark(self, question: Question, shown: Shown, verdict: Verdict, expected: str | None) -> tuple[Question, bool]:
        """Return whether that changed anything. It is refused if the paper's verdict is not the `expected` one.

        Marks belong to a name, so a question that has none gets one.
        """
        work = shown.entry.work
        if not (paper := self.catalogue.paper_id(*self.catalogue.ids_now([work]))):
            raise OutdatedError(f"the collection no longer has {described(work)}. Nothing was marked.")
        earlier = by_paper(self.history.marks(question.saved), self.catalogue)[0].get(paper)
        if (was := earlier.verdict if earlier else "clear") == verdict:
            return question, False
        if expected not in (None, was):
            done = "cleared the mark of" if was == "clear" else f"said {was} to"
            raise OutdatedError(
                f"another tab or command has {done} {described(work)}, so that stays. You can change it under Marks."
            )
        if not question.saved.name:
            question = self.name(question, self.history.free_name(self._stem(question.saved)))
        set_marks(self.connection, self.catalogue, question.saved.name, {paper: verdict}, shown.draw)
        return question, True

    def name(self, question: Question, name: str) -> Question:
        """Save it, or rename it."""
        (address, saved), name = question, checked_name(name)
        if name != saved.name and name in self.history.names():
            raise InputError(f"another question is called “{name}”")
        renamed = self.history.rename(saved, name) if saved.name else saved.model_copy(update={"name": name})
        return self.keep(Question(address, renamed))

    def forget(self, question: Question) -> list[str]:
        """Erase it, and the unsaved ones of other tabs that ask the same. Return what could not be erased."""
        same = [address for address, saved in self.memory.unsaved.items() if saved.asks_the_same_as(question.saved)]
        for address in (question.address, *same):
            self._drop(address)
        return self.history.forget(question.saved.name) if question.saved.name else []

    def _drop(self, address: str) -> None:
        self.memory.unsaved.pop(address, None)
        self.memory.shown.pop(address, None)

    def _show(self, question: Question, entries: Iterable[Entry], draw: Draw | None = None) -> None:
        shown = {(self.memory.version, entry.paper): Shown(entry, draw) for entry in entries}
        self.memory.shown[question.address] |= shown

    def _same_as(self, saved: SavedQuery) -> Question | None:
        same = next(filter(saved.asks_the_same_as, reversed(self.history.readable())), None)
        return Question(self.history.addresses()[same.name], same) if same else None

    def _stem(self, saved: SavedQuery) -> str:
        words = [self.catalogue.names.get(id, id) for id in saved.query.authors]
        words += [place.file.name for place in saved.files] + [work.title for work in saved.like]
        return textwrap.shorten(next(filter(None, words), ""), 40, placeholder="").lstrip("- ") or "question"
