"""Read a table of measurements by place and time: the stations' readings, or the grid's weather."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.companions.air.settings import POLLUTANTS, ColumnSettings
from linkstack.companions.air.times import WEEK, clock_of, read_times
from linkstack.core.errors import InputError
from linkstack.core.read.columns import as_numbers, is_missing, mostly_numbers, read_columns
from linkstack.core.read.ids import as_ids, one_spelling
from linkstack.core.read.names import Wanted
from linkstack.core.store.spreadsheets import from_text_cells

log = logging.getLogger(__name__)
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
DEGREES = {point: str(22.5 * number) for number, point in enumerate(COMPASS)} | {"CALM": "", "VRB": ""}
ADVICE = "To leave the column out, list it under config key air.columns.ignore."


class Measurements(NamedTuple):
    """The numbers of one file by hour and place, and its clock: hours ahead of UTC, or None if it does not say."""

    table: pd.DataFrame  # indexed by hour and place. Repeated rows are averaged
    clock: float | None


def read_measurements(path: Path, columns: ColumnSettings, readings: Measurements | None = None) -> Measurements:
    """Read the stations' readings, with the pollutants first. Or, given those, the weather that goes with them."""
    pollutants = readings is None
    own_names = [name for name, usual in zip(columns.pollutants, POLLUTANTS, strict=True) if name != usual]
    needed = [columns.station, columns.time, *own_names * pollutants]
    optional = [*columns.ignore, *columns.pollutants, *columns.wind_direction]
    cells = read_columns(path, Wanted(needed, optional, key="air.columns"))
    if cells.empty:
        raise InputError(f"{path} has no rows")
    clock = readings.clock if readings else clock_of(cells[columns.time])
    hours = read_times(path, cells.pop(columns.time), columns.time_format, clock).floordiv(1).astype(np.int64)
    places = one_spelling(from_text_cells(as_ids(path, cells.pop(columns.station), integer=False)))
    cells = cells.drop(columns=columns.ignore, errors="ignore")
    table = _pollutants(path, cells, columns) if pollutants else pd.DataFrame(index=cells.index)
    others = cells.drop(columns=columns.pollutants, errors="ignore")
    for name in columns.wind_direction:
        if name in others:
            table = table.join(_wind(path, others.pop(name)))
    first_week = others[hours < hours.min() + WEEK]  # which is before any origin
    if words := [name for name in others if not mostly_numbers(first_week[name])]:
        log.info(f"{path}: these columns hold text, and are not used: {', '.join(words)}")
    others = others.drop(columns=[*words, *table], errors="ignore").sort_index(axis=1)
    table = table.join(pd.DataFrame(as_numbers(path, others, ADVICE), others.index, others.columns))
    return Measurements(table.groupby([hours.rename("hour"), places.rename("place")]).mean(), clock)


def _pollutants(path: Path, cells: pd.DataFrame, columns: ColumnSettings) -> pd.DataFrame:
    """A negative concentration is an instrument's fault, or a code for a gap."""
    values = as_numbers(path, cells.reindex(columns=columns.pollutants, fill_value=""))
    if not (values >= 0).any():
        raise InputError(
            f"{path} has no readings in a column called {' or '.join(columns.pollutants)}. "
            "Other names go under config key air.columns."
        )
    if absent := [name for name in columns.pollutants if name not in cells]:
        log.warning(f"warning: {path} has no {' or '.join(absent)}. Other names go under config key air.columns.")
    return pd.DataFrame(np.where(values >= 0, values, np.nan), cells.index, POLLUTANTS)


def _wind(path: Path, cells: pd.Series) -> pd.DataFrame:
    """Compass points or degrees, as a unit vector, so that directions can be averaged. Above 360 is a code for calm."""
    points = cells.str.upper().map(DEGREES).astype("string")
    in_degrees = as_numbers(path, cells.mask(points.notna() | is_missing(cells), "").to_frame(), ADVICE)[:, 0]
    degrees = np.fmax(in_degrees, pd.to_numeric(points).to_numpy(np.float32, na_value=np.nan))
    angles = np.deg2rad(np.where((degrees >= 0) & (degrees <= 360), degrees, np.nan))
    return pd.DataFrame({f"{cells.name}, east": np.sin(angles), f"{cells.name}, north": np.cos(angles)}, cells.index)
