"""Times are whole hours since 1970, on the clock of the readings."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.dates import TIME_OF_DAY, YEAR_LAST, day_comes_first
from linkstack.common.read.faults import require

DAY, WEEK, YEAR = 24, 168, 8766
OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)$"
WHOLE_DATE = r"(?i)^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|.*\d\b.*\b\d{4}|\d\d?\D+\d{4})$"  # with a day, and the year in full
ADVICE = "For another layout, set config key air.columns.time_format, as in '%d/%m/%Y %H:%M'."
FURTHEST_YEARS = 30  # from the middle one. Every hour between takes memory


def clock_of(cells: pd.Series) -> float | None:
    """Hours ahead of UTC, if the times say so. Of two offsets, the smaller is standard time."""
    return None if (offsets := _offsets(cells.drop_duplicates())).isna().all() else float(offsets.min())


def read_times(path: Path, cells: pd.Series, time_format: str, clock: float | None) -> pd.Series:
    """Parse text times into hours since 1970, with a fraction. `path` is for messages.

    A time with an offset is converted to `clock`. One without is on it already.
    """
    if len(distinct := cells.drop_duplicates()) < len(cells):
        return cells.map(read_times(path, distinct, time_format, clock).set_axis(distinct)).astype(float)
    offsets, plain = _offsets(cells), cells.str.replace(OFFSET, r"\1", regex=True)
    try:
        times = pd.to_datetime(plain, format=time_format.removesuffix("%z").strip(), errors="coerce", utc=True)
    except ValueError as error:
        raise InputError(f"config key air.columns.time_format: {error}") from None
    if time_format == "ISO8601" and times.isna().any():
        times = times.fillna(_in_other_layouts(path, plain[times.isna()]))
    shape = "2018-05-01 13:00" if time_format == "ISO8601" else time_format
    require(path, cells, times.notna() & plain.str.contains(r"\d"), f"{cells.name} must be a time like {shape}", ADVICE)
    require(path, cells, offsets.isna() | (clock is not None), "a time may have an offset only if the readings' do")
    hours = (times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(hours=1) + ((clock or 0) - offsets).fillna(0)
    near = (hours - hours.median()).abs() < FURTHEST_YEARS * YEAR
    require(path, cells, near, f"{cells.name} must be within {FURTHEST_YEARS} years of the other times")
    return hours


def _in_other_layouts(path: Path, cells: pd.Series) -> pd.Series:
    """Times as a spreadsheet shows them, such as 31.01.2018 13:00. Those that remain unclear are NaT."""
    distinct = cells.drop_duplicates()
    days = distinct.str.replace(TIME_OF_DAY, "", regex=True)
    clear, year_last = days.str.match(WHOLE_DATE) & ~distinct.str.contains(r"[A-Z]{3,4}$"), days.str.match(YEAR_LAST)
    try:
        day_first = day_comes_first(path, days)
    except InputError:
        day_first, clear = False, clear & ~year_last
    times = pd.concat(
        pd.to_datetime(distinct[clear & part], format="mixed", dayfirst=first, errors="coerce", utc=True)
        for part, first in ((year_last, day_first), (~year_last, False))
    )
    return times.set_axis(distinct[times.index]).reindex(cells).set_axis(cells.index)


def _offsets(cells: pd.Series) -> pd.Series:
    """In hours, or NaN."""
    parts = cells[cells.str.count(OFFSET) > 0].str.extract(OFFSET).fillna("0")
    hours = (parts[2].astype(float) + parts[3].astype(float) / 60) * np.where(parts[1] == "-", -1, 1)
    return hours.reindex(cells.index)


def as_text(hours: np.ndarray | int) -> np.ndarray:
    """Write whole hours since 1970 as text, such as 2018-05-01 13:00:00."""
    return np.char.replace(np.datetime_as_string(np.asarray(hours).astype("datetime64[h]"), "s"), "T", " ")


def weekday(hours: np.ndarray) -> np.ndarray:
    """Give each hour since 1970 its day of the week, from 0 for Monday to 6 for Sunday."""
    return (hours // DAY + 3) % 7
