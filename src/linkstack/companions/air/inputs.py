"""From the user's files to the grid."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.columns import read_columns
from linkstack.common.read.faults import require
from linkstack.common.read.names import Wanted
from linkstack.companions.air.dataset import Air
from linkstack.companions.air.outlook import Outlook
from linkstack.companions.air.places import read_coordinates
from linkstack.companions.air.readings import read_measurements
from linkstack.companions.air.settings import POLLUTANTS, STEPS, Backtest, ColumnSettings
from linkstack.companions.air.times import DAY, WEEK, as_text, read_times
from linkstack.companions.air.weather import Grid

log = logging.getLogger(__name__)
STALEST_DAYS = 21


def read_air(files: Mapping[str, list[Path]], columns: ColumnSettings, backtest: Backtest | None, points: int) -> Air:
    """Read and check the input files, which are listed by role, and put them on one grid of hours and stations.

    The origins are those of `backtest`, or else of the origins file, or else the hour after the last reading.
    """
    readings, clock = read_measurements(files["readings"][0], columns)
    measured = readings[POLLUTANTS].dropna(how="all").index.unique("hour").to_numpy()
    source, origins = "the readings", measured[-1:] + 1
    if backtest:
        first, last = (np.datetime64(day, "h").astype(np.int64) for day in (backtest.first, backtest.last))
        source, origins = "config key air.backtest", np.arange(first, last + 1, DAY)
    elif files["origins"]:
        source, origins = str(files["origins"][0]), _read_origins(files["origins"][0], columns.time_format, clock)
    _check_origins(source, origins, measured)
    start, stations = int(measured[0]) // DAY * DAY, readings.index.unique("place").sort_values()
    hours = np.arange(start, (origins[-1] + STEPS) // DAY * DAY + DAY)
    values, variables = _on_grid(readings, hours, stations), list(readings)
    coordinates = np.full((len(stations), 2), np.nan, np.float32)
    for path in files["stations"]:
        coordinates = read_coordinates(path, stations)
        if len(unplaced := stations[np.isnan(coordinates).any(axis=1)]):
            log.warning(f"warning: {path} has no coordinates for {', '.join(unplaced)}")
    outlook = Outlook.none(len(stations))
    for role in ("weather", "forecasts"):
        for path in files[role]:
            found = Grid(files["grid"][0], coordinates, points, columns, clock).read(path, role == "forecasts")
            times = found.hours - start
            if not times.iloc[:, 0].between(0, origins[0] - start, inclusive="left").any():
                log.warning(f"warning: {path} has nothing from the training period, so the models cannot learn from it")
            if role == "forecasts":
                outlook = Outlook.of(times["issued"].to_numpy(), times["hour"].to_numpy(), found.values)
                _warn_if_stale(path, outlook, origins - start, start)
            else:
                rows = pd.Index(times["hour"]).get_indexer(hours - start)
                values = np.concatenate([values, np.where(rows[:, None, None] < 0, np.nan, found.values[rows])], axis=2)
                variables += [f"grid {name}" for name in found.variables]
    return Air(start, stations.tolist(), variables, values, coordinates, origins - start, *outlook)


def _warn_if_stale(path: Path, outlook: Outlook, origins: np.ndarray, start: int) -> None:
    first_day = outlook.at(origins[:, None], np.array(0), np.arange(DAY))
    if len(bare := origins[np.isnan(first_day).all(axis=(1, 2))]):
        log.warning(
            f"warning: {path} has no forecast for {len(bare)} of the origins, such as {as_text(start + bare[0])}. "
            "One counts only if it was issued before the origin."
        )


def _on_grid(table: pd.DataFrame, hours: np.ndarray, places: pd.Index) -> np.ndarray:
    grid = table.reindex(pd.MultiIndex.from_product([hours, places])).to_numpy(np.float32)
    return grid.reshape(len(hours), len(places), table.shape[1])


def _check_origins(source: str, origins: np.ndarray, measured: np.ndarray) -> None:
    """`measured` are the hours with a reading of a pollutant."""
    if (earlier := (measured < origins[0]).sum()) < WEEK:
        raise InputError(
            f"{source}: the first origin, {as_text(origins[0])}, has {earlier} hours of readings before it. "
            f"The models need {WEEK} to learn from."
        )
    if origins[-1] > measured[-1] + STALEST_DAYS * DAY:
        raise InputError(
            f"{source}: the origin {as_text(origins[-1])} is over {STALEST_DAYS} days after the last reading, "
            f"at {as_text(measured[-1])}"
        )


def _read_origins(path: Path, time_format: str, clock: float | None) -> np.ndarray:
    cells = read_columns(path, Wanted(["origin"]))["origin"]
    if cells.empty:
        raise InputError(f"{path} has no rows")
    hours = read_times(path, cells, "ISO8601" if cells.str.match(r"\d{4}-\d\d-\d\d").all() else time_format, clock)
    require(path, cells, hours % 1 == 0, "an origin must be on the hour")
    return np.unique(hours.to_numpy(np.int64))
