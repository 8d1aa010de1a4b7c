"""Find the papers that a fetch starts from: a library's entries, a person's works or a search's best results."""

import re
from collections.abc import Iterable

from linkstack.common.errors import InputError
from linkstack.common.wording import counted
from linkstack.library.cleaning import one_line
from linkstack.library.fetching.lookups import HOME, OpenAlex, id_of
from linkstack.library.matching.evidence import SURE, evidence
from linkstack.library.matching.match_keys import MatchKeys
from linkstack.library.matching.names import orcid_in
from linkstack.library.matching.namesakes import people_called
from linkstack.library.matching.titles import BESIDE_THE_TITLE, is_named_by
from linkstack.library.works import Person, Work

AUTHOR_ID = re.compile(rf"(?:{HOME})?(A\d+)")
AUTHOR_PAGES, SEARCH_PAGES, MOST_NAMESAKES = 5, 2, 8
LEAD = 10  # times the works of any namesake, which is then most likely a stray part of the same person's record


def by_identifiers(openalex: OpenAlex, entries: list[Work]) -> list[Work | None]:
    """The work of each entry that has an id at OpenAlex or a DOI."""
    by_id = {id_of(work): work for work in openalex.by_ids([id_of(one) for one in entries if "openalex" in one.ids])}
    dois = dict.fromkeys(one.doi for one in entries if one.doi and one.ids.get("openalex") not in by_id)
    by_doi = {work.doi: work for work in openalex.by_dois(list(dois))}
    found = [by_id.get(one.ids.get("openalex", "")) or by_doi.get(one.doi) for one in entries]
    return [
        work or next(iter(openalex.one(id_of(entry)) if "openalex" in entry.ids else ()), None)
        for entry, work in zip(entries, found, strict=True)
    ]


def by_title(openalex: OpenAlex, entry: Work, at_hand: dict[str, list[Work]]) -> Work | None:
    """The one work that an entry surely is. `at_hand` has those that came already, by title, and spares a search."""
    if not (titles := MatchKeys.of_work(entry).titles):
        return None
    found = _surely(openalex, entry, at_hand.get(titles[0], []), SURE)
    found = found or _surely(openalex, entry, openalex.titled(entry.title), BESIDE_THE_TITLE)
    return found and openalex.keep(found)


def with_titles(works: Iterable[Work]) -> dict[str, list[Work]]:
    """By their titles as matching compares them."""
    found: dict[str, list[Work]] = {}
    for work in works:
        for title in MatchKeys.of_work(work).titles[:1]:
            found.setdefault(title, []).append(work)
    return found


def _surely(openalex: OpenAlex, entry: Work, candidates: Iterable[Work], enough: int) -> Work | None:
    """Of several versions by one first author, the best fitting and then the most cited."""
    wanted, fitting = MatchKeys.of_work(entry)._replace(doi=""), []
    for work in candidates:
        if is_named_by(wanted, keys := MatchKeys.of_work(work), enough):
            fitting.append((evidence(wanted, keys), openalex.citations[id_of(work)], keys.family, work))
    if not fitting or len({family for _, _, family, _ in fitting if family}) > 1:  # a bare record is nobody else's
        return None
    return max(fitting, key=lambda each: each[:2])[-1]


def author_filter(openalex: OpenAlex, given: str) -> str:
    """For an id at OpenAlex, an ORCID or a name. If a name fits several people, the `InputError` lists them."""
    if found := AUTHOR_ID.fullmatch(given.strip()):
        return f"author.id:{found[1]}"
    if orcid := orcid_in(given):
        return f"author.orcid:{orcid}"
    people = {
        one["id"].removeprefix(HOME): one for one in openalex.people(" ".join(re.findall(r"[\w'-]+", given.lower())))
    }
    fitting = people_called(given, {id: one.get("display_name") or "" for id, one in people.items()}) or list(people)
    sizes = {id: people[id].get("works_count") or 0 for id in fitting}
    first, *others = sorted(sizes, key=lambda id: -sizes[id]) or [""]
    if not first:
        raise InputError(f"--author: OpenAlex knows nobody called {given!r}. Try their ORCID, or one of their DOIs.")
    if all(LEAD * sizes[other] <= sizes[first] for other in others):
        return f"author.id:{first}"
    lines = [f"--author: several people fit {given!r}. Give one of these ids, or an ORCID:"]
    for id in [first, *others][:MOST_NAMESAKES]:
        places = [one.get("display_name") for one in people[id].get("last_known_institutions") or []][:1]
        size = counted(sizes[id], "work")
        lines.append("  " + one_line(", ".join(map(str, [id, people[id]["display_name"], *places, size]))))
    raise InputError("\n".join(lines))


def is_meant(author: str, person: Person) -> bool:
    """Whether a filter from `author_filter` names this person."""
    return author.partition(":")[2] in (person.id.removeprefix(HOME), person.orcid)
