"""A finished list for one person."""

from collections.abc import Sequence
from typing import NamedTuple

from linkstack.library.catalogue import citation_of, link_to
from linkstack.library.cleaning import one_line
from linkstack.library.matching.names import as_shown
from linkstack.library.works import Work

MOST_NAMES, MOST_MAPPED = 3, 60


class Entry(NamedTuple):
    """One recommendation."""

    work: Work
    score: float
    reason: str
    is_new: bool = False  # to this list, since the data last changed
    interest: str = ""  # the one of a library's interests that it serves
    cited: int = 0  # by how many works of the collection
    where: str = ""  # the paragraph of a manuscript that it fits best
    key: str = ""  # if the manuscript's bibliography has it already

    @property
    def paper(self) -> str:
        """Its id in the data."""
        return self.work.ids["paper"]

    @property
    def label(self) -> str:
        """Its title, or else its citation, its link or its id."""
        return self.work.title or citation_of(self.work) or link_to(self.work) or one_line(self.paper)

    @property
    def byline(self) -> str:
        """Its first few authors."""
        return names_of(self.work, MOST_NAMES)

    @property
    def advice(self) -> str:
        """Where to cite it, and by which key."""
        parts = self.where and f"Fits {self.where}.", self.key and f"In your bibliography as {self.key}, but not cited."
        return " ".join(filter(None, parts))

    @property
    def note(self) -> str:
        """For a reference manager."""
        return f"{self.reason}. {self.advice}" if self.advice else self.reason


def names_of(work: Work, most: int) -> str:
    """A work's first authors, and `et al.` for any others."""
    shown = "; ".join(as_shown(person.name) for person in work.authors[:most])
    return f"{shown} et al." if len(work.authors) > most or (shown and work.has_more_authors) else shown


class ReadingList(NamedTuple):
    """The best papers, and beside them the best of those that are known only by an id."""

    heading: str
    source: str  # a sentence on where it comes from
    entries: list[Entry]
    untitled: list[Entry]
    own: Sequence[Entry] = ()  # those of the reader's papers that a map shows
    citations: Sequence[tuple[str, str]] = ()  # among all those: the ids of a paper, and of one that it cites
    taken_keys: Sequence[str] = ()  # in a manuscript's bibliography

    @property
    def new_entries(self) -> list[Entry]:
        """Those that the reader's bibliography lacks."""
        return [entry for entry in self.entries if not entry.key]
