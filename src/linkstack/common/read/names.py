"""Which column of a header is which. Every reader, of files and of DataFrames, finds its columns here."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

Usual = Mapping[str, Sequence[str]]  # the other names of a column, the likeliest first

USUAL_IDS: Usual = {  # these may also have `id` before or after them
    "author": ("author", "user", "uid", "reader", "researcher", "scholar"),
    "paper": ("paper", "item", "iid", "work", "article", "document", "doc", "publication", "doi"),
    "coauthor": ("coauthor", "collaborator"),
    "cited": ("cited", "cited paper", "cited work", "cited doi", "reference", "referenced work", "ref", "cites"),
    "draft": ("draft",),
    "node": ("node", "vertex"),
    "EntryID": ("entry", "protein", "accession", "uniprot", "id"),
    "term": ("term", "go term", "go"),
    "taxonomyID": ("taxonomy", "taxon", "tax", "organism", "species"),
    "station_id": ("station", "place", "site", "grid", "station name", "site name"),
    "link": ("link",),
}
USUAL: Usual = {
    **USUAL_IDS,
    "title": ("paper title", "article title"),
    "name": ("author name", "display name", "full name"),
    "evidence": ("evidence code", "go evidence code"),
    "qualifier": ("qualifiers", "relation"),
    "IA": ("information accretion", "information", "weight"),
    "issued": ("issue time", "issued at", "init time", "reference time", "run time"),
    "longitude": ("lon", "lng", "long"),
    "latitude": ("lat",),
    "time": ("utc time", "datetime", "timestamp", "valid time", "forecast time"),
    "PM2.5": ("pm25", "pm25 concentration", "pm2.5 concentration"),
    "PM10": ("pm10 concentration",),
    "O3": ("o3 concentration", "ozone"),
    "wind_direction": ("wind dir", "wdir", "wind deg", "wind bearing", "wind direction deg", "wind direction 10m"),
}
ENDS = ("source", "src", "from"), ("target", "dst", "dest", "to")
CITING = ("citing", "citing paper", "citing work", "citing doi", "citer", "cited by")
BESIDE_EDGES: Usual = {"date": ("timestamp", "datetime", "time"), "weight": ("count",), "label": ("is link",)}
MEASURED = ("longitude", "latitude", "time", "PM2.5", "PM10", "O3", "wind_direction")  # these may state a unit
UNIT, RECBOLE_TYPE = re.compile(r"(?:\(.*\)|\[.*\])$"), re.compile(r":(?:token|float)$")
WITH_TYPE, WITH_UNIT = 0.125, 0.25
UNNAMED = re.compile(r"|Unnamed: \d+(?:\.\d+)?|__index_level_\d+__|\.\.\.1")  # as pandas, Arrow and R save an index
REMARKS = re.compile(r"(?i)(?:remark|note|comment|description)s?")  # columns that no reader needs to ask about
COUNTERS = ("index", "id", "row")  # what a first column of row numbers is called, beside the two ends of an edge


class Wanted(NamedTuple):
    """The columns that a reader asks for. `key` is the config key under which a user can give other names, if any."""

    needed: Sequence[str]
    optional: Sequence[str] = ()
    usual: Usual = USUAL
    key: str = ""
    width: int = 0  # how many columns are read, if some may go by their place
    ranks_others: bool = True  # if not, a header with two of a column's other names is refused
    in_any_order: bool = False  # whether the needed columns mean the same if they are swapped

    @classmethod
    def of_edges(cls, ends: Sequence[str], optional: Sequence[str] = (), key: str = "") -> Self:
        """The ends of an edge also go by the names that any graph's do."""
        usual = {**USUAL, **BESIDE_EDGES}
        for name, others in zip(ends, ENDS if len(ends) == 2 else (), strict=False):
            citing = CITING if (name, ends[1]) == ("paper", "cited") else ()
            usual[name] = (*USUAL.get(name, ()), *citing, *others)
        return cls(ends, optional, usual, key, in_any_order="coauthor" in ends)

    @classmethod
    def of_subjects(cls, subject: str, optional: Sequence[str], key: str = "") -> Self:
        """A table with a row for each paper or author may just call it `id`."""
        return cls([subject], optional, {**USUAL, subject: (*USUAL.get(subject, ()), "id")}, key, ranks_others=False)

    def named(self, header: Sequence[str]) -> list[str]:
        """The header, with each wanted column under its wanted name. Two that fit equally well both get it."""
        names = list(dict.fromkeys([*self.needed, *self.optional]))
        named, taken, best = list(header), set(), dict[str, float]()
        for misfit, _, place, name in sorted(self._fits(header, names)):
            if place not in taken and best.setdefault(name, misfit) == misfit:
                named[place] = name
                taken.add(place)
        return named

    def may_be(self, name: str, cell: str) -> bool:
        """Whether a header's cell is one of the names of this column."""
        return bool(self._fits([cell], [name]))

    def may_be_in(self, line: str) -> bool:
        """A quick test that a line might name every needed column."""
        text = squashed(line)
        return all(any(squashed(one) in text for one in (name, *self.usual.get(name, ()))) for name in self.needed)

    def advice(self) -> str:
        """What to do about a column that is not found."""
        return f"Other names go under config key {self.key}." if self.key else "Rename the column."

    def _fits(self, header: Sequence[str], names: Sequence[str]) -> list[tuple[float, int, int, str]]:
        """How far each cell is from each name that it may stand for: exact, in another spelling, or a usual other."""
        exact: dict[str, list[int]] = {}
        spelled: dict[str, list[tuple[float, int]]] = {}
        for place, cell in enumerate(header):
            exact.setdefault(cell, []).append(place)
            for misfit, spelling in (
                (0, cell),
                (WITH_TYPE, RECBOLE_TYPE.sub("", cell)),
                (WITH_UNIT, UNIT.sub("", cell)),
            ):
                spelled.setdefault(squashed(spelling), []).append((misfit, place))
        fits = []
        for order, name in enumerate(names):
            fits += [(0.0, order, place, name) for place in exact.get(name, [])]
            for rank, other in enumerate(map(squashed, (name, *self.usual.get(name, ()))), start=1):
                with_id = (f"{other}id", f"id{other}", f"{other}ids") if name in USUAL_IDS else ()
                for spelling in filter(None, (other, *with_id)):
                    further = rank + (spelling != other) / 2 if self.ranks_others or rank < 3 else 3
                    found = (one for one in spelled.get(spelling, []) if one[0] != WITH_UNIT or name in MEASURED)
                    fits += [(further + misfit, order, place, name) for misfit, place in found]
        return fits


@lru_cache(2**12)
def squashed(name: str) -> str:
    """A name without its case, spaces and punctuation, but for a mark between digits: PM1.0 is not PM10."""
    return re.sub(r"[^\w\0]|_", "", re.sub(r"(?<=\d)[._,](?=\d)", "\0", name.casefold())).replace("\0", ".")
