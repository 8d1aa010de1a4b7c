"""An example is an origin and a station. A period says which may be learned from, and which are forecast."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import FilePath
from linkstack.companions.air.dataset import Air
from linkstack.companions.air.settings import POLLUTANTS, STEPS
from linkstack.companions.air.times import DAY, YEAR, weekday
from linkstack.companions.caching import load_fields

MOST_HOLDOUT_ORIGINS = 300
FADING_HOURS = 10
SEASON = ["season, sine", "season, cosine"]
Examples = tuple[np.ndarray, np.ndarray]


class Period(NamedTuple):
    """The origins to forecast from, and the hour before which a model for them may learn."""

    cutoff: int  # nothing is fitted to a reading at or after this hour
    origins: np.ndarray
    end: float = np.inf  # of the readings that may be compared with the forecasts

    @classmethod
    def final(cls, air: Air) -> Self:
        """Return the period of the user's own origins, which learns from all that precedes the first."""
        return cls(int(air.origins[0]), air.origins)

    @classmethod
    def named(cls, name: str, air: Air, holdout: float) -> Self:
        """Return the period `final`, which has the user's origins, or `holdout`, which is a rehearsal.

        The rehearsal's origins lie in the last `holdout` share of the hours that `final` learns from.
        """
        if name == "final":
            return cls.final(air)
        measured = np.flatnonzero(~np.isnan(air.pollutants[: air.origins[0]]).all(axis=(1, 2)))
        later = measured[-max(1, round(holdout * len(measured))) :]
        origins = np.unique(later[np.linspace(0, len(later) - 1, MOST_HOLDOUT_ORIGINS).astype(int)])
        return cls(int(later[0]), origins, air.origins[0])

    def answers(self, air: Air) -> np.ndarray:
        """Return what was measured after each origin at each station, as examples x steps x pollutants, or NaN."""
        return air.answers(*air.every_station(self.origins), self.end)


class Known(NamedTuple):
    """The grid, and what is known before each of its hours."""

    air: Air
    names: list[str]
    history: np.ndarray
    usual: np.ndarray
    cached: CachedDataset

    @classmethod
    def load(cls, dataset: FilePath, history: FilePath, usual: FilePath) -> Self:
        """Open the cached grid, with the stored arrays of `history_features` and `usual_levels`."""
        cached = CachedDataset(dataset)
        stored = cached.stored(history)
        return cls(load_fields(Air, dataset), stored.columns, stored.values, cached.stored(usual).values, cached)

    def draw(self, period: Period, count: int, rng: np.random.Generator) -> Examples:
        """Training examples, from every hour of the day. On a short history they repeat, up to once for each step."""
        measured = ~np.isnan(self.air.pollutants[: period.cutoff] + self.usual[: period.cutoff, ..., 0]).all(axis=2)
        origins, stations = np.nonzero(measured)
        drawn = rng.integers(len(origins), size=min(count, STEPS * len(origins)))
        return origins[drawn], stations[drawn]

    def median(self, origins: np.ndarray, stations: np.ndarray) -> np.ndarray:
        """The baseline, on the log scale, as examples x steps x pollutants. Both days get the same one."""
        return self.usual[origins[:, None] + np.arange(STEPS) % DAY, stations[:, None], :, 0]

    def members(self, period: Period, forecasts: Iterable[FilePath]) -> np.ndarray:
        """The baseline and the models' stored forecasts, along a last axis."""
        median = self.median(*self.air.every_station(period.origins))
        return np.concatenate([median[..., None], self.cached.stacked(forecasts)], axis=-1)

    def at_origin(self, period: Period, origins: np.ndarray, stations: np.ndarray) -> np.ndarray:
        """Return each example's features at its origin: the history's, and then the season's sine and cosine.

        Less than a year cannot tell the season from the weather, so then the season is constant.
        """
        angle = 2 * np.pi * (self.air.start + origins) / YEAR * (period.cutoff >= YEAR)
        return np.column_stack([self.history[origins, stations], np.sin(angle), np.cos(angle)]).astype(np.float32)

    def at_step(self, origins: np.ndarray, stations: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return the features of steps after an origin. The three arguments are broadcast together.

        They lie along a new last axis: the usual levels at that hour, the clock, what the latest readings suggest,
        and any weather forecast.
        """
        usual, hours = self.usual[origins + steps % DAY, stations], self.air.start + origins + steps
        clock = np.stack(np.broadcast_arrays(steps, hours % DAY, weekday(hours) >= 5), axis=-1, dtype=np.float32)
        latest, fading = self._latest(origins, stations), _fading(steps)
        suggested = [fading**3 * (latest - usual[..., 0]), fading * self._unusual(origins, stations)]
        weather = self.air.outlook.features(origins, stations, steps)
        return np.concatenate([usual.reshape(*hours.shape, -1), clock, *suggested, *weather], axis=-1)

    def first_guess(self, origins: np.ndarray, stations: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """What the models correct: the median, plus how unusual the latest readings were, which fades."""
        return self.usual[origins + steps % DAY, stations, :, 0] + _fading(steps) * self._unusual(origins, stations)

    def _latest(self, origins: np.ndarray, stations: np.ndarray) -> np.ndarray:
        columns = [self.names.index(f"{name}: last") for name in POLLUTANTS]
        return self.history[origins[..., None], stations[..., None], columns]

    def _unusual(self, origins: np.ndarray, stations: np.ndarray) -> np.ndarray:
        return np.nan_to_num(self._latest(origins, stations) - self.usual[origins - 1, stations, :, 0])


def _fading(steps: np.ndarray) -> np.ndarray:
    return np.exp(-(steps[..., None] + 1) / FADING_HOURS, dtype=np.float32)
