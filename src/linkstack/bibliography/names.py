"""People's names, as sources and users write them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from rapidfuzz import fuzz, process

from linkstack.bibliography.cleaning import squashed, words_of
from linkstack.bibliography.works import Person
from linkstack.core.errors import InputError

MOST_LISTED = 15
SUFFIX = re.compile(r",?\s+(?:Jr|Sr|II|III|IV)\b\.?(?=,|$)|\s+\d{4}$")  # the number tells namesakes apart in dblp
GROUP = re.compile(
    r"(?i)\b(?:organi[sz]ation|consortium|group|team|collaboration|committee|institute|society|agency)\b"
)


def are_initials(text: str) -> bool:
    """Whether this is `J.`, `J.-P.`, `JP` or the like. In a name in capitals, so is `JAN`."""
    return text.isupper() and all(len(word) <= 3 for word in words_of(text))


@lru_cache(2**16)
def parts_of(name: str) -> tuple[str, str]:
    """The family name and the given names, from `Wijk, J. van`, `van Wijk J.J.` or `Jarke van Wijk`."""
    name = SUFFIX.sub("", name).strip()
    if "," in name:
        family, _, given = name.partition(",")
        return family.strip(), given.strip()
    words, initials = name.split(), 0
    while initials < len(words) - 1 and are_initials(words[-1 - initials]):
        initials += 1
        if "." not in words[-initials] and len(words[-initials]) > 1:  # in VAN DAM A, DAM is no initial
            initials -= initials > 1
            break
    if initials and not (words[0].endswith(".") and not words[-1].endswith(".")):
        return " ".join(words[:-initials]), " ".join(words[-initials:])
    start = next((at for at, word in enumerate(words) if at and word.islower() and words[0].istitle()), -1)  # van Dam
    return " ".join(words[start:]), " ".join(words[:start])


def with_comma(name: str) -> str:
    """`Family, Given`, which BibTeX and RIS cannot misread."""
    family, given = parts_of(name)
    as_it_is = not given or GROUP.search(name) or re.search(r"\b[JS]r\b", name)
    return name if as_it_is else f"{family}, {given}"


def author_ids(people: Iterable[Person]) -> dict[Person, str]:
    """An id for each person: the source's, or else the first spelling of the name.

    Names are the same but for case, accents and order. One with no id joins the only person who has it with an id, and
    one of initials joins the only person whose full name fits.
    """
    people, holders = list(dict.fromkeys(people)), defaultdict(set)
    fuller: dict[tuple[str, str], set[str]] = defaultdict(set)  # by family name and initials
    for person in people:
        if person.id and person.name:
            holders[_spelling(person.name)].add(person.id)
    ids, spelled = {}, {name: min(some) for name, some in holders.items() if len(some) == 1}
    for person in sorted(people, key=lambda person: are_initials(parts_of(person.name)[1])):
        family, given = parts_of(person.name)
        short, own = are_initials(given), _spelling(person.name)
        fitting = fuller.get((squashed(family), squashed(given)), ()) if short else ()
        ids[person] = person.id or spelled.setdefault(own, min(fitting) if len(fitting) == 1 else person.name)
        initials = "".join(word[0] for word in words_of(given))
        for some in () if short else (initials, initials[:1]):
            fuller[squashed(family), some].add(ids[person])
    return ids


def people_called(wanted: str, names: Mapping[str, str]) -> list[str]:
    """The ids of those whose names fit, whatever the case, accents and order. Exact names win over initials."""
    asked = sorted(words_of(SUFFIX.sub("", wanted)), key=len, reverse=True)
    spelled = {id: words_of(SUFFIX.sub("", name)) for id, name in names.items()}
    exact = [id for id, words in spelled.items() if sorted(words) == sorted(asked) or "".join(words) == "".join(asked)]
    if exact:
        return exact
    forms = asked, sorted(_with_initials_apart(wanted), key=len, reverse=True)
    return [
        id
        for id, words in spelled.items()
        if set(asked) & set(words)
        and any(_fit(form, own) for form in forms for own in (words, _with_initials_apart(names[id])))
    ]


def one_person_called(wanted: str, names: Mapping[str, str], works_by: Callable[[str], list[str]]) -> str:
    """The id of the one person whose name fits. If several do, or none, the `InputError` lists the candidates.

    `works_by` describes a person's works, the latest first.
    """
    if len(fitting := people_called(wanted, names)) == 1:
        return fitting[0]
    if not fitting:
        likeness: dict[str, Any] = {"scorer": fuzz.token_sort_ratio, "processor": lambda name: " ".join(words_of(name))}
        closest = [name for name, _, _ in process.extract(wanted, names, **likeness, score_cutoff=80, limit=3)]
        hint = f" Did you mean {' or '.join(closest)}?" if closest else ""
        raise InputError(f"the data has no author {wanted!r}.{hint}")
    lines = [f"{len(fitting):,} authors fit {wanted!r}. Give one of them as it is quoted here:"]
    works = {id: works_by(id) for id in fitting}
    for id in sorted(fitting, key=lambda id: -len(works[id]))[:MOST_LISTED]:
        told = [] if names[id] == id else [names[id]]
        if own := works[id]:
            told.append(f"{len(own)} works, such as {own[0]}" if len(own) > 1 else f"1 work, {own[0]}")
        lines.append(f'  "{id}": {", ".join(told)}')
    raise InputError("\n".join(lines))


def _with_initials_apart(name: str) -> list[str]:
    family, given = parts_of(name)
    return [*words_of(family), *(squashed(given) if are_initials(given) else words_of(given))]


def _spelling(name: str) -> str:
    family, given = parts_of(name)
    if are_initials(given) and ("." in given or len(given) == 1):  # Y. I. is not Yi
        return f"{squashed(family)} {squashed(given)}"
    family, comma, given = name.partition(",")
    return squashed(f"{given} {family}" if comma else name) or name


def _fit(asked: list[str], words: list[str]) -> bool:
    """Each word that is asked for has one of its own in the name: the same, or its initial, or one that it starts."""
    left, unmatched = list(words), []
    for word in asked:
        left.remove(word) if word in left else unmatched.append(word)
    if not any(len(word) > 1 for word in set(asked) & set(words)):
        return False
    for word in unmatched:
        if not (fitting := [own for own in left if own.startswith(word) or own == word[0]]):
            return False
        left.remove(fitting[0])
    return True
