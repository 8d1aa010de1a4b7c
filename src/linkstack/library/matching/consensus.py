"""One record for a work that is known only from references, by the agreement of all its mentions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from linkstack.library.cleaning import plain, squashed
from linkstack.library.matching.citations import Citation
from linkstack.library.matching.names import Name, with_comma
from linkstack.library.works import Person, Work

Mention = tuple[Citation, int]  # a wording taken apart, and how many works use it
NAMES_ALONE = re.compile(r"(?:[^\s,.]+(?: [^\s,.]+)?,? (?:[A-ZÀ-Þ]\.?[- ]?){1,4}(?:, |,? and |, & |$))+")
# What a reference has after its title, where nothing marks the title's end.
AFTER_THE_TITLE = re.compile(
    r"(?i)[.,]? [(\[]?(?:https?://|www\.|(?:available|retrieved|accessed)\b.{0,8}(?:at|from|online|:)|in press\b|"
    r"(?:ph\.? ?d\.?|master'?s?|doctoral|msc) (?:thesis|dissertation)|eds?\.\)?(?: |$)|ISBN).*"
    r"|[.,] (?:In:? |\d\w{1,2} ed|(?:springer|kluwer|wiley|elsevier|mcgraw|academic press|prentice)\b).*"
)


def agreed_record(mentions: Sequence[Mention]) -> Work:
    """Each field is the one that most citing works give. What no mention tells is left empty."""
    cited = _agreed(mentions) if len(mentions) > 1 else mentions[0][0]
    title = _title_in(cited)
    return Work(
        doi=cited.doi,
        date=str(cited.year or ""),
        title=title,
        authors=[Person(with_comma(name)) for name in cited.authors],
        has_more_authors=cited.has_more_authors and bool(cited.authors),
        venue=cited.venue if title or not cited.titles else "",
        volume=cited.volume,
        page=cited.page,
        last_page=cited.last_page,
    )


def _agreed(mentions: Sequence[Mention]) -> Citation:
    year = _commonest((str(cited.year), count) for cited, count in mentions if cited.year)
    title = _commonest((_title_in(cited), count) for cited, count in mentions)
    volume = _fairly_common([(cited.volume, count) for cited, count in mentions])
    page = _fairly_common([(cited.page, count) for cited, count in mentions])
    fitting = [(cited, count) for cited, count in mentions if cited.page == page and cited.volume == volume]
    # A style with titles spells the venue out, and a book's title is its only venue.
    venues = [(cited.venue, count) for cited, count in fitting or mentions if bool(cited.titles) == bool(title)]
    authors, has_more = _agreed_authors(mentions)
    if title and 2 * sum(count for venue, count in venues if venue) <= sum(count for _, count in venues):
        venues = []
    return Citation(
        doi=_commonest((cited.doi, count) for cited, count in mentions),
        year=int(year or 0),
        titles=(title,) if title else (),
        authors=tuple(authors),
        has_more_authors=has_more,
        venue=_commonest(venues),
        volume=volume,
        page=page,
        last_page=_commonest((cited.last_page, count) for cited, count in mentions if cited.page == page),
    )


def _title_in(cited: Citation) -> str:
    """Nothing if it is names, a link or a fragment."""
    if not cited.titles or not cited.is_laid_out:
        return ""
    title = plain(AFTER_THE_TITLE.sub("", f" {cited.titles[0]}")).strip(' ,.;:"“”')
    is_placed = cited.authors and cited.venue and cited.volume and "," not in title  # as Hepatitis B may be
    is_a_title = len(squashed(title)) > 3 and not title.isdigit() and (is_placed or not NAMES_ALONE.fullmatch(title))
    return title if is_a_title and not re.match(r"(?i)https?:|www\.|pp?\. |\[no title", title) else ""


def _agreed_authors(mentions: Sequence[Mention]) -> tuple[Sequence[str], bool]:
    """The commonest whole team, and whether there may be more. A team that starts a longer one may be cut short."""
    named = [(cited, count) for cited, count in mentions if cited.authors]
    if len(named) < 2:
        return (named[0][0].authors, named[0][0].has_more_authors) if named else ((), False)
    whole = [(cited, count) for cited, count in named if not cited.has_more_authors]
    teams = [(tuple(Name.of(name).family for name in cited.authors), cited, count) for cited, count in whole or named]
    votes = Counter[tuple[str, ...]]()
    for team, _, count in teams:
        votes[team] += count
    best = max(votes, key=lambda team: (votes[team] if whole else len(team), len(team), votes[team]))
    longer = [team for team in votes if team[: len(best)] == best and len(best) > 2 and 3 * votes[team] >= votes[best]]
    best = max(longer, key=len, default=best)
    agreeing = [(cited.authors, count) for team, cited, count in teams if team == best]
    names = [_commonest((authors[place], count) for authors, count in agreeing) for place in range(len(best))]
    more = sum(
        count for cited, count in named if len(cited.authors) + cited.has_more_authors > len(best) and cited.titles
    )
    return names, not whole or 2 * more > votes[best]


def _fairly_common(values: Sequence[tuple[str, int]]) -> str:
    """A volume or a page, only if a fair share of the mentions give it. Those of a book are what is quoted."""
    found, total = _commonest(values), sum(count for _, count in values)
    return found if 3 * sum(count for value, count in values if value == found) > total else ""


def _commonest(values: Iterable[tuple[str, int]]) -> str:
    """Spellings that differ only in case and punctuation vote together, and then among themselves."""
    spellings = Counter[str]()
    for value, count in values:
        if value:
            spellings[value] += count
    if len(spellings) < 2:
        return next(iter(spellings), "")
    votes = Counter[str]()
    for value, count in spellings.items():
        votes[squashed(value)] += count
    return max(
        spellings, key=lambda value: (votes[squashed(value)], not value.isupper(), spellings[value], -len(value))
    )
