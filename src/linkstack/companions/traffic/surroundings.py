"""Columns from the file's other rows: what a link and its neighbours were like, up to the row's current slice."""

import numpy as np

from linkstack.common.matrices import transposed
from linkstack.common.store.arrays import Columns
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import LINK, SPEED, Day
from linkstack.companions.traffic.timeline import Timeline, shares

LATELY = 3  # slices


class Surroundings:
    """All the readings in one day's file, ready to say what a link and its neighbours were like at some time."""

    def __init__(self, day: Day, roads: Roads, window: int) -> None:
        self.roads, self.window = roads, window
        self.today, self.earlier = Timeline(day, slice(1)), Timeline(day, slice(1, None))
        self.neighbours = {"downstream": roads.downstream(), "upstream": transposed(roads.downstream())}
        self.slices_back = np.take(day.clock.history_days, day.history_order[:2]) * day.clock.slices_per_day

    def columns(self, day: Day) -> Columns:
        """Describe each row by its link's and its neighbours' readings. `day` holds some or all of the file's rows."""
        links, now = day.heads[:, LINK], day.now
        columns = {f"past.{name}": values for name, values in shares(self.today.own_sums(day, self.window)).items()}
        speed = day.cells[:, 0, -1, SPEED]
        columns |= {f"past.change over {lag}": speed - self.today.speed_at(links, now - lag, LATELY) for lag in (8, 15)}
        for number, back in enumerate(self.slices_back, start=1):
            then = self.earlier.speed_at(links, now - back, LATELY)
            columns[f"history.now above history {number}"] = speed - then
            columns[f"history.change in history {number}"] = self.earlier.speed_at(links, day.future - back, 1) - then
        for direction in self.neighbours:
            columns |= {f"{direction}.{name}": values for name, values in self._around(links, now, direction).items()}
        return columns

    def _around(self, links: np.ndarray, now: np.ndarray, direction: str) -> Columns:
        pairs = self.neighbours[direction][self.roads.positions(links)].tocoo()
        rows, others = pairs.row, self.roads.links[pairs.col]

        def over_neighbours(combine: np.ufunc, values: np.ndarray, empty: float) -> np.ndarray:
            combined = np.full((len(links), *values.shape[1:]), empty, values.dtype)
            combine.at(combined, rows, values)
            return combined

        columns = {"links": np.bincount(rows, minlength=len(links))}
        for period, window in (("", self.window), ("lately ", LATELY)):
            sums = over_neighbours(np.add, self.today.sums(others, now[rows], window), 0)
            columns |= {period + name: values for name, values in shares(sums).items()}
        speed = self.today.speed_at(others, now[rows], LATELY)
        change = speed - self.today.speed_at(others, now[rows] - LATELY, LATELY)
        for name, values in (("speed", speed), ("change", change)):
            columns[f"lowest {name}"] = over_neighbours(np.fmin, values, np.nan)
            columns[f"highest {name}"] = over_neighbours(np.fmax, values, np.nan)
        return columns | {"trend": columns["lately speed"] - columns["speed"]}
