"""Times are whole hours since 1970, on the clock of the readings."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.faults import require

DAY, WEEK, YEAR = 24, 168, 8766
OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)$"
FURTHEST_YEARS = 30  # from the middle one. Every hour between takes memory


def clock_of(cells: pd.Series) -> float | None:
    """Hours ahead of UTC, if the times say so. Of two offsets, the smaller is standard time."""
    return None if (offsets := _offsets(cells)).isna().all() else float(offsets.min())


def read_times(path: Path, cells: pd.Series, time_format: str, clock: float | None) -> pd.Series:
    """Parse text times into hours since 1970, with a fraction. `path` is for messages.

    A time with an offset is converted to `clock`. One without is on it already.
    """
    offsets, plain = _offsets(cells), cells.str.replace(OFFSET, r"\1", regex=True)
    try:
        times = pd.to_datetime(plain, format=time_format.removesuffix("%z").strip(), errors="coerce", utc=True)
    except ValueError as error:
        raise InputError(f"config key air.columns.time_format: {error}") from None
    shape = "2018-05-01 13:00" if time_format == "ISO8601" else time_format
    advice = "For another layout, set config key air.columns.time_format, as in '%d/%m/%Y %H:%M'."
    require(path, cells, times.notna() & plain.str.contains(r"\d"), f"{cells.name} must be a time like {shape}", advice)
    require(path, cells, offsets.isna() | (clock is not None), "a time may have an offset only if the readings' do")
    hours = (times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(hours=1) + ((clock or 0) - offsets).fillna(0)
    near = (hours - hours.median()).abs() < FURTHEST_YEARS * YEAR
    require(path, cells, near, f"{cells.name} must be within {FURTHEST_YEARS} years of the other times")
    return hours


def _offsets(cells: pd.Series) -> pd.Series:
    """In hours, or NaN."""
    parts = cells[cells.str.count(OFFSET) > 0].str.extract(OFFSET).fillna("0")
    hours = (parts[2].astype(float) + parts[3].astype(float) / 60) * np.where(parts[1] == "-", -1, 1)
    return hours.reindex(cells.index)


def as_datetimes(hours: np.ndarray | int) -> np.ndarray:
    """Turn whole hours since 1970 into NumPy datetimes, in seconds."""
    return np.asarray(hours).astype("datetime64[h]").astype("datetime64[s]")


def as_text(hours: np.ndarray | int) -> np.ndarray:
    """Write whole hours since 1970 as text, such as 2018-05-01 13:00:00."""
    return np.char.replace(as_datetimes(hours).astype(str), "T", " ")


def weekday(hours: np.ndarray) -> np.ndarray:
    """Give each hour since 1970 its day of the week, from 0 for Monday to 6 for Sunday."""
    return (hours // DAY + 3) % 7
