"""The readings on a grid of hours and stations, and the origins of the forecasts."""

from typing import NamedTuple

import numpy as np

from linkstack.companions.air.outlook import Outlook
from linkstack.companions.air.settings import POLLUTANTS, STEPS


class Air(NamedTuple):
    """The checked readings on a grid of hours and stations, and the origins: the hours at which forecasts start.

    From here on, an hour is a position on the grid, which runs on past the last forecast.
    """

    start: int  # the grid's first hour, a midnight
    stations: list[str]
    variables: list[str]  # the pollutants, and then whatever else was measured
    values: np.ndarray  # hours x stations x variables, with NaN in the gaps
    coordinates: np.ndarray
    origins: np.ndarray
    usable_from: np.ndarray  # these two are the `Outlook`
    expected: np.ndarray

    @property
    def outlook(self) -> Outlook:
        """The weather forecasts."""
        return Outlook(self.usable_from, self.expected)

    @property
    def pollutants(self) -> np.ndarray:
        """The pollutants' readings alone, as hours x stations x pollutants, with NaN in the gaps."""
        return self.values[..., : len(POLLUTANTS)]

    def answers(self, origins: np.ndarray, stations: np.ndarray, before: float = np.inf) -> np.ndarray:
        """What was measured in the 48 hours from each origin, as examples x steps x pollutants."""
        hours = origins[:, None] + np.arange(STEPS)
        return np.where((hours < before)[..., None], self.pollutants[hours, stations[:, None]], np.nan)

    def every_station(self, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pair each origin with each station, origin by origin, as an array of origins and one of stations."""
        return np.repeat(origins, len(self.stations)), np.tile(np.arange(len(self.stations)), len(origins))
