"""Decide whether two descriptions are of one work. A wrong match is worse than a missed one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from sys import intern
from typing import NamedTuple, Self

from rapidfuzz import fuzz, process
from rapidfuzz.distance import DamerauLevenshtein, LCSseq, Levenshtein

from linkstack.bibliography.citations import Citation
from linkstack.bibliography.cleaning import squashed, words_of
from linkstack.bibliography.names import parts_of
from linkstack.bibliography.works import Work

ENOUGH = 7  # points of evidence. Author, year and title give 12, and author, year, volume and page 9
TELLING_TITLE, UNIQUE_TITLE = 25, 50  # letters
NEARLY, UNLIKE = 90, 55  # percent of a title's letters
MOST_CANDIDATES = 30
# Titles that differ only in one of these are of different works.
MARK = re.compile(r"\d+d?|i{1,3}|i?v|vi{1,3}|errat(?:um|a)|corrigendum|correction|comments?|reply|retraction")
SMALL_WORDS = {"a", "an", "the", "and", "of", "in", "on", "for", "to"}
PARTICLE = re.compile(r"^(?:v[ao]n(?:de[rn]?)?|de(?:la)?)(?=...)")  # sources keep, drop and join these


class Traits(NamedTuple):
    """What is compared of a work or a reference, in lower case and without accents or punctuation."""

    doi: str
    family: str  # of the first author
    initial: str
    year: int
    titles: tuple[str, ...]  # the likeliest first
    words: str  # the first of them, with spaces
    venue: str
    volume: str
    page: str

    @classmethod
    def of(cls, cited: Citation) -> Self:
        """From a reference."""
        words = words_of(cited.titles[0]) if cited.titles else []
        titles = tuple(filter(None, ["".join(words), *map(squashed, cited.titles[1:])]))
        place = _folded(cited.venue), _folded(cited.volume), _folded(cited.page).lstrip("0")
        return cls(cited.doi, *_author(cited.author), cited.year, titles, " ".join(words), *place)

    @classmethod
    def of_work(cls, work: Work) -> Self:
        """From a record."""
        author = work.authors[0].name if work.authors else ""
        return cls.of(Citation(author, work.year, (work.title,), work.venue, work.volume, work.page, work.doi))


class Index:
    """Works that can be found by what a reference says of them. They are numbered in the order of `add`."""

    def __init__(self) -> None:
        self._works: list[Traits] = []
        self._by_doi: dict[str, int] = {}
        self._by_key: dict[int, tuple[int, ...]] = {}  # under the keys' hashes, which take far less memory
        self._by_author: dict[tuple[str, int], tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))

    def add(self, work: Traits, number: int | None = None) -> int:
        """Return its number. With the `number` of an earlier one, it is a copy of that, and may add a DOI."""
        if number is None:
            number, work = len(self._works), work._replace(titles=work.titles[:1])
            self._works.append(work)
            for key in map(hash, _keys(work)):
                self._by_key[key] = (*self._by_key.get(key, ())[-MOST_CANDIDATES:], number)
            if work.titles and work.family:
                titles, numbers = self._by_author[work.family[-4:], work.year]
                titles.append(work.titles[0])
                numbers.append(number)
        elif work.doi and not self._works[number].doi:
            self._works[number] = self._works[number]._replace(doi=work.doi)
        if work.doi:
            self._by_doi.setdefault(work.doi, number)
        return number

    def find(self, wanted: Traits, enough: int = ENOUGH) -> int | None:
        """The number of the work that fits, if there is `enough` evidence for it and less for any other."""
        if wanted.doi in self._by_doi:
            return self._by_doi[wanted.doi]
        for candidates in (self._with_a_key(wanted), self._with_a_like_title(wanted)):
            ranked = sorted(
                ((evidence(wanted, self._works[number]), number) for number in set(candidates)), reverse=True
            )
            if ranked and ranked[0][0] >= enough:
                return ranked[0][1] if len(ranked) == 1 or ranked[1][0] < ranked[0][0] else None
        return None

    def _with_a_key(self, wanted: Traits) -> Iterator[int]:
        for key in _keys(wanted):
            yield from self._by_key.get(hash(key), ())

    def _with_a_like_title(self, wanted: Traits) -> Iterator[int]:
        for year in (wanted.year, wanted.year - 1, wanted.year + 1) if wanted.titles else ():
            titles, numbers = self._by_author.get((wanted.family[-4:], year), ((), ()))
            if len(numbers) <= 3:
                yield from numbers
            else:
                found = process.extract(wanted.titles[0], titles, scorer=fuzz.ratio, score_cutoff=UNLIKE, limit=3)
                yield from (numbers[place] for _, _, place in found)


def are_unlike(one: Traits, other: Traits) -> bool:
    """Whether both the titles and the first authors differ, so that a shared id or DOI does not make them one work."""
    if not (one.titles and other.titles) or _by_first_author(one, other) > 0:
        return False
    return fuzz.partial_ratio(one.titles[0], other.titles[0]) < NEARLY


def evidence(wanted: Traits, work: Traits) -> int:
    """Points for the two being one work. What agrees adds, what conflicts subtracts, and a gap does neither."""
    if wanted.doi and work.doi:
        return 99 if wanted.doi == work.doi else -99
    points = _by_first_author(wanted, work)
    if wanted.year and work.year:
        points += {0: 2, 1: 0}.get(abs(wanted.year - work.year), -4)
    for ours, theirs, same, other in ((wanted.volume, work.volume, 1, -2), (wanted.page, work.page, 3, -3)):
        if ours and theirs:
            points += other if ours != theirs else 1 if ours == "1" else same  # every journal has a page 1
    if wanted.titles and work.titles:
        return points + max(_by_title(title, work.titles[0], wanted, work) for title in wanted.titles)
    if not (wanted.volume or wanted.page or work.volume or work.page):  # a book, by its shortened title
        short, full = sorted([wanted, work], key=lambda one: bool(one.titles))
        fits = _shortens(short.venue, full.titles[0]) if full.titles else short.venue == full.venue
        return points + 3 * (fits and len(short.venue) > 5)
    if wanted.venue and work.venue:
        fits = _shortens(*sorted([wanted.venue, work.venue], key=len))
        points += 1 if fits else -1 if wanted.volume == work.volume != "" else -2
        points += fits and wanted.year == work.year and not (wanted.volume and work.volume)  # these imply the volume
    return points


def _by_first_author(wanted: Traits, work: Traits) -> int:
    if not (wanted.family and work.family):
        return 0
    short, long = sorted([wanted.family, work.family], key=len)
    if short == long or (len(short) > 2 and long.endswith(short)):  # Gomez-Ruiz and Ruiz
        return 3 if wanted.initial == work.initial or not (wanted.initial and work.initial) else 1
    one_slip = len(short) > 2 and wanted.initial == work.initial and Levenshtein.distance(short, long) == 1
    return 2 if one_slip or (len(short) > 3 and long.startswith(short)) or fuzz.ratio(short, long) >= 85 else -3


def _by_title(title: str, other: str, wanted: Traits, work: Traits) -> int:
    shorter = min(len(title), len(other))
    if title == other:
        return 8 if shorter >= UNIQUE_TITLE else 7 if shorter >= TELLING_TITLE else 3
    if (likeness := fuzz.ratio(title, other)) >= NEARLY:
        ours, theirs = (set(one.words.split()) for one in (wanted, work))
        if title != wanted.titles[0]:
            return 4 if Levenshtein.distance(title, other) == 1 and shorter >= TELLING_TITLE else 1
        if any(map(MARK.fullmatch, ours ^ theirs)):
            return -6
        only_slips = _are_slips(ours - theirs, theirs, other) and _are_slips(theirs - ours, ours, title)
        return 1 if not only_slips else 5 if shorter >= TELLING_TITLE else 2
    if title.startswith(other) or other.startswith(title):  # one lacks the subtitle, or is cut short
        return 2 if shorter >= TELLING_TITLE else 0
    return -1 if likeness >= UNLIKE else -6


def _are_slips(words: set[str], others: set[str], other_title: str) -> bool:
    """Whether each word is one of `others` but for a letter or a space, unlike `northern` beside `southern`."""

    def is_slip(word: str) -> bool:
        near = [other for other in others if DamerauLevenshtein.distance(word, other) == 1]
        return any(max(len(word), len(other)) > 3 or other in SMALL_WORDS for other in near)

    return all(word in SMALL_WORDS or (len(word) > 1 and word in other_title) or is_slip(word) for word in words)


def _keys(work: Traits) -> Iterator[tuple[object, ...]]:
    """Two descriptions of one work nearly always share one of these, despite a slip or a gap in either."""
    author = work.family[-4:]
    for title in work.titles:
        yield (title,) if len(title) >= TELLING_TITLE else (title, author)
    if work.volume and work.page:
        yield work.year, work.volume, work.page
        yield author, work.volume, work.page
    if work.page:
        yield author, work.initial, work.page
        yield work.family[:2], work.year, work.page
    if work.family or work.venue:
        yield author or work.venue, work.initial, work.year


@lru_cache(2**16)
def _author(name: str) -> tuple[str, str]:
    family, given = parts_of(name)
    return intern(PARTICLE.sub("", squashed(family))), squashed(given)[:1]


@lru_cache(2**16)
def _folded(text: str) -> str:
    return intern(squashed(text))


def _shortens(short: str, full: str) -> bool:
    """Whether nearly all the letters of `short` come in `full` in their order, as `physrev` in `physicalreview`."""
    return LCSseq.similarity(short, full) >= 0.85 * len(short)
