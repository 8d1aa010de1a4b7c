"""What is known of each station just before each hour. Every window here looks backwards only."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from linkstack.companions.air.dataset import Air
from linkstack.companions.air.places import kilometres
from linkstack.companions.air.settings import POLLUTANTS
from linkstack.companions.air.times import DAY, WEEK

LONGEST_FILL, MEDIAN_DAYS = 12, 21
USUAL = ("21-day median", "7-day mean", "last day")


class Series(NamedTuple):
    """One variable, as hours x stations. SMAPE counts ratios, so a pollutant is log(1 + x)."""

    own: pd.DataFrame  # short gaps are filled forwards
    city: pd.DataFrame  # one column: the stations' mean
    own_or_city: pd.DataFrame

    @classmethod
    def of(cls, air: Air, variable: int) -> Self:
        """Take the variable at this position of `air.variables`, fill its short gaps, and add the city's mean."""
        table = pd.DataFrame(air.values[..., variable], dtype=float).ffill(limit=LONGEST_FILL)
        own = np.log1p(table) if variable < len(POLLUTANTS) else table
        return cls(own, own.mean(axis=1).to_frame(), _or_else(own, own.mean(axis=1)))


def history_features(air: Air) -> tuple[np.ndarray, list[str]]:
    """Describe each station just before each hour. Return hours x stations x features, and the features' names."""
    features: dict[str, pd.DataFrame] = {}
    nearness = np.nan_to_num(1 / (1 + kilometres(air.coordinates, air.coordinates)) ** 2)
    np.fill_diagonal(nearness, 0)
    for variable, name in enumerate(air.variables):
        filled, city, own_or_city = Series.of(air, variable)
        features |= {f"{name}: city {what}": values for what, values in _course(city, name in POLLUTANTS).items()}
        above = filled.sub(city[0], axis=0)
        features[f"{name}: above city"] = above
        if name in POLLUTANTS:
            features |= {f"{name}: {what}": values for what, values in _course(own_or_city, True).items()}
            features |= {f"{name}: above city, {hours} h": _mean(above, hours) for hours in (DAY, 3 * WEEK)}
            features[f"{name}: city spread"] = filled.std(axis=1).to_frame()
            if nearness.any():
                features[f"{name}: neighbours"] = filled.fillna(0) @ nearness / (filled.notna() @ nearness)
    known = np.full((*air.values.shape[:2], len(features)), np.nan, np.float32)
    for at, values in enumerate(features.values()):
        known[1:, :, at] = values.to_numpy(np.float32)[:-1]
    return known, list(features)


def _course(table: pd.DataFrame, slow_too: bool) -> dict[str, pd.DataFrame]:
    """Slow features are kept few. Together they give away the date, and a model would learn its weather by heart."""
    day, week = _mean(table, DAY), _mean(table, WEEK)
    course = {"last": table, "mean of 6 h": _mean(table, 6)}
    course |= {f"change in {hours} h": table - table.shift(hours) for hours in (1, 3, 6, DAY)}
    return (
        course
        | {"above its week": table - week, "above its day": table - day}
        | ({"mean of a day": day} if slow_too else {})
    )


def _mean(table: pd.DataFrame, hours: int) -> pd.DataFrame:
    return table.rolling(hours, min_periods=1).mean()


def _or_else(table: pd.DataFrame, by_hour: pd.Series) -> pd.DataFrame:
    return table.apply(lambda station: station.fillna(by_hour))


def usual_levels(air: Air) -> np.ndarray:
    """Find each hour's usual levels from the same hour of the days before, on the log scale.

    They are hours x stations x pollutants x USUAL.
    Where a station has none, the city's stands in. Failing that, the last that there was, at any hour.
    """
    hours, _, _ = shape = air.pollutants.shape
    days = pd.DataFrame(air.pollutants.reshape(hours // DAY, -1), dtype=float).shift()
    levels = [np.log1p(days.rolling(MEDIAN_DAYS, min_periods=1).median()), _mean(np.log1p(days), 7), np.log1p(days)]
    usual = np.stack([level.to_numpy(np.float32).reshape(shape) for level in levels], axis=-1)
    for pollutant in range(len(POLLUTANTS)):
        median = pd.DataFrame(usual[:, :, pollutant, 0])
        usual[:, :, pollutant, 0] = _or_else(median, median.median(axis=1)).ffill()
    for level in range(1, len(USUAL)):
        usual[..., level] = np.where(np.isnan(usual[..., level]), usual[..., level - 1], usual[..., level])
    return usual
