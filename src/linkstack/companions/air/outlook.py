"""Weather forecasts by their issue. An origin sees only those that were issued before it."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from linkstack.companions.air.settings import STEPS

MOST_LEADS, WIDEST_GAP = 2 * STEPS, 6  # hours. A model's run may give only every third or sixth
EARLIER = (3, 6, 12)  # hours before a step, whose weather still shapes its air


class Outlook(NamedTuple):
    """What was expected after each issue, at each station."""

    usable_from: np.ndarray  # for each issue, ascending: the first whole hour after it
    expected: np.ndarray  # issues x hours from then x stations x variables, with NaN where nothing was forecast

    @classmethod
    def none(cls, stations: int) -> Self:
        """For a run with no forecasts."""
        return cls(np.empty(0, np.int64), np.empty((0, 1, stations, 0), np.float32))

    @classmethod
    def of(cls, issued: np.ndarray, hours: np.ndarray, values: np.ndarray) -> Self:
        """Arrange rows x stations x variables by the hour in which each was issued, and by the hour that it is for.

        Short gaps within an issue are interpolated. What it still lacks comes from the issue before.
        """
        issues, rows = np.unique(issued, return_inverse=True)
        leads = hours - issued + WIDEST_GAP - 1  # some earlier hours too, to interpolate from
        kept = (leads >= 0) & (leads < WIDEST_GAP + MOST_LEADS)
        table = np.full(
            (len(issues), max(leads[kept].max(initial=0), WIDEST_GAP) + 1, *values.shape[1:]), np.nan, np.float32
        )
        table[rows[kept], leads[kept]] = values[kept]
        for number, issue in enumerate(table):
            issue[:] = _interpolated(issue)
            if number:
                earlier = table[number - 1, issues[number] - issues[number - 1] :]
                np.copyto(issue[: len(earlier)], earlier, where=np.isnan(issue[: len(earlier)]))
        return cls(issues + 1, table[:, WIDEST_GAP:])

    def at(self, origins: np.ndarray, stations: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return the latest forecast before each origin, along a new last axis. The arguments are broadcast."""
        issues = np.searchsorted(self.usable_from, origins, side="right") - 1
        leads, (_, length, _, _) = origins + steps - self.usable_from[issues], self.expected.shape
        known = (issues >= 0) & (leads < length)
        return np.where(known[..., None], self.expected[issues, leads.clip(0, length - 1), stations], np.nan)

    def features(self, origins: np.ndarray, stations: np.ndarray, steps: np.ndarray) -> list[np.ndarray]:
        """The weather at a step, its mean over the hours before, and its change in those and since the origin."""
        if not self.expected.size:
            return []
        now, *before, first = (self.at(origins, stations, (steps - back).clip(0)) for back in (0, *EARLIER, STEPS))
        return [now, sum(before, now) / (1 + len(before)), now - before[1], now - first]


def _interpolated(issue: np.ndarray) -> np.ndarray:
    table = pd.DataFrame(issue.reshape(len(issue), -1))
    given = table * 0 + np.arange(len(table))[:, None]
    (start, end), (first, last) = ((each.ffill(), each.bfill()) for each in (given, table))
    between = first + (last - first) * start.rsub(table.index, axis=0) / (end - start)
    return table.fillna(between.where(end - start <= WIDEST_GAP)).to_numpy().reshape(issue.shape)
