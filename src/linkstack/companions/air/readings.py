"""Read measurements by place and time: the stations' readings, and the parts that weather files share."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.columns import as_numbers, is_missing, mostly_numbers, read_columns
from linkstack.common.read.ids import as_ids, one_spelling
from linkstack.common.read.names import Wanted
from linkstack.common.store.spreadsheets import from_text_cells
from linkstack.companions.air.places import one_name_each
from linkstack.companions.air.settings import POLLUTANTS, ColumnSettings
from linkstack.companions.air.times import WEEK, clock_of, read_times

log = logging.getLogger(__name__)
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
DEGREES = {point: str(22.5 * number) for number, point in enumerate(COMPASS)} | {"CALM": "", "VRB": ""}
ADVICE = "To leave the column out, list it under config key air.columns.ignore."


def read_measurements(path: Path, columns: ColumnSettings) -> tuple[pd.DataFrame, float | None]:
    """Read the stations' readings by hour and place, with the pollutants first. Repeated rows are averaged.

    Also return their clock: hours ahead of UTC, or None if the file does not say.
    """
    own_names = [name for name, usual in zip(columns.pollutants, POLLUTANTS, strict=True) if name != usual]
    cells = read_columns(path, wanted_columns(columns, *own_names))
    if cells.empty:
        raise InputError(f"{path} has no rows")
    clock = clock_of(cells[columns.time])
    hours = read_hours(path, cells[columns.time], columns, clock)
    places = one_name_each(one_spelling(place_ids(path, cells[columns.station])))
    others = other_numbers(path, cells, hours, columns)
    table = _pollutants(path, cells, columns).join(others.drop(columns=POLLUTANTS, errors="ignore"))
    return table.groupby([hours.rename("hour"), places.rename("place")]).mean(), clock


def wanted_columns(columns: ColumnSettings, *more: str) -> Wanted:
    """The columns of a table by place and time, which also needs these."""
    optional = [*columns.ignore, *columns.pollutants, *columns.wind_direction]
    return Wanted([columns.station, columns.time, *more], optional, key="air.columns")


def read_hours(path: Path, cells: pd.Series, columns: ColumnSettings, clock: float | None) -> pd.Series:
    """The hour since 1970 in which each time lies."""
    return read_times(path, cells, columns.time_format, clock).floordiv(1).astype(np.int64)


def place_ids(path: Path, cells: pd.Series) -> pd.Series:
    """The id in each cell, of a station or of a grid point."""
    return from_text_cells(as_ids(path, cells, integer=False))


def other_numbers(path: Path, cells: pd.DataFrame, hours: pd.Series, columns: ColumnSettings) -> pd.DataFrame:
    """Any wind directions, then the further columns of numbers. The first week decides, which is before any origin."""
    read_apart = [columns.station, columns.time, *columns.ignore, *columns.pollutants, *columns.wind_direction]
    first_week = cells[hours < hours.min() + WEEK].drop(columns=read_apart, errors="ignore")
    if words := [name for name in first_week if not mostly_numbers(first_week[name])]:
        log.info(f"{path}: these columns hold text, and are not used: {', '.join(words)}")
    numeric = sorted(first_week.columns.difference(words), key=str.casefold)
    winds = [
        _wind(path, cells[name]) for name in columns.wind_direction if name in cells and name not in columns.ignore
    ]
    table = pd.concat([*winds, pd.DataFrame(as_numbers(path, cells[numeric], ADVICE), cells.index, numeric)], axis=1)
    return table.loc[:, ~table.columns.duplicated()]


def _pollutants(path: Path, cells: pd.DataFrame, columns: ColumnSettings) -> pd.DataFrame:
    """A negative concentration is an instrument's fault, or a code for a gap."""
    cells = cells.drop(columns=columns.ignore, errors="ignore")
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
