"""Lay a list and the reader's own papers out as a table: a column for some years, and a row for some citation counts.

A paper never leaves its cell. The rows and columns grow to hold their papers, so their labels are always true.
Lengths are in places, and a place holds one dot.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil, sqrt
from typing import NamedTuple

from linkstack.library.lists import MOST_MAPPED, Entry, ReadingList

DASH = "\N{EN DASH}"
FEWEST_COLUMNS, MOST_ROWS = 3, 7  # years are never joined into fewer, and more rows get a coarser scale
ROUND_COUNTS = (1, 2, 5), (1, 3)  # where rows start in each power of ten: a fine scale, and a coarse one
MARGIN = 0.5  # around the dots of a cell. It also leaves a column of one place room for its label
LEAST_HEIGHT, WIDEST_MARGIN = 10, 2  # a map of few papers gets wider margins, towards this height

Group = list[Entry]  # the papers of a column, a row or a cell


class Screen(NamedTuple):
    """The room for a map. map.css chooses between the two, so that the page needs no script to fit."""

    width: float
    height: float  # a map may be taller, if that keeps more years apart


WIDE, NARROW = Screen(23.5, 13), Screen(10.5, 17)


class Band(NamedTuple):
    """A column or a row, in per cent of the map from its left or its top."""

    label: str
    start: float
    size: float


class Layout(NamedTuple):
    """The map on one screen."""

    years: list[Band]
    counts: list[Band]
    places: dict[str, tuple[float, float]]  # each paper's centre, in per cent from the top left
    width: float
    height: float


class Dot(NamedTuple):
    """One paper."""

    entry: Entry
    rank: int  # 0 for one of the reader's own


class Map(NamedTuple):
    """The dots from left to right, and where they lie on either screen."""

    dots: list[Dot]
    wide: Layout
    narrow: Layout


def map_of(listed: ReadingList) -> Map:
    """The first papers of the list, and the reader's own."""
    dots = {entry.paper: Dot(entry, 0) for entry in listed.own}
    dots |= {entry.paper: Dot(entry, rank) for rank, entry in enumerate(listed.entries[:MOST_MAPPED], start=1)}
    papers = [dot.entry for dot in dots.values()]
    wide, narrow = _best_layout(papers, WIDE), _best_layout(papers, NARROW)
    return Map(sorted(dots.values(), key=lambda dot: wide.places[dot.entry.paper]), wide, narrow)


def _best_layout(papers: Group, screen: Screen) -> Layout:
    """Fewer columns tell less of the years, but hold more dots side by side, and so make a lower map."""
    rows = _rows(papers)
    fitting = [columns for columns in _ever_fewer_columns(papers) if len(columns) * (1 + MARGIN) <= screen.width]
    return min(
        (_layout(columns, rows, screen) for columns in fitting),
        # Twice the columns are worth about 1.4 times the height.
        key=lambda layout: max(layout.height, screen.height) / sqrt(len(layout.years)),
    )


def _layout(columns: list[Group], rows: list[range], screen: Screen) -> Layout:
    cells = [[[entry for entry in column if entry.cited in row] for row in rows] for column in columns]
    widths = _widths([max(map(len, column)) for column in cells], screen)
    heights = [
        max(ceil(len(cell) / width) for cell, width in zip(row, widths, strict=True))
        for row in zip(*cells, strict=True)
    ]
    margin = min(max((LEAST_HEIGHT - sum(heights)) / len(rows), MARGIN), WIDEST_MARGIN)
    years, width = _bands([*map(_year_label, columns)], [each + MARGIN for each in widths])
    counts, height = _bands([*map(_count_label, rows)], [each + margin for each in heights])

    places = {}
    for year, column, most_abreast in zip(years, cells, widths, strict=True):
        for count, cell in zip(counts, column, strict=True):
            for paper, (right, down) in _cluster(cell, most_abreast).items():
                x = year.start + year.size / 2 + 100 * right / width
                y = count.start + count.size / 2 + 100 * down / height
                places[paper] = round(x, 2), round(y, 2)
    return Layout(years, counts, places, width, round(height, 2))


def _ever_fewer_columns(papers: Group) -> Iterator[list[Group]]:
    """At first each year that occurs has one. Then neighbours are joined, but never with the undated papers."""
    years = sorted({entry.work.year for entry in papers})
    columns = [[entry for entry in papers if entry.work.year == year] for year in years]
    undated = [columns.pop(0)] if 0 in years else []
    yield undated + columns
    while len(columns) > FEWEST_COLUMNS:
        joined = [older + newer for older, newer in pairwise(columns)]
        best = joined.index(min(joined, key=_vagueness))
        columns[best : best + 2] = [joined[best]]
        yield undated + columns


def _vagueness(column: Group) -> int:
    """High for many papers or many years, so that a busy year and a lone classic both keep their own columns."""
    return len(column) * (column[-1].work.year - column[0].work.year + 1)


def _rows(papers: Group) -> list[range]:
    """The counts that each row stands for, from the top, on the finest scale that fits. No row is empty."""
    counts = {entry.cited for entry in papers}
    rows = [range(count, count + 1) for count in sorted(counts)]
    for steps in ROUND_COUNTS:
        if len(rows) > MOST_ROWS:
            starts = [0, *(step * 10**power for power in range(len(str(max(counts))) + 1) for step in steps)]
            rows = [range(low, high) for low, high in pairwise(starts) if any(low <= each < high for each in counts)]
    return rows[::-1]


def _widths(fullest_cells: list[int], screen: Screen) -> list[int]:
    """How many dots fit side by side in each column. Each spare place goes to the one that is most crowded."""
    widths = [1] * len(fullest_cells)
    for _ in range(int(screen.width - len(widths) * (1 + MARGIN))):
        crowding = [papers / width for papers, width in zip(fullest_cells, widths, strict=True)]
        widths[crowding.index(max(crowding))] += 1
    return widths


def _bands(labels: list[str], sizes: Sequence[float]) -> tuple[list[Band], float]:
    """An axis, and its length."""
    *starts, length = accumulate(sizes, initial=0)
    bands = zip(labels, starts, sizes, strict=True)
    return [
        Band(label, round(100 * at / length, 2), round(100 * size / length, 2)) for label, at, size in bands
    ], length


def _cluster(cell: Group, most_abreast: int) -> dict[str, tuple[float, float]]:
    """Places from the cell's centre, in even lines. The more cited papers lie higher, and the newer to the right."""
    cell, lines = sorted(cell, key=lambda entry: -entry.cited), ceil(len(cell) / most_abreast)
    places = {}
    for down in range(lines):
        line = cell[down * len(cell) // lines : (down + 1) * len(cell) // lines]
        for right, entry in enumerate(sorted(line, key=lambda entry: entry.work.year)):
            places[entry.paper] = right - (len(line) - 1) / 2, down - (lines - 1) / 2
    return places


def _year_label(column: Group) -> str:
    first, last = column[0].work.year, column[-1].work.year
    return f"{first}{DASH}{last}" if first < last else str(first or "no date")


def _count_label(row: range) -> str:
    return f"{row[0]:,}{DASH}{row[-1]:,}" if len(row) > 1 else f"{row[0]:,}"
