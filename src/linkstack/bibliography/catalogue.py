"""Look up a data folder's papers and people, by what a user's library or command line says of them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote, quote_plus

import numpy as np
import pandas as pd

from linkstack.bibliography.cleaning import ONLY_A_DOI, doi_in, one_line, squashed
from linkstack.bibliography.evidence import SURE, are_unlike, evidence
from linkstack.bibliography.folder import as_work
from linkstack.bibliography.formats.files import OtherFormatError
from linkstack.bibliography.formats.tables import rows_of
from linkstack.bibliography.matching import Index
from linkstack.bibliography.names import one_person_called
from linkstack.bibliography.paper_table import PaperTable
from linkstack.bibliography.traits import Traits
from linkstack.bibliography.works import Person, Work
from linkstack.core.store.spreadsheets import from_text_cell

ARXIV = re.compile(r"(?i)(?:arxiv:)?([a-z-]+(?:\.[a-z]{2})?/\d{7})|arxiv:(\d{4}\.\d{4,5})")
TITLE_START = 10  # letters
TELLING = attrgetter("doi", "date", "title", "venue", "volume", "page", "last_page", "has_more_authors")


class Catalogue:
    """What a data folder says of its papers and people. One that no import wrote may say little."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._found: dict[Hashable, list[str]] = {}  # by entry, since a page asks about the same ones at each step
        self._traits = cache(lambda paper: Traits.of_work(self.work(paper)))

    @cached_property
    def names(self) -> dict[str, str]:
        """Each author's name by their id. Without an authors.csv, the ids are the names."""
        listed = {row.get("author", ""): row.get("name", "") for row in self._rows("authors.csv")}
        return {id: one_line(from_text_cell(listed.get(id) or id)) for id in listed or self.written_by}

    @cached_property
    def written_by(self) -> dict[str, list[str]]:
        """Each author's papers, by ids."""
        papers = defaultdict(list)
        for row in self._rows("wrote.csv"):
            papers[row.get("author", "")].append(row.get("paper", ""))
        return papers

    def read_now(self) -> None:
        """Read the tables, so that a later change to them does not mix with what is known."""
        _ = self.names, self._papers

    def author_id(self, wanted: str) -> str:
        """The id of the one author who has this id or name. The `InputError` otherwise lists the candidates."""
        if wanted in self.names or not self.names:
            return wanted
        return one_person_called(wanted, self.names, self._works_by)

    def every_id(self) -> set[str]:
        """Those of the papers that are listed or wanted, or else of those that are linked."""
        papers = [*self._papers.ids, *(row.get("paper", "") for row in self._rows("wanted.csv"))]
        return set(papers or (row.get("paper", "") for row in self._rows("bipartite_train_ann.txt")))

    def work(self, paper: str) -> Work:
        """All that is known of one paper, which may be no more than its id."""
        paper = from_text_cell(paper)
        work = as_work(row := self._papers.row(paper))
        work.doi = work.doi or (doi_in(paper) if ONLY_A_DOI.fullmatch(paper) else "")
        if not (work.title or work.venue or work.authors):  # a reference that could not be taken apart
            work.venue = from_text_cell(row.get("cited_as", ""))
        for name in ("title", "abstract", "doi", "venue", "volume", "page", "last_page"):
            setattr(work, name, one_line(getattr(work, name)))
        work.authors = [Person(one_line(person.name)) for person in work.authors]
        if paper in self._papers and "authors" not in row:
            work.authors = [Person(self.names.get(id, id)) for id, papers in self.written_by.items() if paper in papers]
        return work

    def ids_of(self, entries: Iterable[Work]) -> list[list[str]]:
        """For each entry of a library, the ids that it may have in the data, the likeliest first."""
        keyed = [((*entry.ids.values(), *entry.authors, TELLING(entry)), entry) for entry in entries]
        new = {key: entry for key, entry in keyed if key not in self._found}
        self._found.update(zip(new, self._search(new.values()), strict=True))
        return [self._found[key] for key, _ in keyed]

    def _search(self, entries: Iterable[Work]) -> list[list[str]]:
        found, searched = [], {}
        for place, entry in enumerate(entries):
            traits = Traits.of_work(entry)
            own = [id for id in entry.ids.values() if self._may_be(traits, id)]
            by_doi = self._papers.with_doi(entry.doi)
            if not any(id in self._papers for id in own) and not (by_doi and self._may_be(traits, by_doi)):
                searched[place] = traits._replace(doi="") if by_doi else traits  # its DOI may be another work's
            found.append((own, by_doi, entry.doi))
        matched = dict(zip(searched, self._matches([*searched.values()]), strict=True))
        return [list(filter(None, [*own, matched.get(place), *rest])) for place, (own, *rest) in enumerate(found)]

    def known_ids(self, entries: Iterable[Work]) -> list[str]:
        """For each entry, its id in the data, or nothing."""
        return [next(filter(None, map(self.paper_id, ids)), "") for ids in self.ids_of(entries)]

    def paper_id(self, given: str) -> str:
        """That of the paper which has this id or DOI, or nothing."""
        doi = doi_in(given) if ONLY_A_DOI.fullmatch(given) else ""
        forms = given, f"https://openalex.org/{given}", doi
        listed = next((id for id in forms if id in self._papers), self._papers.with_doi(doi))
        return listed or next((id for id in forms if id in self._every_id), "")

    def called(self, title: str) -> str:
        """The id of the one paper that has just this title, however short, or nothing."""
        wanted = squashed(title)
        near = self._papers.where((self._title_starts == wanted[:TITLE_START]).to_numpy(bool)) if wanted else []
        papers = [paper for paper in near if squashed(self.work(paper).title) == wanted]
        return papers[0] if len(papers) == 1 else ""

    def _may_be(self, entry: Traits, paper: str) -> bool:
        return not are_unlike(entry, self._traits(paper))

    def _matches(self, entries: list[Traits]) -> Iterator[str]:
        """As references would, but an entry's own title counts for more than its DOI or its lack of authors."""
        papers, index, by_title = self._near(entries), Index(), defaultdict(list)
        described = list(map(self._traits, papers))
        for traits in described:
            by_title[traits.titles[:1]].append(index.add(traits))
        for entry in entries:
            number = index.find(entry)
            if number is None and entry.titles and entry.doi:
                number = index.find(entry._replace(doi=""), SURE)
            if number is None and entry.titles:
                enough, untied = 5 if entry.year else 4, entry._replace(doi="")
                fitting = [each for each in by_title[entry.titles[:1]] if evidence(untied, described[each]) >= enough]
                number = fitting[0] if len(fitting) == 1 else None
            yield "" if number is None else papers[number]

    def _near(self, entries: list[Traits]) -> list[str]:
        """The papers that share with an entry the start of the title, a volume and page, or a name and year or so."""
        if not entries:
            return []
        is_near = self._title_starts.isin({title[:TITLE_START] for entry in entries for title in entry.titles})
        if places := {f"{entry.volume} {entry.page}" for entry in entries if entry.page}:
            is_near |= self._places.isin(places)
        is_near = is_near.to_numpy(bool, copy=True)
        for year in {entry.year for entry in entries if entry.family}:
            names = "|".join({entry.family[-5:] for entry in entries if entry.family and entry.year == year})
            for near in self._first_authors.keys() & ({str(year + by) for by in (-1, 0, 1)} if year else {""}):
                rows, first_authors = self._first_authors[near]
                is_near[rows] |= first_authors.str.contains(names).to_numpy(bool)
        return self._papers.where(is_near)

    @cached_property
    def _title_starts(self) -> pd.Series:
        return _folded(self._papers.column("title").str.slice(0, 3 * TITLE_START)).str.slice(0, TITLE_START)

    @cached_property
    def _places(self) -> pd.Series:
        return (self._papers.column("volume") + " " + self._papers.column("page").str.lstrip("0")).str.lower()

    @cached_property
    def _first_authors(self) -> dict[str, tuple[np.ndarray, pd.Series]]:
        """By year: the places of its papers, and their first authors."""
        names = _folded(self._papers.column("authors").str.replace(";.*", "", regex=True))
        years = names.groupby(self._papers.column("date").str.slice(0, 4)).indices
        return {str(year): (rows, names.iloc[rows]) for year, rows in years.items()}

    @cached_property
    def _every_id(self) -> set[str]:
        return self.every_id()

    @cached_property
    def _papers(self) -> PaperTable:
        return PaperTable(self.folder / "papers.csv")

    def _works_by(self, author: str) -> list[str]:
        works = sorted(map(self.work, self.written_by[author]), key=lambda work: work.date, reverse=True)
        return list(map(described, works))

    def _rows(self, name: str) -> Iterable[dict[str, str]]:
        path = self.folder / name
        try:
            return [row for _, row in rows_of(path, ["paper", "author"])] if path.is_file() else []
        except OtherFormatError:
            return []


def _folded(cells: pd.Series) -> pd.Series:
    """As `squashed` would, which only the cells that are not ASCII need."""
    others = cells.str.contains(r"[^ -~]")
    plain = cells.str.lower().str.replace(r"[^a-z0-9]", "", regex=True)
    return plain.mask(others, cells[others].map(squashed)) if others.any() else plain


def described(work: Work) -> str:
    """A work's title in quotes, or else its DOI or id, and its year."""
    if not work.title and (citation := citation_of(work)):
        return citation
    name = f"“{work.title}”" if work.title else work.doi or next(iter(work.ids.values()), "")
    return f"{name} ({work.year})" if work.year else name


def citation_of(work: Work) -> str:
    """`Berg, L. (1999), SEAS 3, p. 4`, for a work with no title. It is empty if too little is known."""
    if not (work.venue or work.authors):
        return ""
    who = " ".join(filter(None, [work.authors[0].name if work.authors else "", f"({work.year})" if work.year else ""]))
    return ", ".join(filter(None, [who, f"{work.venue} {work.volume}".strip(), work.page and f"p. {work.page}"]))


def link_or_search(work: Work) -> str:
    """Its page, or else a search for it."""
    words = work.title or " ".join(
        filter(None, [*(one.name for one in work.authors[:1]), work.date[:4], work.venue, work.volume, work.page])
    )
    return link_to(work) or (words and f"https://scholar.google.com/scholar?q={quote_plus(words)}")


def link_to(work: Work) -> str:
    """A work's page, by its DOI, or by its id at OpenAlex or arXiv. It is empty if there is none."""
    paper = work.ids.get("paper", "")
    if work.doi:
        return f"https://doi.org/{quote(work.doi, safe='/():;')}"
    if found := ARXIV.fullmatch(paper):
        return f"https://arxiv.org/abs/{found[1] or found[2]}"
    return paper if re.fullmatch(r"https://openalex\.org/W\d+", paper) else ""
