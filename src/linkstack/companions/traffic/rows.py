"""One day's file: each row asks about a link at a future slice, and brings five blocks of five readings."""

import io
import logging
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from linkstack.common.errors import InputError
from linkstack.common.read.cells import read_lines
from linkstack.common.read.columns import DECIMAL
from linkstack.common.read.faults import require
from linkstack.common.store.datasets import CachedDataset, save_parts
from linkstack.common.store.files import FilePath
from linkstack.companions.traffic.plan import day_of
from linkstack.companions.traffic.settings import Clock

log = logging.getLogger(__name__)
BLOCKS = CELLS = 5
SLICE, SPEED, ETA_SPEED, STATUS, CARS = range(5)  # what a cell holds
LINK, LABEL, CURRENT, FUTURE = range(4)  # what a row starts with
UNKNOWN, FREE, SLOW, CONGESTED = range(4)
NO_STATUS, EMPTY = 1, 2  # what a cell may lack
HEAD = r"[0-9]{1,18}[ \t]+-?[0-9]{1,2}[ \t]+-?[0-9]{1,6}[ \t]+-?[0-9]{1,6}"
CELL = rf"-?[0-9]{{1,6}}:{DECIMAL},{DECIMAL},[0-4],{DECIMAL}"
BLOCK = rf"{CELL}(?:[ \t]+{CELL}){{{CELLS - 1}}}"
LARGEST = 10_000  # speed, or count of cars


class Day(NamedTuple):
    """One day's rows as arrays: each row's link, label, current and future slice, and its blocks of readings."""

    ordinal: int  # of its date
    clock: Clock
    heads: np.ndarray  # rows x 4, with a label of 4 made 3
    cells: np.ndarray  # rows x blocks x cells x 5. The recent block is first

    @classmethod
    def read(cls, path: Path, clock: Clock, labelled: bool) -> Self:
        """Read and check a day's file. Status 4 becomes CONGESTED, and an empty cell's speed NaN.

        Unless `labelled`, every label is UNKNOWN. A row with that label stays, for its readings.
        """
        lines = read_lines(path)
        if lines.empty:
            raise InputError(f"{path} has no rows")
        fits = lines.str.fullmatch(rf"{HEAD}(?:[ \t]*;[ \t]*{BLOCK}){{{BLOCKS}}};?")
        if not fits.all():
            raise InputError(f"{path}, line {fits.idxmin()}: {_fault_in(lines[fits.idxmin()])}")
        day = cls(day_of(path).toordinal(), clock, *_parse(lines))
        day._check(path, lines.index, labelled)
        day.heads[:, LABEL] = day.heads[:, LABEL].clip(max=CONGESTED) if labelled else UNKNOWN
        day.cells[..., STATUS] = day.cells[..., STATUS].clip(max=CONGESTED)
        is_empty = (day.cells[..., SPEED] == 0) & (day.cells[..., STATUS] == UNKNOWN)
        day.cells[..., SPEED][is_empty] = np.nan
        day.cells[..., ETA_SPEED][is_empty & (day.cells[..., ETA_SPEED] == 0)] = np.nan
        return day

    def save(self, path: FilePath, **more: np.ndarray) -> None:
        """Store the day at `path` in the cache, with its arrays and any `more` beside it, by name."""
        parts = {"heads": self.heads, "cells": self.cells, **more}
        save_parts(path, {"ordinal": self.ordinal, "clock": self.clock.plain()}, parts)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open the day that `save` stored at `path`."""
        cached = CachedDataset(path)
        return cls(cached.summary["ordinal"], Clock(**cached.summary["clock"]), *map(cached.part, ("heads", "cells")))

    def rows(self, wanted: slice | np.ndarray) -> Self:
        """Return the same day with only these rows."""
        return self._replace(heads=self.heads[wanted], cells=self.cells[wanted])

    def gaps(self) -> np.ndarray:
        """Return rows x recent cells: EMPTY, NO_STATUS if only that is unknown, or else 0."""
        recent = self.cells[:, 0]
        return np.select([np.isnan(recent[..., SPEED]), recent[..., STATUS] == UNKNOWN], [EMPTY, NO_STATUS]).astype(
            np.int8
        )

    def with_gaps(self, gaps: np.ndarray) -> Self:
        """Return the same rows with these further gaps in their recent blocks."""
        cells = self.cells.copy()
        cells[:, 0, :, STATUS][gaps > 0] = UNKNOWN
        cells[:, 0, :, SPEED:][gaps == EMPTY] = np.nan, np.nan, UNKNOWN, 0
        return self._replace(cells=cells)

    @property
    def horizon(self) -> np.ndarray:
        """How many slices each row's future slice lies after its current one, even across midnight."""
        return (self.heads[:, FUTURE] - self.heads[:, CURRENT]) % self.clock.slices_per_day

    @property
    def future(self) -> np.ndarray:
        """The time that each row asks about, in slices since the calendar began, which run on through midnight."""
        return self.ordinal * self.clock.slices_per_day + self.heads[:, FUTURE]

    @property
    def now(self) -> np.ndarray:
        """The time of each row's current slice, in slices since the calendar began."""
        return self.future - self.horizon

    @property
    def history_order(self) -> np.ndarray:
        """The history blocks, from 0: first those on weekdays or weekends as this day is, and of those the latest."""
        back = np.array(self.clock.history_days)
        return np.lexsort([back, is_weekend(self.ordinal - back) != is_weekend(np.array(self.ordinal))])

    def times(self) -> np.ndarray:
        """Return every cell's time, in slices since the calendar began, as rows x blocks x cells.

        Each is placed at the nearest time to its block's start that has its slice of the day.
        """
        length = self.clock.slices_per_day
        starts = np.column_stack([self.now, self.future[:, None] - length * np.array(self.clock.history_days)])
        ahead = self.cells[..., SLICE].astype(np.int64) - starts[..., None]
        return starts[..., None] + (ahead + length // 2) % length - length // 2

    def _check(self, path: Path, lines: pd.Index, labelled: bool) -> None:
        def each_row(holds: np.ndarray, complaint: str) -> None:
            require(path, pd.Series("", lines), pd.Series(holds.reshape(len(lines), -1).all(axis=1), lines), complaint)

        if labelled:
            each_row(
                np.isin(self.heads[:, LABEL], range(5)), "the label of a training row must be 1 to 4, or 0 for none"
            )
        each_row(np.abs(self.cells[..., SPEED:]) < LARGEST, f"speeds and counts of cars must be below {LARGEST:,}")
        each_row(self.times() <= self.now[:, None, None], "a cell lies after the row's current slice")
        last, length = self.heads[:, FUTURE].max(), self.clock.slices_per_day
        if last >= length or (labelled and last < length / 2):
            log.warning(f"warning: {path} goes up to slice {last}, but config key traffic.slices_per_day is {length}")


def is_weekend(ordinals: np.ndarray) -> np.ndarray:
    """Mark the Saturdays and Sundays among days that are numbered as `date.toordinal` does."""
    return (ordinals - 1) % 7 >= 5


def _parse(lines: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Once every separator is a comma, the lines are CSV."""
    if lines.str.contains(r"  |\t| ;|; |;$").any():
        lines = lines.str.rstrip(";").str.replace(r"[ \t;]+", " ", regex=True)
    text = "\n".join([*lines.tolist(), ""]).encode().translate(bytes.maketrans(b" ;:", b",,,"))
    kinds = {f"f{at}": pa.int64() if at < 4 else pa.float32() for at in range(4 + BLOCKS * CELLS * 5)}
    options = csv.ReadOptions(column_names=list(kinds), use_threads=False)
    columns = csv.read_csv(io.BytesIO(text), options, convert_options=csv.ConvertOptions(column_types=kinds)).columns
    heads, cells = (np.array([column.to_numpy() for column in part]).T.copy() for part in (columns[:4], columns[4:]))
    return heads, cells.reshape(-1, BLOCKS, CELLS, 5)


def _fault_in(line: str) -> str:
    head, *blocks = parts = pd.Series(line.removesuffix(";").split(";")).str.strip()
    if not parts[:1].str.fullmatch(HEAD).all():
        return f"a row must start with the whole numbers `link label current future`, not '{head[:60]}'"
    for number, block in enumerate(blocks, start=1):
        cells = pd.Series(block.split(), dtype="string")
        if len(wrong := cells[~cells.str.fullmatch(CELL)]):
            return f"a cell must be `slice:speed,eta_speed,status,cars`, status 0 to 4, not '{wrong.iloc[0][:60]}'"
        if len(cells) != CELLS:
            return f"block {number} must have {CELLS} cells, not {len(cells)}"
    return f"a row must have {BLOCKS} blocks of cells, joined by `;`, with spaces between cells. It has {len(blocks)}."
