"""Look up a data folder's papers and people, by what a user's library or command line says of them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from linkstack.bibliography.cleaning import ONLY_A_DOI, doi_in, one_line
from linkstack.bibliography.folder import as_work, read_papers
from linkstack.bibliography.formats.files import OtherFormatError
from linkstack.bibliography.formats.tables import rows_of
from linkstack.bibliography.matching import Index, Traits, are_unlike
from linkstack.bibliography.names import one_person_called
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
        return {id: from_text_cell(listed.get(id) or id) for id in listed or self.written_by}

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
        work.title, work.abstract = one_line(work.title), one_line(work.abstract)
        if "authors" not in self._papers.get(paper, {"authors": ""}):
            work.authors = [Person(self.names.get(id, id)) for id, papers in self.written_by.items() if paper in papers]
        return work

    def ids_of(self, entries: Iterable[Work]) -> list[list[str]]:
        """For each entry of a library, the ids that it may have in the data, the likeliest first."""
        found = []
        for entry in entries:
            number = self._index[0].find(traits := Traits.of_work(entry))
            own = [id for id in entry.ids.values() if not are_unlike(traits, Traits.of_work(self.work(id)))]
            matched = [] if number is None else [self._index[1][number]]
            found.append([*own, *matched, entry.doi] if entry.doi else [*own, *matched])
        return found

    @cached_property
    def _papers(self) -> dict[str, dict[str, str]]:
        return read_papers(self._rows("papers.csv"))

    @cached_property
    def _index(self) -> tuple[Index, list[str]]:
        index = Index()
        for paper, row in self._papers.items():
            work = as_work(row) if "doi" in row else self.work(paper)
            if (cited_as := row.get("cited_as", "")).partition(", DOI ")[0] == work.title and cited_as:
                work.title = ""  # the wording of a reference, which has no title
            index.add(Traits.of_work(work))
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
    name = f"“{work.title}”" if work.title else work.doi or next(iter(work.ids.values()), "")
    return f"{name} ({work.year})" if work.year else name


def link_to(work: Work) -> str:
    """A work's page, by its DOI, or by its id at OpenAlex or arXiv. It is empty if there is none."""
    paper = work.ids.get("paper", "")
    if work.doi:
        return f"https://doi.org/{quote(work.doi, safe='/():;')}"
    if found := ARXIV.fullmatch(paper):
        return f"https://arxiv.org/abs/{found[1] or found[2]}"
    return paper if re.fullmatch(r"https://openalex\.org/W\d+", paper) else ""
