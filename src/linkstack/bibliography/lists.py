"""A finished list for one person."""

from typing import NamedTuple

from linkstack.bibliography.catalogue import citation_of, link_to
from linkstack.bibliography.cleaning import one_line
from linkstack.bibliography.works import Work

MOST_NAMES = 3


class Entry(NamedTuple):
    """One recommendation."""

    work: Work
    score: float
    reason: str
    is_new: bool = False  # to this list, since the data last changed
    interest: str = ""  # the one of a library's interests that it serves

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


def names_of(work: Work, most: int) -> str:
    """A work's first authors, and `et al.` for any others."""
    shown = "; ".join(person.name for person in work.authors[:most])
    return f"{shown} et al." if len(work.authors) > most or (shown and work.has_more_authors) else shown


class ReadingList(NamedTuple):
    """The best papers, and beside them the best of those that are known only by an id."""

    heading: str
    source: str  # a sentence on where it comes from
    entries: list[Entry]
    untitled: list[Entry]
