"""Generated roads with rush hours, and with jams that travel upstream."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkstack.common.store.arrays import chunks_of
from linkstack.common.store.files import atomic_write
from linkstack.companions.traffic.plan import TrafficPlan, day_of
from linkstack.companions.traffic.rows import CELLS, UNKNOWN
from linkstack.companions.traffic.settings import Clock

ROAD_LINKS, SLICES_PER_LINK, FREE_SPEED = 6, 6, 60


class City(NamedTuple):
    """A made-up road network, in which each speed follows from the link and the time alone."""

    links: int = 60
    observed: int = 36  # the first of the links, which the rows ask about
    rows: int = 4000  # a day
    clock: Clock = Clock()
    unknown_one_in: tuple[int, int] = 50, 9  # statuses, on a training day and on the test day

    def speed(self, links: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return each link's speed at the matching time, which is in slices since the calendar began."""
        road, along = np.divmod(links, ROAD_LINKS)
        hour = times % self.clock.slices_per_day * 24 / self.clock.slices_per_day
        rush = np.exp(-((hour - 8 - road % 2 * 9.5) ** 2) / 2)
        wave = sum(np.sin((times + SLICES_PER_LINK * along) / period + road * period) for period in (7.1, 17.3, 41.9))
        noise = 0.4 * np.sin(times * 78.233 + links * 12.9898)
        return (FREE_SPEED / (1 + np.exp(wave + noise + 2 * rush - 1.8)) + 1).round(1)

    def status(self, links: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return each link's status at the matching time as the files have it: from 1, free, to 4, the slowest."""
        return 4 - np.digitize(self.speed(links, times), [8, 22, 38])

    def queries(self, day: date) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's link, current slice and future slice."""
        rng = np.random.default_rng(day.toordinal())
        links = rng.integers(self.observed, size=self.rows)
        future = rng.integers(self.clock.slices_per_day, size=self.rows)
        return links, future - rng.integers(1, 16, size=self.rows), future

    def labels(self, day: date) -> np.ndarray:
        """Return the true status, from 1 to 4, for each of the day's `queries`."""
        links, _, future = self.queries(day)
        return self.status(links, day.toordinal() * self.clock.slices_per_day + future)

    def write_day(self, path: Path, labelled: bool) -> None:
        """Write the rows of the day that the file's name starts with. Unless `labelled`, each label is -1."""
        day, length = day_of(path), self.clock.slices_per_day
        asked, labels = self.queries(day), self.labels(day) if labelled else np.full(self.rows, -1)
        with atomic_write(path) as file:
            for chunk in chunks_of(self.rows, 50_000):
                links, current, future = (values[chunk] for values in asked)
                parts = [_joined(" ", [links, labels[chunk], current, future])]
                for back, first in [(0, current - CELLS + 1), *((back, future) for back in self.clock.history_days)]:
                    midnight = (day.toordinal() - back) * length
                    cells = [self._cell(links, midnight, first + at, labelled) for at in range(CELLS)]
                    parts.append(_joined(" ", cells))
                file.write("\n".join([*_joined(";", parts).to_pylist(), ""]).encode())

    def _cell(self, links: np.ndarray, midnight: int, slices: np.ndarray, labelled: bool) -> pa.Array:
        speed, status = self.speed(links, midnight + slices), self.status(links, midnight + slices)
        status[(slices * 31 + links * 17) % self.unknown_one_in[not labelled] == 0] = UNKNOWN
        return _joined(":", [slices, _joined(",", [speed, (0.9 * speed + 3).round(2), status, 1 + links % 5])])

    def write_roads(self, attributes: Path, topology: Path) -> None:
        """Write the links' attributes and their topology.

        A road's last link leads into the middle of the next road, too. The very last link has no topology.
        """
        links = range(self.links)
        with atomic_write(attributes) as file:
            file.writelines(
                f"{n}\t{40 + n % 200}\t1\t{1 + n % 4}\t5\t{1 + n % 3}\t16.7\t1\t55\n".encode() for n in links
            )
        with atomic_write(topology) as file:
            for link in links[:-1]:
                fork = f",{link + 4}" if (link + 1) % ROAD_LINKS == 0 and link + 4 < self.links else ""
                file.write(f"{link}\t{link + 1}{fork}\n".encode())


def _joined(separator: str, parts: Sequence[np.ndarray | pa.Array]) -> pa.Array:
    return pc.binary_join_element_wise(*(pc.cast(part, pa.string()) for part in parts), separator)


def write_demo(folder: Path) -> None:
    """Write a made-up city's roads, two training days and a test day into `folder`."""
    city, files = City(), {role: [folder / name for name in names] for role, names in TrafficPlan.demo_files.items()}
    city.write_roads(files["attributes"][0], files["topology"][0])
    for path in files["days"] + files["test"]:
        city.write_day(path, labelled=path in files["days"])
