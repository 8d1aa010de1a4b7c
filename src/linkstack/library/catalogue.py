"""Look up a data folder's papers and people, by what a user's library or command line says of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import quote, quote_plus

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linkstack.common.store.files import load_record
from linkstack.common.store.spreadsheets import from_text_cell, from_text_cells
from linkstack.common.store.transactions import STATE
from linkstack.library.affiliation_table import affiliations_in
from linkstack.library.cleaning import ONLY_A_DOI, doi_in, one_line
from linkstack.library.matching.finding import Finder
from linkstack.library.matching.names import DBLP_NUMBER, as_shown, spelling_of
from linkstack.library.matching.namesakes import one_person_called
from linkstack.library.paper_table import PaperTable, columns_of
from linkstack.library.tables import PLAIN_FIELDS, as_work
from linkstack.library.works import Person, Work

ARXIV = re.compile(r"(?i)(?:arxiv:)?([a-z-]+(?:\.[a-z]{2})?/\d{7})|arxiv:(\d{4}\.\d{4,5})")
FORMER_IDS = Path(STATE, "former_ids.json")
FIRST = " (1)"  # tells the person whose id is a bare name from their namesakes


class Catalogue:
    """What a data folder says of its papers and people. One that no import wrote may say little."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def names(self) -> dict[str, str]:
        """Each author's name by their id. Without an authors.csv, the ids are the names."""
        listed = dict(self._rows("authors.csv", "author", "name"))
        return {id: as_shown(one_line(listed.get(id) or id)) for id in listed or self.written_by}

    @cached_property
    def written_by(self) -> dict[str, list[str]]:
        """Each author's papers, by ids."""
        papers = defaultdict(list)
        for author, paper in self._rows("wrote.csv", "author", "paper"):
            papers[author].append(paper)
        return dict(papers)

    @cached_property
    def authors_of(self) -> dict[str, list[str]]:
        """The reverse."""
        authors = defaultdict(list)
        for author, papers in self.written_by.items():
            for paper in papers:
                authors[paper].append(author)
        return dict(authors)

    @cached_property
    def references(self) -> dict[str, list[str]]:
        """What each paper cites, by ids."""
        cited = defaultdict(list)
        for paper, other in self._rows("paper_file_ann.txt", "paper", "cited"):
            cited[paper].append(other)
        return dict(cited)

    @cached_property
    def first_versions(self) -> dict[str, str]:
        """For each paper that is a later version of a work, the first."""
        firsts = from_text_cells(self._papers.column("version_of"))
        is_later = (firsts != "").to_numpy(bool)
        return dict(zip(self._papers.ids[is_later], firsts[is_later], strict=True))

    @cached_property
    def affiliations(self) -> dict[tuple[str, str], list[str]]:
        """Organisations by author and paper. The author is empty for a paper's own, and the paper for a person's."""
        found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        bearers = cache(partial(_by_spelling, self.names))
        for author, paper, organisation in affiliations_in(self.folder):
            # A row that was typed may give a name and a DOI. Each namesake then gets it, so that none hides a conflict.
            authors = [author] if author in self.names or not author else bearers().get(spelling_of(author))
            for id in authors or [self.heir_of(author) or author]:
                found[id, paper if paper in self.authors_of else self.paper_id(paper) or paper][organisation] = None
        return {key: list(organisations) for key, organisations in found.items()}

    @cached_property
    def former_ids(self) -> dict[str, dict[str, str]]:
        """For `author` and `paper`: today's id for each one that an update has done away with."""
        stored = load_record(self.folder / FORMER_IDS) if (self.folder / FORMER_IDS).is_file() else {}
        return {side: stored.get(side, {}) for side in ("author", "paper")}

    @cached_property
    def finder(self) -> Finder:
        """It looks papers up by their descriptions."""
        return Finder(self._papers, self.work)

    def read_now(self) -> None:
        """Read the tables, so that a later change to them does not mix with what is known."""
        _ = self._papers, self.names, self.former_ids

    def author_id(self, wanted: str) -> str:
        """The id of the one author who has this id or name. The `InputError` otherwise lists the candidates."""
        if not self.names or (wanted in self.names and not self._is_a_shared_name(wanted)):
            return wanted
        if self._is_a_shared_name(wanted.removesuffix(FIRST)) and wanted.endswith(FIRST):
            return wanted.removesuffix(FIRST)
        if heir := self.heir_of(wanted):
            return heir
        names = {id + FIRST if id == wanted else id: name for id, name in self.names.items()}
        found = one_person_called(wanted, names, self._works_by)
        return found if found in self.names else wanted

    def heir_of(self, author: str) -> str:
        """Today's id for one that an update has done away with, unless that is now someone else's name too."""
        heir = self.former_ids["author"].get(author, "") if author not in self.names else ""
        return heir if heir and set(self._bearers(author)) <= {heir} else ""

    def listed(self) -> list[str]:
        """The ids of the table of papers, in its order."""
        return self._papers.ids.tolist()

    @cached_property
    def every_id(self) -> set[str]:
        """Those of the papers that are listed or wanted, or else of those that are linked."""
        return set(self._ids.tolist())

    def lost_since(self, before: "Catalogue") -> list[str]:
        """The ids of an earlier catalogue's papers that this one lacks."""
        return (
            before._ids[pc.invert(pc.is_in(*map(pa.array, (before._ids, self._ids)))).to_numpy(False)].unique().tolist()
        )

    def has(self, paper: str) -> bool:
        """Whether this is a paper's id today."""
        return paper in self._papers or paper in self.every_id

    def unchanged_since(self, before: "Catalogue", papers: Sequence[str]) -> set[str]:
        """Those of the papers that an earlier catalogue listed just as this one does."""
        return set(
            self._papers.same_rows(before._papers, papers, ["title", "doi", "date", "authors", "volume", "page"])
        )

    def wording(self, paper: str) -> str:
        """How a work is most often cited, if it is known only from references."""
        return from_text_cell(self._papers.row(paper).get("cited_as", ""))

    def abstract_of(self, paper: str) -> str:
        """It may be empty."""
        return self._papers.row(paper).get("abstract", "")

    def work(self, paper: str) -> Work:
        """All that is known of one paper, which may be no more than its id."""
        paper = from_text_cell(paper)
        work = as_work(row := self._papers.row(paper))
        work.doi = work.doi or (doi_in(paper) if ONLY_A_DOI.fullmatch(paper) else "")
        if not (work.title or work.venue or work.authors):  # a reference that could not be taken apart
            work.venue = from_text_cell(row.get("cited_as", ""))
        for name in PLAIN_FIELDS:
            setattr(work, name, one_line(getattr(work, name)))
        work.authors = [Person(DBLP_NUMBER.sub("", one_line(person.name))) for person in work.authors]
        if paper in self._papers and "authors" not in row:
            work.authors = [Person(self.names.get(id, id)) for id in self.authors_of.get(paper, ())]
        return work

    def known_ids(self, entries: Iterable[Work]) -> list[str]:
        """For each entry of a library, its id in the data, or nothing."""
        return [next(filter(None, map(self.paper_id, ids)), "") for ids in self.finder.ids_of(entries)]

    def ids_now(self, works: Sequence[Work]) -> list[str]:
        """The same for works that `work` gave earlier. Unless another paper surely is one, it keeps its id."""
        own = [work.ids.get("paper", "") for work in works]
        return [
            id and (found or (id if self.finder.may_be(work, id) else ""))
            for work, id, found in zip(works, own, self.finder.again(works), strict=True)
        ]

    def paper_id(self, given: str) -> str:
        """That of the paper which has this id or DOI, or once had this id. Or nothing."""
        doi = doi_in(given) if ONLY_A_DOI.fullmatch(given) else ""
        forms = given, f"https://openalex.org/{given}", doi
        listed = next((id for id in forms if id in self._papers), self._papers.with_doi(doi))
        former = self.former_ids["paper"]
        return listed or next(filter(self.has, forms), "") or next((former[id] for id in forms if id in former), "")

    def _is_a_shared_name(self, id: str) -> bool:
        return self.names.get(id) == id and not any(map(str.isdigit, id)) and len(self._bearers(id)) > 1

    def _bearers(self, name: str) -> list[str]:
        """The ids of those who have just this name. To ask for many names, use `_by_spelling`."""
        spelling = spelling_of(name)
        word = max(spelling, key=len, default="")
        likely = {id: own for id, own in self.names.items() if not own.isascii() or word in own.lower()}
        return _by_spelling(likely).get(spelling, [])

    @cached_property
    def _papers(self) -> PaperTable:
        return PaperTable(self.folder / "papers.csv")

    def _works_by(self, author: str) -> list[str]:
        papers = self.written_by.get(author if author in self.names else author.removesuffix(FIRST), [])
        return list(map(described, sorted(map(self.work, papers), key=lambda work: work.date, reverse=True)))

    @cached_property
    def _ids(self) -> pd.Series:
        ids = pd.concat([self._papers.ids.to_series(), *self._columns("wanted.csv", "paper")], ignore_index=True)
        return ids if len(ids) else self._columns("bipartite_train_ann.txt", "paper")[0]

    def _rows(self, name: str, *columns: str) -> Iterable[tuple[str, str]]:
        return zip(*(cells.tolist() for cells in self._columns(name, *columns)), strict=True)

    def _columns(self, name: str, *columns: str) -> list[pd.Series]:
        table = columns_of(self.folder / name, ["paper", "author"]).reindex(columns=columns, fill_value="")
        return [from_text_cells(cells.astype("string")) for _, cells in table.items()]


def _by_spelling(names: dict[str, str]) -> dict[tuple[str, ...], list[str]]:
    ids = defaultdict(list)
    for id, name in names.items():
        ids[spelling_of(name)].append(id)
    return ids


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
    who = " ".join(
        filter(None, [as_shown(work.authors[0].name) if work.authors else "", f"({work.year})" if work.year else ""])
    )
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
