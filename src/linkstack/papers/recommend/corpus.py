"""The graph as a user speaks of it: by ids, names, DOIs and titles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linkstack.bibliography.cleaning import doi_in
from linkstack.bibliography.names import one_person_called
from linkstack.core.errors import InputError
from linkstack.core.read.ids import IdIndex
from linkstack.papers.graph import Graph

LONGEST_TITLE = 70  # in an explanation
OPENALEX_WORK = r"^https://openalex\.org/W\d+$"


@dataclass(eq=False)
class Corpus:
    """One graph, with what the dataset's titles.json says of its papers and authors."""

    graph: Graph
    titles: list[str]  # one for each paper, or none at all
    names: Mapping[str, str] = field(default_factory=dict)  # by the author's id
    retracted: list[int] = field(default_factory=list)
    dois: list[str] = field(default_factory=list)  # as the titles

    def find(self, side: str, ids: Iterable[Any]) -> np.ndarray:
        """The number of each `author` or `paper`, or -1. 7, 7.0 and "7" are one id, and a paper's DOI serves too."""
        given = list(ids)
        numbers = (self._authors if side == "author" else self._papers).find(given)
        if side == "paper":
            for place in np.flatnonzero(numbers < 0):
                numbers[place] = self._by_doi.get(doi_in(str(given[place])), -1)
        return numbers

    def require(self, side: str, ids: Sequence[Any]) -> np.ndarray:
        """The same, but an unknown id raises an `InputError`."""
        numbers = self.find(side, ids)
        if (numbers < 0).any():
            raise InputError(f"the data has no {side} {ids[int(numbers.argmin())]!r}")
        return numbers

    def author_id(self, wanted: Any) -> str:
        """The id of the one author who has this id or name. The `InputError` otherwise lists the candidates."""
        if (number := self.find("author", [wanted])[0]) >= 0:
            return str(self.graph.author_ids[number])
        names = {id: self.names.get(id, id) for id in map(str, self.graph.author_ids.tolist())}
        return one_person_called(str(wanted), names, self._titles_by)

    def name_of(self, side: str, number: int) -> str:
        """What an explanation calls an author or a paper: a name, a title in quotes, or else the id."""
        if side == "paper" and self.titles and (title := " ".join(self.titles[number].split())):
            return f"“{title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1].rstrip() + '…'}”"
        id = str(getattr(self.graph, f"{side}_ids")[number])
        return self.names.get(id, id) if side == "author" else id

    def titles_or_links(self, papers: np.ndarray) -> pd.Series:
        """The papers' titles. One that has none shows its id, if that is a link to OpenAlex."""
        shown = pd.Series([self.titles[paper] for paper in papers], dtype="string")
        links = pd.Series(self.graph.paper_ids[papers], dtype="string")
        return shown.mask((shown == "") & links.str.match(OPENALEX_WORK), links)

    @cached_property
    def has_title(self) -> np.ndarray:
        """A mask of the graph's papers."""
        mask = np.zeros(self.graph.n_papers, bool)
        mask[: len(self.titles)] = list(map(bool, self.titles))
        return mask

    @cached_property
    def _authors(self) -> IdIndex:
        return IdIndex(self.graph.author_ids)

    @cached_property
    def _papers(self) -> IdIndex:
        return IdIndex(self.graph.paper_ids)

    @cached_property
    def _by_doi(self) -> dict[str, int]:
        return {doi: number for number, doi in enumerate(map(doi_in, self.dois)) if doi}

    def _titles_by(self, author: str) -> list[str]:
        papers = self.graph.wrote[self.find("author", [author])].indices
        return [self.name_of("paper", paper) for paper in papers[np.argsort(-self.graph.dates[papers])]]
