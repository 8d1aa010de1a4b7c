"""Take apart a reference that is given in words, as Scopus and Web of Science write them.

Scopus, older    Okafor, A., Berg, L.M., A title (2001) A Journal, 12 (3), pp. 45-67
Scopus, newer    Okafor A., Berg L.M., A title, A Journal, 12, 3, pp. 45-67, (2001)
Web of Science   Okafor A, 2001, A J, V12, P45, DOI 10.1000/x
"""

import re
from typing import NamedTuple

from linkstack.bibliography.cleaning import doi_in, first_page
from linkstack.bibliography.names import are_initials

YEAR = re.compile(r"\((1\d{3}|2[01]\d\d)[a-z]?\)")
ENDS_IN_A_YEAR = re.compile(rf",? ?{YEAR.pattern}[.,]?(?: (?:doi:? ?|https?://|10\.)\S*)?$", re.IGNORECASE)
BY_WOS = re.compile(r"(?:([^,]*(?:, (?:[A-Z]\.? ?){1,3})?), )?(1\d{3}|2[01]\d\d)(?:, (.*)|$)")
WOS_PART = re.compile(r"(V|P|p|ARTN |UNSP |DOI )(?=\[|\S*\d|DOI|[IVXL]+$)(.+)")
PAGES = re.compile(r"(?:pp?\.|art\. no\.) ?(\S+).*")
NUMBER = re.compile(r"([A-Za-z]?\d[\w/-]*)(?: ?\(.*\))?(?: [A-Z]+)?\.?")
NO_NAME = re.compile(r"(?i)et\.? al\.?|jr\.?|sr\.?|iii?|\(eds?\.?\)|eds?\.")
LONGEST_NAME = 5  # words


class Citation(NamedTuple):
    """What a reference says of a work. Any part may be missing."""

    author: str = ""  # the first
    year: int = 0
    titles: tuple[str, ...] = ()  # the likeliest first, since a comma may or may not end the title
    venue: str = ""
    volume: str = ""
    page: str = ""
    doi: str = ""


def split_references(text: str) -> list[str]:
    """The references of a list that has `; ` between them, and sometimes within a title."""
    references: list[str] = []
    for piece in filter(None, map(str.strip, re.split(r";\s|;$", text))):
        if references and _continues(references[-1], piece):
            references[-1] += f"; {piece}"
        else:
            references.append(piece)
    return references


def parse_citation(text: str) -> Citation:
    """A reference in any of the three styles. Of one in another style, the DOI and the year are found."""
    doi, years = doi_in(text), list(YEAR.finditer(text))
    if not years and (found := BY_WOS.fullmatch(text)):
        return _by_wos(found[1] or "", int(found[2]), found[3] or "")._replace(doi=doi)
    if years and not (ending := ENDS_IN_A_YEAR.search(text, max(years[-1].start() - 2, 0))):
        year = next((year for year in reversed(years) if text[year.end() : year.end() + 1] == " "), years[-1])
        return _by_older_scopus(text[: year.start()], text[year.end() :])._replace(year=int(year[1]), doi=doi)
    cited = _by_newer_scopus(text[: ending.start()] if years and ending else text)
    return cited._replace(year=int(years[-1][1]) if years else 0, doi=doi)


def _continues(earlier: str, piece: str) -> bool:
    if " " not in earlier or _authors_end(piece.split(", ", 2)) or BY_WOS.match(piece):
        return False
    return not YEAR.search(earlier) or not (YEAR.search(piece) or ENDS_IN_A_YEAR.search(earlier))


def _by_wos(author: str, year: int, rest: str) -> Citation:
    pieces = rest.split(", ")
    parts = {found[1][0].upper(): found[2] for found in map(WOS_PART.fullmatch, reversed(pieces)) if found}
    venue = "" if WOS_PART.fullmatch(pieces[0]) else pieces[0]
    page = parts.get("P") or parts.get("A") or parts.get("U", "")
    return Citation(
        "" if "anonymous" in author.lower() else author.lstrip("*"), year, (), venue, parts.get("V", ""), page
    )


def _by_older_scopus(before: str, after: str) -> Citation:
    author, title = _take_authors(before.strip(" ,"))
    if after.startswith(". "):  # as in APA's style
        return Citation(author, 0, (after[2:].partition(". ")[0],))
    # Two commas in a row set off the publisher or a note.
    source, volume, page = _take_numbers(after.strip().partition(", ,")[0].partition(". ,")[0].split(", "))
    if not title:  # a book, whose title stands where a journal would
        return Citation(author, 0, _titles(source, len(source)), "", volume, page)
    return Citation(author, 0, (", ".join(title),), ", ".join(source), volume, page)


def _by_newer_scopus(text: str) -> Citation:
    author, pieces = _take_authors(text)
    pieces, volume, page = _take_numbers(pieces)
    length = max(len(pieces) - 1, 1)
    return Citation(author, 0, _titles(pieces, length), ", ".join(pieces[length:]), volume, page)


def _titles(pieces: list[str], likeliest: int) -> tuple[str, ...]:
    lengths = dict.fromkeys([likeliest, *range(min(len(pieces), 6), 0, -1)])
    return tuple(filter(None, (", ".join(pieces[:length]) for length in lengths)))


def _take_authors(text: str) -> tuple[str, list[str]]:
    """The first author, and the pieces that follow the last."""
    pieces, first = text.split(", "), ""
    while pieces and (length := _authors_end(pieces)):
        first, pieces = first or ", ".join(pieces[:length]), pieces[length:]
    return first, [piece for piece in pieces if piece]


def _authors_end(pieces: list[str]) -> int:
    """How many of these pieces the first author takes: 2 for `Okafor, A.`, 1 for `Okafor A.`, or 0."""
    words = pieces[0].split()
    if not 0 < len(words) <= LONGEST_NAME or ":" in pieces[0]:
        return 0
    last = words[-1]
    if len(words) > 1 and are_initials(last) and not last[0].isdigit() and (last[-1] == "." or len(words) == 2):
        return 1
    if are_initials(last) and last.isalpha() and pieces[1:] and _authors_end(pieces[1:]):  # De Souza IA, Berg L.
        return 1
    if len(pieces) > 1 and pieces[1].endswith(".") and are_initials(pieces[1]):
        return 2
    return int(bool(NO_NAME.fullmatch(pieces[0])))


def _take_numbers(pieces: list[str]) -> tuple[list[str], str, str]:
    """The pieces before the volume, the issue and the pages; the volume; and the first page."""
    end, page = len(pieces), ""
    for place, piece in enumerate(pieces):
        if found := PAGES.match(piece):
            end, page = place, first_page(found[1]).rstrip(".")
            break
    volume = ""
    for _ in range(2):
        if end > 1 and (found := NUMBER.fullmatch(pieces[end - 1])):
            end, volume = end - 1, found[1]
    return pieces[:end], volume, page
