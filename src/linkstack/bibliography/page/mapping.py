"""Lay a list and the reader's own papers out by year and by citations, on a grid so that none hides another."""

from itertools import product
from math import log1p
from typing import NamedTuple

from linkstack.bibliography.lists import MOST_MAPPED, Entry, ReadingList

COLUMNS, ROWS, MOST_YEARS = 22, 11, 8
COUNTS = 0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000


class Dot(NamedTuple):
    """One paper. Places are per cent of the map, from its top left."""

    entry: Entry
    rank: int  # 0 for one of the reader's own
    x: float
    y: float


class Map(NamedTuple):
    """The dots from left to right, the citations among them, and the labels of the axes with their places."""

    dots: list[Dot]
    citations: list[tuple[Dot, Dot]]
    years: dict[str, float]
    counts: dict[int, float]


def map_of(listed: ReadingList) -> Map:
    """The years that occur are evenly spaced, so that one classic does not squeeze all the others together."""
    ranked = [*enumerate(listed.entries[:MOST_MAPPED], start=1), *((0, entry) for entry in listed.own)]
    years, most = sorted({entry.work.year for _, entry in ranked}), max([1, *(entry.cited for _, entry in ranked)])

    def column(year: int) -> float:
        return (years.index(year) + 0.5) * COLUMNS / len(years) - 0.5

    def row(cited: int) -> float:
        return (ROWS - 1) * (1 - log1p(cited) / log1p(most))

    free, dots = list(product(range(COLUMNS), range(ROWS))), {}
    for rank, entry in ranked:
        free.remove(cell := _nearest(free, column(entry.work.year), row(entry.cited), COLUMNS / len(years)))
        dots[entry.paper] = Dot(entry, rank, _share(cell[0], COLUMNS), _share(cell[1], ROWS))
    return Map(
        sorted(dots.values(), key=lambda dot: (dot.x, dot.y)),
        [(dots[one], dots[other]) for one, other in listed.citations],
        {str(year or "no date"): _share(column(year), COLUMNS) for year in years[:: -(len(years) // MOST_YEARS + 1)]},
        {count: _share(row(count), ROWS) for count in COUNTS if count <= most},
    )


def _nearest(cells: list[tuple[int, int]], x: float, y: float, year_width: float) -> tuple[int, int]:
    """A paper moves within its year's columns first, then up or down, and to another year's only if those are full."""
    across = [(column - x) ** 2 / 2 + ROWS**2 * max(abs(column - x) - year_width / 2, 0) for column in range(COLUMNS)]
    return min(cells, key=lambda cell: across[cell[0]] + (cell[1] - y) ** 2)


def _share(cell: float, cells: int) -> float:
    return round(100 * (cell + 0.5) / cells, 2)
