"""A finished list for one person."""

from typing import NamedTuple

from linkstack.bibliography.catalogue import link_to
from linkstack.bibliography.works import Work

MOST_NAMES = 3


class Entry(NamedTuple):
    """One recommendation."""

    work: Work
    score: float
    reason: str
    is_new: bool = False  # to this list, since the data last changed

    @property
    def paper(self) -> str:
        """Its id in the data."""
        return self.work.ids["paper"]

    @property
    def label(self) -> str:
        """Its title, or else its link, or else its id."""
        return self.work.title or link_to(self.work) or self.paper

    @property
    def byline(self) -> str:
        """Its first few authors."""
        names = [person.name for person in self.work.authors]
        return shortened(names, MOST_NAMES)


def shortened(names: list[str], most: int) -> str:
    """The first names of a list, and `et al.` for any others."""
    return "; ".join(names) if len(names) <= most else f"{'; '.join(names[:most])} et al."


class ReadingList(NamedTuple):
    """The best papers, and beside them the best of those that are known only by an id."""

    heading: str
    source: str  # a sentence on where it comes from
    entries: list[Entry]
    untitled: list[Entry]
