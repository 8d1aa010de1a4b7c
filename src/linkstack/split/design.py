"""The few ways in which holdouts can be drawn, so that their pairs resemble the test rows."""

from collections.abc import Collection, Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field

Negatives = Literal["uniform", "per_author", "per_paper", "popular", "near", "reversed"]
Cold = Literal["none", "authors", "papers", "both"]
Kept = Annotated[float, Field(ge=0, le=1)] | Literal["none", "all"]  # of a relation's edges: see implied.py
COLD_SIDES: dict[Cold, tuple[int, ...]] = {"none": (), "authors": (0,), "papers": (1,), "both": (0, 1)}
NON_LINKS: dict[Negatives, str] = {
    "uniform": "drawn uniformly",
    "per_author": "that keep a link's first end, and draw its second at random",
    "per_paper": "that keep a link's second end, and draw its first at random",
    "popular": "drawn by popularity",
    "near": "close in the graph",
    "reversed": "that are links turned round",
}


class Design(NamedTuple):
    """How the holdouts are drawn. The defaults are the published recipe's."""

    negatives: Negatives = "uniform"
    cold: Cold = "none"  # the side on which some nodes lose all their links
    whole_pairs: bool = False  # whether a link's repeats are held out with it
    relations: Mapping[str, Kept] = {}  # by name, for those that join the two ends of a link
    in_time: bool = False  # whether the links are later ones, so that periods of time should be held out

    def with_cold(self, sides: Collection[int]) -> Self:
        """The same with cold authors if `sides` has 0, and cold papers if it has 1."""
        return self._replace(cold=next(name for name, own in COLD_SIDES.items() if set(own) == set(sides)))

    def covers(self, other: Self) -> bool:
        """Whether its holdouts have all that the other's do."""
        has_cold = set(COLD_SIDES[self.cold]) >= set(COLD_SIDES[other.cold])
        is_alike = all(self.relations.get(name) == kept for name, kept in other.relations.items())
        return has_cold and is_alike and self.negatives == other.negatives and self.whole_pairs >= other.whole_pairs

    def in_words(self) -> str:
        """What such holdouts have, for a message."""
        cold = "authors and papers" if self.cold == "both" else self.cold
        parts = [] if "all" in self.relations.values() else [f"non-links {NON_LINKS[self.negatives]}"]
        parts += [] if self.cold == "none" else [f"{cold} with no link"]
        for kept in dict.fromkeys(self.relations.values()):
            parts.append(_kept_in_words([f"“{name}”" for name, own in self.relations.items() if own == kept], kept))
        return ", and ".join([*parts, "no link that is also a training link"] if self.whole_pairs else parts)


def _kept_in_words(names: list[str], kept: Kept) -> str:
    if isinstance(kept, str):
        some, between = ("only", " and ") if kept == "all" else ("no", " or ")
        return f"{some} pairs that have a known {between.join(names)}"
    known = "hidden" if kept == 0 else "known" if kept == 1 else f"known in {kept:.0%} of cases"
    return f"links whose own {' or '.join(names)} is {known}"
