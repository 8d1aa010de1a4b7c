"""Find among a data folder's papers the one that an entry describes, or one that the folder itself once described."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from operator import attrgetter

import numpy as np
import pandas as pd

from linkstack.library.cleaning import squashed
from linkstack.library.matching.evidence import ENOUGH, SURE, are_unlike, evidence, have_other_titles
from linkstack.library.matching.match_keys import MatchKeys
from linkstack.library.matching.titles import BESIDE_THE_TITLE, is_named_by
from linkstack.library.matching.work_index import Index
from linkstack.library.paper_table import PaperTable
from linkstack.library.works import Work

TITLE_START = 10  # letters
TELLING = attrgetter("doi", "date", "title", "venue", "volume", "page", "last_page", "has_more_authors")


class Finder:
    """It remembers its answers, since a page asks about the same entries at each step."""

    def __init__(self, papers: PaperTable, work_of: Callable[[str], Work]) -> None:
        self._papers, self.keys = papers, cache(lambda paper: MatchKeys.of_work(work_of(paper)))
        self._entries: dict[Hashable, list[str]] = {}
        self._works: dict[Hashable, list[str]] = {}

    def ids_of(self, entries: Iterable[Work]) -> list[list[str]]:
        """For each entry of a library, the ids that it may have in the data, the likeliest first."""
        return _remembered(self._entries, self._search, entries)

    def again(self, works: Iterable[Work]) -> list[str]:
        """For each work as a folder once described it, the paper that surely is it, whatever its id. Or nothing."""
        return [paper for (paper,) in _remembered(self._works, self._search_strictly, works)]

    def may_be(self, work: Work, paper: str) -> bool:
        """Whether the paper could be this work after a correction, so that an id is enough to take it for that."""
        ours, theirs = MatchKeys.of_work(work), self.keys(paper)
        if ours.words and theirs.words:
            return not (are_unlike(ours, theirs) or (_differ(ours.doi, theirs.doi) and ours.words != theirs.words))
        return _conflicts_of_place(ours, theirs) < 2

    def called(self, title: str) -> str:
        """The id of the one paper that has just this title, however short, or nothing."""
        entry = MatchKeys.of_work(Work(title=title))
        return self._only_one_named(entry, self._near([entry]), enough=0)

    def _only_one_named(self, entry: MatchKeys, papers: Iterable[str], enough: int = BESIDE_THE_TITLE) -> str:
        named = [paper for paper in papers if is_named_by(entry, self.keys(paper), enough)] if entry.titles else []
        return named[0] if len(named) == 1 else ""

    def _search(self, entries: Sequence[Work]) -> list[list[str]]:
        """An entry's own id may be a row's number, or have gone to another paper, so its DOI and title come first."""
        found, searched = [], {}
        for place, entry in enumerate(entries):
            keys, by_doi = MatchKeys.of_work(entry), self._papers.with_doi(entry.doi)
            own = [id for id in entry.ids.values() if self.may_be(entry, id)]
            sure = [id for id in own if not _are_at_odds(keys, self.keys(id))]
            sure += [by_doi] if by_doi and not are_unlike(keys, self.keys(by_doi)) else []
            if not any(id in self._papers for id in sure):
                searched[place] = keys._replace(doi="") if by_doi else keys  # its DOI may be another work's
            doubtful = [id for id in own if not have_other_titles(keys, self.keys(id))]
            found.append((sure, [*doubtful, by_doi, entry.doi]))
        matched = dict(zip(searched, self._matches([*searched.values()]), strict=True))
        return [list(filter(None, [*sure, matched.get(place), *rest])) for place, (sure, rest) in enumerate(found)]

    def _matches(self, entries: list[MatchKeys]) -> Iterator[str]:
        """As references would, but an entry's own title counts for more than its DOI or its lack of authors."""
        papers, index, by_title = self._near(entries), Index(), defaultdict(list)
        for paper in papers:
            index.add(self.keys(paper))
            by_title[self.keys(paper).titles].append(paper)
        for entry in entries:
            number = index.find(entry)
            if number is None and entry.titles and entry.doi:
                number = index.find(entry._replace(doi=""), SURE)
            yield self._only_one_named(entry, by_title[entry.titles]) if number is None else papers[number]

    def _search_strictly(self, works: Sequence[Work]) -> list[list[str]]:
        """The paper under the work's id if that is unchanged, or else its only equal, or else a sure match."""
        described = [(MatchKeys.of_work(work), work.ids.get("paper", ""), work.doi) for work in works]
        changed = [each for each in described if each[1] not in self._papers or self.keys(each[1]) != each[0]]
        with_a_doi = filter(None, (self._papers.with_doi(doi) for _, _, doi in changed))
        papers = list(dict.fromkeys([*self._near([keys for keys, _, _ in changed]), *with_a_doi]))
        index, equals, found = Index(), defaultdict(list), {}
        for paper in papers:
            index.add(self.keys(paper))
            equals[self.keys(paper)].append(paper)
        for keys, own, _ in changed:
            # A reference may bear another work's DOI.
            numbers = (index.find(each, SURE if keys.titles else ENOUGH) for each in (keys, keys._replace(doi="")))
            matches = (papers[number] for number in numbers if number is not None)
            paper = next((each for each in matches if _is_the_same(keys, self.keys(each))), "")
            if len(equals[keys]) == 1:
                paper = equals[keys][0]
            elif paper and own in self._papers and _is_the_same(keys, self.keys(own)):
                paper = max([own, paper], key=lambda each: evidence(keys._replace(doi=""), self.keys(each)))
            found[keys, own] = paper
        return [[found.get((keys, own), own)] for keys, own, _ in described]

    def _near(self, entries: list[MatchKeys]) -> list[str]:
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
        return self._papers.ids[is_near].tolist()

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


def _remembered(
    known: dict[Hashable, list[str]], search: Callable[[Sequence[Work]], list[list[str]]], works: Iterable[Work]
) -> list[list[str]]:
    keyed = [((*work.ids.items(), *work.authors, TELLING(work)), work) for work in works]
    new = {key: work for key, work in keyed if key not in known}
    known.update(zip(new, search([*new.values()]), strict=True))
    return [known[key] for key, _ in keyed]


def _is_the_same(one: MatchKeys, other: MatchKeys) -> bool:
    """Whether nothing speaks against a match. An annual report has last year's title and author."""
    conflicts = _conflicts_of_place(one, other)
    if one.doi and other.doi:
        has_its_title = one.words and one.words == other.words
        return one.doi == other.doi and not are_unlike(one, other) and bool(conflicts < 2 or has_its_title)
    return not conflicts


def _conflicts_of_place(one: MatchKeys, other: MatchKeys) -> int:
    pairs = (one.year, other.year), (one.volume, other.volume), (one.page, other.page)
    return sum(_differ(*pair) for pair in pairs)


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _are_at_odds(one: MatchKeys, other: MatchKeys) -> bool:
    return _differ(one.doi, other.doi) or _differ(one.words, other.words)


def _folded(cells: pd.Series) -> pd.Series:
    """As `squashed` would, which only the cells that are not ASCII need."""
    others = cells.str.contains(r"[^ -~]")
    plain = cells.str.lower().str.replace(r"[^a-z0-9]", "", regex=True)
    return plain.mask(others, cells[others].map(squashed)) if others.any() else plain
