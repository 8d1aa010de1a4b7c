"""Read a grid's weather or its forecasts in batches, and keep only what lies around the stations."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.batches import column_batches
from linkstack.common.read.faults import require
from linkstack.common.read.ids import IdIndex
from linkstack.common.read.names import Wanted
from linkstack.companions.air.places import AXES, read_places, weights_around
from linkstack.companions.air.readings import other_numbers, place_ids, read_hours, wanted_columns
from linkstack.companions.air.settings import ColumnSettings

log = logging.getLogger(__name__)
FURTHEST_KM, DATE_ALONE = 100, r"\d{8}|\d+[-./]\w+[-./]\d+"


class AtStations(NamedTuple):
    """Weather as the stations have it."""

    hours: pd.DataFrame  # each row's `hour`, and for forecasts the hour in which it was `issued`
    variables: list[str]
    values: np.ndarray  # rows x stations x variables, with NaN where no point around has one


class Grid(NamedTuple):
    """All that it takes to read a grid's files. `points` is how many around a station count."""

    path: Path  # of its coordinates
    stations: np.ndarray
    points: int
    columns: ColumnSettings
    clock: float | None

    def read(self, path: Path, forecasts: bool = False) -> AtStations:
        """Give each station the mean of the nearest points that the file has, weighted by 1 / distance."""
        columns = self.columns
        times = {"issued": columns.issued, "hour": columns.time} if forecasts else {"hour": columns.time}
        wanted = wanted_columns(columns, columns.issued) if forecasts else wanted_columns(columns)
        cells, points, weights = self._near_stations(path, wanted)
        if forecasts:
            has_hour = ~cells[columns.issued].str.fullmatch(DATE_ALONE)
            advice = "A forecast from the evening must not count in the morning. For midnight, add 00:00."
            require(path, cells[columns.issued], has_hour, f"{columns.issued} must have a time of day", advice)
        keys = [read_hours(path, cells[name], columns, self.clock).rename(key) for key, name in times.items()]
        numbers = other_numbers(path, cells.drop(columns=list(times.values())), keys[-1], columns)
        rows = pd.MultiIndex.from_arrays([*keys, points], names=[*times, "point"])
        return _averaged(numbers.set_axis(rows), weights)

    def _near_stations(self, path: Path, wanted: Wanted) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """The rows of the points that count, as text. Also each row's point, and weights of stations x points."""
        places, parts = read_places(self.path).dropna(), list[tuple[pd.DataFrame, np.ndarray]]()
        index, seen = IdIndex(places.index), np.zeros(len(places), bool)
        weights = np.zeros((len(self.stations), len(places)))
        for cells in column_batches(path, wanted):
            points = index.find(place_ids(path, cells[self.columns.station]))
            seen[points[points >= 0]] = True
            # A point that is among the nearest in the end is so whenever it occurs, so one pass is enough.
            weights[:, seen] = weights_around(self.stations, places.to_numpy()[seen], self.points)
            near = np.flatnonzero(weights.any(axis=0))
            parts.append((cells.drop(columns=AXES, errors="ignore"), points))
            parts = [
                part if (kept := np.isin(part[1], near)).all() else (part[0][kept], part[1][kept]) for part in parts
            ]
        if not seen.any():
            raise InputError(f"{self.path} has coordinates for none of the places in {path}, or that file has no rows")
        if (distance := 1 / weights.max(axis=1).min()) > FURTHEST_KM:
            log.warning(
                f"warning: {self.path} has no point within {distance:,.0f} km of one of the stations. "
                "With no header, longitude is first."
            )
        return pd.concat([rows for rows, _ in parts]), np.concatenate([own for _, own in parts]), weights


def _averaged(table: pd.DataFrame, weights: np.ndarray) -> AtStations:
    table = table.groupby(level=table.index.names).mean()
    starts = ~table.index.droplevel("point").duplicated()
    rows, (used, points) = starts.cumsum() - 1, np.unique(table.index.get_level_values("point"), return_inverse=True)
    values, shares = np.empty((starts.sum(), len(weights), table.shape[1]), np.float32), weights[:, used].T
    for variable, own in enumerate(table.to_numpy().T):
        by_point = np.full((len(values), len(used)), np.nan)
        by_point[rows, points] = own
        with np.errstate(invalid="ignore"):
            values[..., variable] = np.nan_to_num(by_point) @ shares / (~np.isnan(by_point) @ shares)
    return AtStations(table.index[starts].to_frame(index=False).drop(columns="point"), list(table), values)
