"""Find the people who fit a name that a user has typed, and let the user choose among several."""

from collections.abc import Callable, Mapping
from typing import Any

from rapidfuzz import fuzz, process

from linkstack.common.errors import InputError
from linkstack.library.cleaning import squashed, words_of
from linkstack.library.matching.names import SUFFIX, are_initials, parts_of

MOST_LISTED = 15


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


class NamesakesError(InputError):
    """Several people fit a name. `choices` describes each, by their id."""

    def __init__(self, summary: str, choices: dict[str, str]) -> None:
        super().__init__(summary, choices)
        self.summary, self.choices = summary, choices

    def __str__(self) -> str:
        lines = (f'  "{id}": {told}' for id, told in self.choices.items())
        return "\n".join([f"{self.summary} Give one of them as it is quoted here:", *lines])


def one_person_called(wanted: str, names: Mapping[str, str], works_by: Callable[[str], list[str]]) -> str:
    """The id of the one person whose name fits. If several do, or none, the `InputError` lists the candidates.

    `works_by` describes a person's works, the latest first.
    """
    if len(fitting := people_called(wanted, names)) == 1:
        return fitting[0]
    if not fitting:
        hint = f" Did you mean {' or '.join(closest)}?" if (closest := names_near(wanted, names)) else ""
        raise InputError(f"the data has no author {wanted!r}.{hint}")
    works, choices = {id: works_by(id) for id in fitting}, {}
    for id in sorted(fitting, key=lambda id: -len(works[id]))[:MOST_LISTED]:
        told = [] if names[id] == id else [names[id]]
        if own := works[id]:
            told.append(f"{len(own)} works, such as {own[0]}" if len(own) > 1 else f"1 work, {own[0]}")
        choices[id] = ", ".join(told)
    summary = f"{len(fitting):,} authors fit {wanted!r}."
    if len(fitting) > MOST_LISTED:
        summary += f" These {MOST_LISTED} have most works. For another, give more of the name, or an id in authors.csv."
    raise NamesakesError(summary, choices)


def names_near(wanted: str, names: Mapping[str, str], least: int = 80) -> list[str]:
    """Up to three that it may be a slip for, which agree with it in `least` per cent of their letters."""
    similarity: dict[str, Any] = {"scorer": fuzz.token_sort_ratio, "processor": lambda name: " ".join(words_of(name))}
    return [name for name, _, _ in process.extract(wanted, names, **similarity, score_cutoff=least, limit=3)]


def _with_initials_apart(name: str) -> list[str]:
    family, given = parts_of(name)
    return [*words_of(family), *(squashed(given) if are_initials(given) else words_of(given))]


def _fit(asked: list[str], words: list[str]) -> bool:
    """Each word that is asked for has one of its own in the name: the same, or its initial, or one that it starts."""
    left, unmatched = list(words), []
    for word in asked:
        if word in left:
            left.remove(word)
        else:
            unmatched.append(word)
    if not any(len(word) > 1 for word in set(asked) & set(words)):
        return False
    for word in unmatched:
        if not (fitting := [own for own in left if own.startswith(word) or own == word[0]]):
            return False
        left.remove(fitting[0])
    return True
