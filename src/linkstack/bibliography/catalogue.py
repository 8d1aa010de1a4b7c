"""Look up a data folder's papers and people, by what a user's library or command line says of them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, quote_plus

from linkstack.bibliography.cleaning import ONLY_A_DOI, doi_in, one_line, squashed
from linkstack.bibliography.evidence import SURE, are_unlike, evidence
from linkstack.bibliography.folder import as_work, read_papers
from linkstack.bibliography.formats.files import OtherFormatError
from linkstack.bibliography.formats.tables import rows_of
from linkstack.bibliography.matching import Index
from linkstack.bibliography.names import one_person_called
from linkstack.bibliography.traits import Traits
from linkstack.bibliography.works import Person, Work
from linkstack.core.store.spreadsheets import from_text_cell

ARXIV = re.compile(r"(?i)(?:arxiv:)?([a-z-]+(?:\.[a-z]{2})?/\d{7})|arxiv:(\d{4}\.\d{4,5})")


class Catalogue:
    """What a data folder says of its papers and people. One that no import wrote may say little."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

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
        papers = [*self._papers, *(row.get("paper", "") for row in self._rows("wanted.csv"))]
        return set(papers or (row.get("paper", "") for row in self._rows("bipartite_train_ann.txt")))

    def work(self, paper: str) -> Work:
        """All that is known of one paper, which may be no more than its id."""
        paper = from_text_cell(paper)
        work = as_work(self._papers.get(paper, {"paper": paper}))
        work.doi = work.doi or (doi_in(paper) if ONLY_A_DOI.fullmatch(paper) else "")
        for name in ("title", "abstract", "doi", "venue", "volume", "page", "last_page"):
            setattr(work, name, one_line(getattr(work, name)))
        work.authors = [Person(one_line(person.name)) for person in work.authors]
        if "authors" not in self._papers.get(paper, {"authors": ""}):
            work.authors = [Person(self.names.get(id, id)) for id, papers in self.written_by.items() if paper in papers]
        return work

    def ids_of(self, entries: Iterable[Work]) -> list[list[str]]:
        """For each entry of a library, the ids that it may have in the data, the likeliest first."""
        found = []
        for entry in entries:
            traits = Traits.of_work(entry)
            own = [id for id in entry.ids.values() if not are_unlike(traits, Traits.of_work(self.work(id)))]
            matched = next((id for id in own if id in self._papers), self._by_doi.get(entry.doi)) or self._match(traits)
            if matched and traits.doi and are_unlike(traits, Traits.of_work(self.work(matched))):
                matched = self._match(traits._replace(doi="")) or matched  # its DOI may be another work's
            found.append(list(filter(None, [*own, matched, entry.doi])))
        return found

    def known_ids(self, entries: Iterable[Work]) -> list[str]:
        """For each entry, its id in the data, or nothing."""
        return [next(filter(None, map(self.paper_id, ids)), "") for ids in self.ids_of(entries)]

    def paper_id(self, given: str) -> str:
        """That of the paper which has this id or DOI, or nothing."""
        forms = given, f"https://openalex.org/{given}", doi_in(given)
        listed = next((id for id in forms if id in self._papers), self._by_doi.get(doi_in(given)))
        return listed or next((id for id in forms if id in self._every_id), "")

    @cached_property
    def _every_id(self) -> set[str]:
        return self.every_id()

    @cached_property
    def _by_doi(self) -> dict[str, str]:
        return {row["doi"].lower(): paper for paper, row in self._papers.items() if row.get("doi")}

    def _match(self, entry: Traits) -> str:
        """As a reference would, but an entry's own title counts for more than its DOI or its lack of authors."""
        index, papers = self._index
        number = index.find(entry)
        if number is None and entry.titles and entry.doi:
            number = index.find(entry._replace(doi=""), SURE)
        if number is not None:
            return papers[number]
        same_title = self._by_title.get(entry.titles[0], []) if entry.titles else []
        fitting = [
            paper
            for paper in same_title
            if evidence(entry._replace(doi=""), Traits.of_work(self.work(paper))) >= (5 if entry.year else 4)
        ]
        return fitting[0] if len(fitting) == 1 else ""

    @cached_property
    def _by_title(self) -> dict[str, list[str]]:
        papers = defaultdict(list)
        for paper, row in self._papers.items():
            if title := row.get("title"):
                papers[squashed(title)].append(paper)
        return papers

    @cached_property
    def _papers(self) -> dict[str, dict[str, str]]:
        return read_papers(self._rows("papers.csv"))

    @cached_property
    def _index(self) -> tuple[Index, list[str]]:
        index = Index()
        for paper, row in self._papers.items():
            index.add(Traits.of_work(as_work(row) if "doi" in row else self.work(paper)))
        return index, list(self._papers)

    def _works_by(self, author: str) -> list[str]:
        works = sorted(map(self.work, self.written_by[author]), key=lambda work: work.date, reverse=True)
        return list(map(described, works))

    def _rows(self, name: str) -> Iterable[dict[str, str]]:
        path = self.folder / name
        try:
            return [row for _, row in rows_of(path, ["paper", "author"])] if path.is_file() else []
        except OtherFormatError:
            return []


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
