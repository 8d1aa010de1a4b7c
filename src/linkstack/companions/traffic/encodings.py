"""Target encodings: how often a link or a time of day was slow or congested, on the days before a row's own."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from linkstack.common.store.arrays import Columns
from linkstack.companions.traffic.rows import CONGESTED, FREE, LABEL, LINK, SLOW, STATUS, UNKNOWN, Day, is_weekend

HOURS, PRIOR_READINGS = 24, 5
ANY_LINK = -1


def tally(day: Day) -> np.ndarray:
    """Count the statuses of a file's labels and history cells, each link and time once.

    A row of the result is a day, a link and an hour, or a day, ANY_LINK and a slice, and then the three counts.
    """
    times = np.column_stack([day.future, day.times()[:, 1:].reshape(len(day.heads), -1)])
    statuses = np.column_stack(
        [day.heads[:, LABEL], day.cells[:, 1:, :, STATUS].reshape(len(times), -1).astype(np.int8)]
    )
    ids, links = np.unique(day.heads[:, LINK], return_inverse=True)
    known = statuses != UNKNOWN
    readings, first = np.unique((times * len(ids) + links[:, None])[known], return_index=True)
    (times, links), statuses = np.divmod(readings, len(ids)), statuses[known][first]
    length = day.clock.slices_per_day
    hours, by_hour = _counted(times * HOURS // length * len(ids) + links, statuses)
    slices, by_slice = _counted(times, statuses)
    hours, links = np.divmod(hours, len(ids))
    return np.vstack(
        [
            np.column_stack([hours // HOURS, ids[links], hours % HOURS, by_hour]),
            np.column_stack([slices // length, np.full(len(slices), ANY_LINK), slices % length, by_slice]),
        ]
    )


def _counted(keys: np.ndarray, statuses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, position = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(3 * position + statuses - FREE, minlength=3 * len(distinct)).reshape(-1, 3)


def encoding_columns(day: Day, tallies: Iterable[np.ndarray]) -> Columns:
    """Give each row the smoothed shares of slow and congested for its link and time, on the days before its own.

    `tallies` come from `tally`. A row's own day is that of its current slice, which may be the day before its file's.
    """
    length, (ids, links) = day.clock.slices_per_day, np.unique(day.heads[:, LINK], return_inverse=True)
    todays, today = np.unique(day.now // length, return_inverse=True)
    by_hour, by_slice = _totals(day, ids, todays, tallies)
    hour, overall = day.future * HOURS // length % HOURS, _smoothed(by_slice.sum(axis=1), np.full(3, 1 / 3))[today]
    found = {"slice": _smoothed(by_slice[today, day.future % length], overall)}
    found["link"] = _smoothed(by_hour[:, 0].sum(axis=2)[today, links], overall)
    prior = found["link"]
    for kind, name in enumerate(("link x hour", "link x hour x weekend", "link x hour x weekday")):
        prior = found[name] = _smoothed(by_hour[today, kind, links, hour], prior)
    wanted = {"slow": SLOW - FREE, "congested": CONGESTED - FREE}
    return {f"encodings.{name}, {status}": own[:, at] for name, own in found.items() for status, at in wanted.items()}


def _totals(
    day: Day, ids: np.ndarray, todays: np.ndarray, tallies: Iterable[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The counts before each of `todays`: by kind of day, link and hour, and by slice on days of the second kind.

    The kinds are all days, those that are weekdays or weekends as the file's is, and those on its weekday. Each
    count is added once, for the first of `todays` after it and its narrowest kind, and then passed on.
    """
    by_hour = np.zeros((len(todays), 3, len(ids), HOURS, 3), np.int64)
    by_slice, index = np.zeros((len(todays), day.clock.slices_per_day, 3), np.int64), pd.Index(ids)
    for counts in tallies:
        days, links, times = counts[:, :3].T
        first, link = np.searchsorted(todays, days, side="right"), index.get_indexer(links)
        kind = 1 * (is_weekend(days) == is_weekend(np.array(day.ordinal))) + ((day.ordinal - days) % 7 == 0)
        for totals, keys, used in (
            (by_hour, (first, kind, link, times), link >= 0),
            (by_slice, (first, times), (links == ANY_LINK) & (kind > 0)),
        ):
            rows = np.flatnonzero(used & (first < len(todays)))
            cells = 3 * np.ravel_multi_index([np.take(key, rows) for key in keys], totals.shape[:-1])
            np.add.at(totals.reshape(-1), np.add.outer(cells, np.arange(3)).ravel(), counts[rows, 3:].ravel())
    return by_hour.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1], by_slice.cumsum(axis=0)


def _smoothed(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return (counts + PRIOR_READINGS * prior) / (counts.sum(axis=-1, keepdims=True) + PRIOR_READINGS)
