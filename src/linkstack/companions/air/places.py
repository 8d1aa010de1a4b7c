"""Where the stations and the grid's points are, and which points lie around each station."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.columns import as_numbers, read_in_order
from linkstack.common.read.faults import require
from linkstack.common.read.ids import IdIndex, as_ids, one_spelling

AXES, LIMITS = ["longitude", "latitude"], [360, 90]
EARTH_KM, NEAREST_KM = 6371, 0.1


def read_places(path: Path) -> pd.DataFrame:
    """The longitude and latitude of every place in a file, indexed by its id."""
    cells = read_in_order(path, ["station_id", *AXES], by_name=AXES).drop_duplicates()
    places, values = one_spelling(as_ids(path, cells["station_id"], integer=False)), as_numbers(path, cells[AXES])
    require(path, places, ~places.duplicated(), "a place may have only one row")
    for axis, limit, own in zip(AXES, LIMITS, values.T, strict=True):
        inside = pd.Series(~(np.abs(own) > limit), cells.index)
        require(
            path, cells[axis], inside, f"a {axis} lies within {limit} degrees", "With no header, longitude is first."
        )
    return pd.DataFrame(values, pd.Index(places), AXES)


def read_coordinates(path: Path, wanted: pd.Index) -> np.ndarray:
    """Longitude and latitude of each wanted place, or NaN where the file has none."""
    places = read_places(path)
    names = one_name_each(pd.Series([*wanted, *places.index], dtype="string"))
    rows = IdIndex(pd.Index(listed := names[len(wanted) :].drop_duplicates())).find(names[: len(wanted)])
    found = places.iloc[listed.index - len(wanted)].reset_index(drop=True).reindex(rows).to_numpy()
    if np.isnan(found).any(axis=1).all():
        raise InputError(f"{path} has coordinates for none of the places that have measurements, such as {wanted[0]}")
    return found


def shortened(ids: pd.Series) -> pd.Series:
    """Ids as the KDD Cup's submissions had them: a Beijing station's name is cut to ten letters."""
    return ids.str.replace(r"^([a-z]{10})[a-z]+_aq$", r"\1_aq", regex=True)


def one_name_each(ids: pd.Series) -> pd.Series:
    """Replace each shortened id by the whole one, where just one among `ids` fits it."""
    distinct = ids.drop_duplicates()
    whole = distinct.set_axis(shortened(distinct))[lambda names: names != names.index.to_numpy()]
    return ids.replace(whole[~whole.index.duplicated(keep=False)].to_dict())


def kilometres(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The great-circle distance between each of some places and each of the others."""
    east, north = np.deg2rad(some.T[..., None], dtype=float)
    other_east, other_north = np.deg2rad(others.T, dtype=float)
    across = np.cos(north) * np.cos(other_north) * np.sin((east - other_east) / 2) ** 2
    return 2 * EARTH_KM * np.arcsin(np.sqrt(np.sin((north - other_north) / 2) ** 2 + across))


def weights_around(stations: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """Return stations x points: 1 / distance for each station's `count` nearest points, and 0 for the others.

    Both have rows of longitude and latitude. A station with none is taken to lie in the middle of the others.
    """
    placed = np.where(np.isnan(stations), np.nanmedian(stations, axis=0), stations)
    weights = 1 / kilometres(placed, points).clip(NEAREST_KM)
    np.put_along_axis(weights, np.argsort(-weights, axis=1, kind="stable")[:, count:], 0, axis=1)
    return weights
