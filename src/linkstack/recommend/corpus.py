"""The graph as a user speaks of it: by ids, names, DOIs and titles."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse
from linkstack.common.read.ids import IdIndex
from linkstack.common.read.text import tokens, word_counts
from linkstack.data.terms import Terms
from linkstack.graph import Graph
from linkstack.graph.queries import as_rows
from linkstack.library.cleaning import doi_in, words_of
from linkstack.library.matching.names import as_shown
from linkstack.library.matching.namesakes import one_person_called

LONGEST_TITLE = 48  # in an explanation
SAMPLED_TITLES = 5000
OPENALEX_WORK = r"^https://openalex\.org/W\d+$"


@dataclass(eq=False)
class Corpus:
    """One graph, with what the dataset's titles.json says of its papers and authors."""

    graph: Graph
    titles: list[str]  # one for each paper, or none at all
    names: Mapping[str, str] = field(default_factory=dict)  # by the author's id
    retracted: list[int] = field(default_factory=list)
    dois: list[str] = field(default_factory=list)  # as the titles
    citations: list[str] = field(default_factory=list)  # and so are these, by which papers with no title are cited
    versions: list[list[int]] = field(default_factory=list)  # a paper, and the first that it is a version of
    perhaps_written: list[list[int]] = field(default_factory=list)  # an author, and a paper that bears their name
    vocabulary: str = ""  # as `Words.vocabulary` gives it, if it was noted
    former_papers: Mapping[str, str] = field(default_factory=dict)  # today's id for each that an update did away with
    spans: list[list[int]] = field(default_factory=list)  # a paper, and its date's days if `widest_spans` has more
    other_ids: list[str] = field(default_factory=list)  # of the nodes of further kinds, such as brands
    abstract_of: Callable[[str], str] | None = None  # by a paper's id. Only a collection has the abstracts at hand

    @property
    def terms(self) -> Terms:
        """What the data calls its nodes and links."""
        return self.graph.terms

    def find(self, side: str, ids: Iterable[Any]) -> np.ndarray:
        """The number of each `author` or `paper`, or -1. 7, 7.0 and "7" are one id, and a paper's DOI serves too."""
        given = list(ids)
        numbers, former = (self._authors if side == "author" else self._papers).find(given), self.former_papers
        if side == "paper":
            for place in np.flatnonzero(numbers < 0):
                numbers[place] = self._by_doi.get(doi_in(str(given[place])), -1)
            if places := [place for place in np.flatnonzero(numbers < 0) if str(given[place]) in former]:
                numbers[places] = self._papers.find([former[str(given[place])] for place in places])
        return numbers

    def require(self, side: str, ids: Sequence[Any]) -> np.ndarray:
        """The same, but an unknown id raises an `InputError`."""
        numbers = self.find(side, ids)
        if (numbers < 0).any():
            raise InputError(f"the data has no {getattr(self.terms, side)} {ids[int(numbers.argmin())]!r}")
        return numbers

    def author_id(self, wanted: Any) -> str:
        """The id of the one author who has this id or name. The `InputError` otherwise lists the candidates."""
        if (number := self.find("author", [wanted])[0]) >= 0:
            return str(self.graph.author_ids[number])
        names = {id: as_shown(self.names.get(id, id)) for id in map(str, self.graph.author_ids.tolist())}
        with self.terms.in_errors():
            return one_person_called(str(wanted), names, self._titles_by)

    def name_of(self, side: str, number: int) -> str:
        """What an explanation calls an author or a paper: a name, a title in quotes, a citation, or else the id."""
        if side == "paper" and self.titles and (title := self.titles[number]):
            return f"“{shortened(title)}”"
        if side == "paper" and self.citations and self.citations[number]:
            return shortened(re.sub(r"(?:, [VPp]\w*\d\w*)+$", "", self.citations[number]))
        id = str(getattr(self.graph, f"{side}_ids")[number])
        return as_shown(self.names.get(id, id)) if side == "author" else id

    def word_counts(self, texts: Sequence[str]) -> Sparse:
        """Text by word, without the words that no paper has. Words go by their hashes, which those might share."""
        return word_counts(texts, self._words[0] if self.vocabulary and len(texts) else None)

    def unknown_words(self, text: str) -> set[str]:
        """Those that no paper has, as far as that is known."""
        return set(tokens(text)).difference(*self._words) if self.vocabulary and text else set()

    @cached_property
    def _words(self) -> list[set[str]]:
        return [set(line.split()) for line in self.vocabulary.split("\n")]

    def title_of(self, paper: int) -> str:
        """It may be empty."""
        return self.titles[paper] if self.titles else ""

    def text_of(self, paper: int) -> str:
        """Its title or else its citation, and its abstract if that is at hand."""
        name = self.title_of(paper) or (self.citations[paper] if self.citations else "")
        return f"{name}. {self.abstract_of(str(self.graph.paper_ids[paper]))}" if self.abstract_of else name

    @cached_property
    def title_words(self) -> Counter[str]:
        """How many titles have each word, among a sample of them. Each has the empty one."""
        titles = list(filter(None, self.titles))
        return Counter(
            word for title in titles[:: len(titles) // SAMPLED_TITLES + 1] for word in {"", *words_of(title)}
        )

    def titles_or_links(self, papers: np.ndarray) -> pd.Series:
        """The papers' titles. One that has none shows its id, if that is a link to OpenAlex."""
        shown = pd.Series([self.titles[paper] for paper in papers], dtype="string")
        links = pd.Series(self.graph.paper_ids[papers], dtype="string")
        return shown.mask((shown == "") & links.str.match(OPENALEX_WORK), links)

    @cached_property
    def has_title(self) -> np.ndarray:
        """A mask of the papers that can be shown by a title or a citation."""
        mask = np.zeros(self.graph.n_papers, bool)
        for texts in (self.titles, self.citations):
            mask[: len(texts)] |= np.fromiter(map(bool, texts), bool, len(texts))
        return mask

    @cached_property
    def retracted_ids(self) -> list[str]:
        """Those of the `retracted` papers."""
        return list(map(str, self.graph.paper_ids[self.retracted]))

    @cached_property
    def is_sound(self) -> np.ndarray:
        """For each paper 1, or 0 if it is retracted."""
        return np.isin(np.arange(self.graph.n_papers), self.retracted, invert=True).astype(np.float32)

    @cached_property
    def with_every_version(self) -> "Corpus":
        """For a screening, which must not hide a full paper behind its meeting abstract."""
        return replace(self, versions=[]) if self.versions else self

    @cached_property
    def first_versions(self) -> np.ndarray:
        """For each paper, the first that it is a version of, or itself."""
        firsts, (papers, earlier) = np.arange(self.graph.n_papers), np.reshape(self.versions, (-1, 2)).astype(int).T
        firsts[papers] = earlier
        return firsts

    @cached_property
    def own_works(self) -> Sparse:
        """Author by paper: 1 where the paper bears a name that may be the author's."""
        return as_rows(np.array(self.perhaps_written, int), self.graph.n_authors, self.graph.n_papers)

    def as_row(self, papers: np.ndarray) -> Sparse:
        """One row, with 1 for each of these papers."""
        return as_rows(np.column_stack([np.zeros_like(papers), papers]), 1, self.graph.n_papers)

    def with_all_versions(self, rows: Sparse) -> Sparse:
        """Rows of papers, each with the other versions of its papers too."""
        return rows @ self._to_first_versions @ self._to_first_versions.T if self.versions else rows

    @cached_property
    def _to_first_versions(self) -> Sparse:
        count = self.graph.n_papers
        return as_rows(np.column_stack([np.arange(count), self.first_versions]), count, count)

    @cached_property
    def _authors(self) -> IdIndex:
        return IdIndex(self.graph.author_ids)

    @cached_property
    def _papers(self) -> IdIndex:
        return IdIndex(self.graph.paper_ids)

    @cached_property
    def _by_doi(self) -> dict[str, int]:
        plain = (doi.lower() if doi.startswith("10.") else doi_in(doi) for doi in self.dois)
        return {doi: number for number, doi in enumerate(plain) if doi}

    def _titles_by(self, author: str) -> list[str]:
        papers = self.graph.wrote[self.find("author", [author])].indices
        return [self.name_of("paper", paper) for paper in papers[np.argsort(-self.graph.dates[papers])]]


def shortened(text: str) -> str:
    """As much of a title as an explanation shows."""
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_TITLE else f"{text[: LONGEST_TITLE - 1].rstrip()}…"
