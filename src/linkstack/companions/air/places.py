"""Where the stations and the grid's points are, and which point is nearest to each station."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.columns import as_numbers, read_in_order
from linkstack.core.read.faults import require
from linkstack.core.read.ids import IdIndex, as_ids, one_spelling

AXES, LIMITS = ["longitude", "latitude"], [360, 90]
EARTH_KM = 6371


def read_coordinates(path: Path, wanted: pd.Index) -> np.ndarray:
    """Longitude and latitude of each wanted place, or NaN where the file has none."""
    cells = read_in_order(path, ["station_id", *AXES], by_name=AXES).drop_duplicates()
    places, values = one_spelling(as_ids(path, cells["station_id"], integer=False)), as_numbers(path, cells[AXES])
    require(path, places, ~places.duplicated(), "a place may have only one row")
    for axis, limit, own in zip(AXES, LIMITS, values.T, strict=True):
        inside = pd.Series(~(np.abs(own) > limit), cells.index)
        require(
            path, cells[axis], inside, f"a {axis} lies within {limit} degrees", "With no header, longitude is first."
        )
    found = pd.DataFrame(values).reindex(IdIndex(pd.Index(places)).find(wanted)).to_numpy()
    if np.isnan(found).any(axis=1).all():
        raise InputError(f"{path} has coordinates for none of the places that have measurements, such as {wanted[0]}")
    return found


def kilometres(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The great-circle distance between each of some places and each of the others."""
    (east, north), (other_east, other_north) = (
        np.deg2rad(some.T[..., None], dtype=float),
        np.deg2rad(others.T, dtype=float),
    )
    across = np.cos(north) * np.cos(other_north) * np.sin((east - other_east) / 2) ** 2
    return 2 * EARTH_KM * np.arcsin(np.sqrt(np.sin((north - other_north) / 2) ** 2 + across))


def nearest_points(stations: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Give each station the position of the nearest of `points`. Both have rows of longitude and latitude.

    A station with no coordinates is taken to lie in the middle of the others.
    """
    placed = np.where(np.isnan(stations), np.nanmedian(stations, axis=0), stations)
    return np.nanargmin(kilometres(placed, points), axis=1)
