"""People's names, as sources and users write them."""

import re
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from rapidfuzz import fuzz

from linkstack.library.cleaning import squashed, words_of
from linkstack.library.works import Person

ORCID, EMAIL = re.compile(r"\d{4}-\d{4}-\d{4}-\d{3}[\dX]"), re.compile(r"[,;]? *[(<\[]?(?:e-?mail:? *)?[^\s@(<\[]+@\S+")
MORE_AUTHORS = re.compile(r"(?i)et\.? al\.?|others")
PARTICLES = {"van", "von", "de", "der", "den", "del", "da", "do", "dos", "la", "le", "di", "du", "ter", "ten"}
JOINED_PARTICLE = re.compile(r"^(?:v[ao]n(?:de[rn]?)?|de(?:la)?)(?=...)")  # sources keep, drop and join these
SUFFIX = re.compile(r",?\s+(?:Jr|Sr|II|III|IV)\b\.?(?=,|$)|\s+\d{4}$")  # the number tells namesakes apart in dblp
DBLP_NUMBER = re.compile(r"(?<=\S) 0\d{3}$")
GENERATION = re.compile(r"(?:,\s*|\s+)([JS]r\b\.?|II|III|IV|2nd|3rd|4th)(?=,|$)")
LAST_PARTICLES = re.compile(rf"(?<=\S)(?: (?:{'|'.join(PARTICLES)}))+$")
GROUP_WORDS = {
    *("organisation", "organization", "consortium", "group", "team", "collaboration", "collaborators", "committee"),
    *("institute", "society", "agency", "bank", "commission", "union", "council", "department", "ministry", "service"),
    *("office", "bureau", "survey", "center", "centers", "centre", "centres", "fund", "nations", "association"),
    *("university", "foundation", "programme", "government", "network", "panel", "administration", "inc", "ltd"),
    *("of", "for"),
}


def is_a_group(name: str) -> bool:
    """Whether this is an organisation's name, which has no given names to move."""
    return not GROUP_WORDS.isdisjoint(words_of(name))


@lru_cache(2**12)
def are_initials(text: str) -> bool:
    """Whether this is `J.`, `J.-P.`, `JP` or the like. In a name in capitals, so is `JAN`."""
    return text.isupper() and all(len(word) <= 3 for word in words_of(text))


@lru_cache(2**17)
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


@lru_cache(2**17)
def with_comma(name: str) -> str:
    """`Family, Given`, which BibTeX and RIS cannot misread."""
    family, given = parts_of(name)
    as_it_is = not given or is_a_group(name) or GENERATION.search(name)
    return name if as_it_is else f"{family}, {given}"


def for_citing(name: str) -> str:
    """`Family, Given, Suffix`, as RIS has it. A group's name is left whole."""
    return ", ".join(filter(None, parts_for_citing(name)))


def parts_for_citing(name: str) -> tuple[str, str, str]:
    """The family name with its particles, the given names, and a suffix such as `Jr.`. A group has only the first.

    `LM` becomes `L. M.`, or a citation style would keep only the L.
    """
    rest, suffix = _without_generation(DBLP_NUMBER.sub("", name))
    if _is_in_one_piece(rest):
        return as_shown(name), "", ""
    if not suffix and (initials := GENERATION.search(rest)):  # Ivanov IV
        rest = f"{rest[: initials.start()]}, {'.'.join(initials[1])}." if initials[1].isupper() else rest
    family, given = parts_of(rest)
    if not given:
        return rest, "", ""
    if particles := LAST_PARTICLES.search(given):
        family, given = f"{particles[0].strip()} {family}", given[: particles.start()]
    are_bare = given.isalpha() and given.isupper() and len(given) <= (2 if family.isupper() else 4)
    return family, " ".join(f"{letter}." for letter in given) if are_bare else given, suffix


def as_a_group(name: str) -> str:
    """A name that its source marks as whole. If it would pass for a person's, it ends in a comma, as in EndNote."""
    return name if "," in name or " " not in name or _is_in_one_piece(name) else f"{name},"


def _is_in_one_piece(name: str) -> bool:
    """Whether a name has no family name and given names to tell apart. `Bank, Anna` is a person's."""
    family, comma, given = name.partition(",")
    if (comma and not given) or "," in given or re.search(r"(?i) (?:and|&) ", name):
        return True
    return is_a_group(given if comma and " " not in family else name)


def _without_generation(name: str) -> tuple[str, str]:
    """The rest of a name, and its `Jr.` or `III`. With no given name beside them, such letters are initials."""
    if found := GENERATION.search(name):
        rest = name[: found.start()] + name[found.end() :]
        if parts_of(rest)[1]:
            return rest, found[1]
    return name, ""


def as_shown(name: str) -> str:
    """Without the number by which dblp tells namesakes apart, or the comma that marks a group."""
    return (DBLP_NUMBER.sub("", name) if name[-1:].isdigit() else name).removesuffix(",")


def spelling_of(name: str) -> tuple[str, ...]:
    """It is the same for two names that a user cannot tell apart, whatever their case, accents and order."""
    return tuple(sorted(words_of(SUFFIX.sub("", name))))


def as_person(name: str) -> Person:
    """Some sources put an address after a name, and BibTeX puts `Jr.` before the given names."""
    name = EMAIL.sub("", name).strip() if "@" in name else name
    if name.count(",") == 2 and (parts := _without_generation(name))[1]:
        return Person(", ".join(parts))
    return Person(as_a_group(name[:-1]) if name.endswith(",") and name.count(",") == 1 else name)


def orcid_in(text: object) -> str:
    """The ORCID in a text or a link, or nothing."""
    return found[0] if (found := ORCID.search(str(text))) else ""


class Name(NamedTuple):
    """A name for comparing, in lower case and without accents."""

    family: str  # without a particle, since sources keep, drop and move those
    given: tuple[str, ...]  # words and initials

    @staticmethod
    @lru_cache(2**17)
    def of(name: str) -> "Name":
        """One with a digit is more of an id, and equals only itself."""
        if any(map(str.isdigit, name)):
            return Name(" ".join(words_of(name)), ())
        family, given = parts_of(name)
        has_lower_case, words = not given.isupper(), list[str]()
        for word in re.findall(r"[^\s.-]+", given):
            is_initials = word.isupper() and (
                len(word) <= 3 or has_lower_case or (len(word) <= 5 and not family.isupper())
            )
            if not (word.islower() and word in PARTICLES):
                words += squashed(word) if is_initials else filter(None, [squashed(word)])
        parts = words_of(family)
        while len(parts) > 1 and parts[0] in PARTICLES:
            parts.pop(0)
        return Name(intern(JOINED_PARTICLE.sub("", "".join(parts)) or name), tuple(words))

    @property
    def first(self) -> str:
        """The first given name or initial."""
        return self.given[0] if self.given else ""

    @property
    def key(self) -> tuple[str, str]:
        """The family name and the first initial."""
        return self.family, self.first[:1]

    @property
    def fullness(self) -> int:
        """How many letters the given names have."""
        return sum(map(len, self.given))

    def may_be(self, other: "Name") -> bool:
        """Whether one could be the other with less spelled out, as `Berg, L.` could be `Berg, Lena M.`."""
        if self.key != other.key:
            return False
        if self.given == other.given or ("".join(self.given) == "".join(other.given) and self.fullness > 3):
            return True
        short, long = sorted([self.given, other.given], key=len)
        rest = iter(long[1:])
        return _abbreviates(short[0], long[0]) and all(
            any(_abbreviates(word, own) for own in rest) for word in short[1:]
        )

    def resembles(self, other: "Name") -> bool:
        """Whether they might be one, with a slip, a nickname or a first name that is not used."""
        if self.may_be(other):
            return True
        if self.family != other.family or not (self.given and other.given):
            return False
        short, long = sorted([self, other], key=lambda name: len(name.given))
        if short.may_be(Name(long.family, long.given[1:])):
            return True
        is_near = min(len(self.first), len(other.first)) > 2 and fuzz.ratio(self.first, other.first) >= 50
        return self.key == other.key and is_near and Name(self.family, other.given[:1] + self.given[1:]).may_be(other)

    def is_telling(self, other: "Name") -> bool:
        """Whether the two agree in so much that few people with a common family name would."""
        agreed = [ours if ours == theirs else ours[:1] for ours, theirs in zip(self.given, other.given, strict=False)]
        if len(agreed) == 1:
            return len(agreed[0]) > 2 and len(self.family) > 5
        return len(agreed) > 2 or (len(agreed) == 2 and len(agreed[0]) > 1)


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted([one, other], key=len)
    return short == long or (long.startswith(short) and (len(short) == 1 or len(short) > 3))
