"""All the readings in one day's file, by link and time. A query names its last slice, and sees nothing later."""

from functools import cached_property

import numpy as np
import pandas as pd

from linkstack.companions.traffic.rows import CELLS, CONGESTED, LINK, SLOW, SPEED, STATUS, UNKNOWN, Day

HUNDREDTHS = 100
UNITS = [1, 1, 1, 1, HUNDREDTHS]


class Timeline:
    """The readings in some blocks of a day's rows, each link and time once, for queries over a window of slices.

    Sums are differences of running totals. These are whole numbers, so a later reading cannot even round one.
    """

    def __init__(self, day: Day, blocks: slice) -> None:
        times, cells = day.times()[:, blocks], day.cells[:, blocks]
        self.links, self.start = pd.Index(np.unique(day.heads[:, LINK])), times.min()
        self.span = times.max() - self.start + 1
        keys = self.links.get_indexer(day.heads[:, LINK])[:, None, None] * self.span + times - self.start
        self.keys, first = np.unique(keys, return_index=True)
        self.status, self.speed = (cells[..., part].ravel()[first] for part in (STATUS, SPEED))

    @cached_property
    def _totals(self) -> list[np.ndarray]:
        values = np.pad(_counted(self.status, self.speed), [(1, 0), (0, 0)])
        return [values.cumsum(axis=0), (values * np.append(0, self.keys % self.span)[:, None]).cumsum(axis=0)]

    def sums(self, links: np.ndarray, last: np.ndarray, window: int, skipped: int = 0) -> np.ndarray:
        """Sum each link's readings over the `window` slices up to `last`, with weights that rise from 1 to `window`.

        The columns are the known statuses, the slow ones, the congested ones, the known speeds, and those speeds.
        The latest `skipped` slices are left out.
        """
        low, high = self._after(links, last - window), self._after(links, last - min(skipped, window))
        plain, timed = (totals[high] - totals[low] for totals in self._totals)
        return (timed - (last - window - self.start)[:, None] * plain) / UNITS

    def own_sums(self, day: Day, window: int) -> np.ndarray:
        """The same for each row's own link. Its latest slices come from the row alone, so a mask on it holds."""
        recent, ages = day.cells[:, 0], day.now[:, None] - day.times()[:, 0]
        weights = (window - ages).clip(min=0) * (ages < CELLS)
        own = (weights[..., None] * _counted(recent[..., STATUS], recent[..., SPEED])).sum(axis=1)
        return own / UNITS + self.sums(day.heads[:, LINK], day.now, window, CELLS)

    def speed_at(self, links: np.ndarray, last: np.ndarray, window: int) -> np.ndarray:
        """Return the speed of each link's latest reading in the `window` slices up to `last`, or NaN."""
        low, high = self._after(links, last - window), self._after(links, last)
        return np.where(high > low, self.speed[high - 1], np.nan)

    def _after(self, links: np.ndarray, times: np.ndarray) -> np.ndarray:
        """A link that the file lacks has the number -1, and so a key below all the others."""
        keys = self.links.get_indexer(links) * self.span + (times - self.start).clip(-1, self.span - 1)
        return np.searchsorted(self.keys, keys, side="right")


def _counted(status: np.ndarray, speed: np.ndarray) -> np.ndarray:
    counted = [status != UNKNOWN, status == SLOW, status == CONGESTED, ~np.isnan(speed)]
    return np.stack([*counted, np.nan_to_num(speed * HUNDREDTHS).round().astype(np.int64)], axis=-1)


def shares(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Turn `Timeline.sums` into the shares of slow and congested and the mean speed, or NaN with no reading."""
    with np.errstate(invalid="ignore"):
        return {"slow": sums[:, 1] / sums[:, 0], "congested": sums[:, 2] / sums[:, 0], "speed": sums[:, 4] / sums[:, 3]}
