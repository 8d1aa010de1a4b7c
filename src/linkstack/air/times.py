"""Times are whole hours since 1970, on the clock that the files use."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.tables import require

DAY, YEAR = 24, 8766
FURTHEST_YEARS = 30  # from the middle one. Every hour between takes memory


def read_times(path: Path, cells: pd.Series, time_format: str) -> pd.Series:
    """In hours, with a fraction. An offset such as +08:00 is ignored."""
    clock = cells.str.replace(r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$", r"\1", regex=True)
    try:
        times = pd.to_datetime(clock, format=time_format, errors="coerce", utc=True)
    except ValueError as error:
        raise InputError(f"config key air.columns.time_format: {error}") from None
    shape = "2018-05-01 13:00" if time_format == "ISO8601" else time_format
    advice = "For another layout, set config key air.columns.time_format, as in '%d/%m/%Y %H:%M'."
    require(path, cells, times.notna() & clock.str.contains(r"\d"), f"{cells.name} must be a time like {shape}", advice)
    hours = (times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(hours=1)
    near = (hours - hours.median()).abs() < FURTHEST_YEARS * YEAR
    require(path, cells, near, f"{cells.name} must be within {FURTHEST_YEARS} years of the other times")
    return hours


def as_datetimes(hours: np.ndarray | int) -> np.ndarray:
    return np.asarray(hours).astype("datetime64[h]").astype("datetime64[s]")


def as_text(hours: np.ndarray | int) -> np.ndarray:
    return np.char.replace(as_datetimes(hours).astype(str), "T", " ")


def weekday(hours: np.ndarray) -> np.ndarray:
    return (hours // DAY + 3) % 7
