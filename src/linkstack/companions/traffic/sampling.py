"""Draw training rows that are like the test rows in time of day, horizon and unknown status. None is drawn twice."""

import logging
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.errors import InputError
from linkstack.companions.traffic.rows import CELLS, LABEL, UNKNOWN, Day

log = logging.getLogger(__name__)
ROUNDS, PRIOR_ROWS, HOURS = 10, 200, 24


class Draw(NamedTuple):
    """The rows that the models learn from, in the files' order, and what is hidden in each."""

    days: np.ndarray  # each one's ordinal
    rows: np.ndarray  # within its day
    masks: np.ndarray  # the gaps that each is given: rows x cells of the recent block, as `Day.gaps` gives them
    unlabelled: int  # how many training rows are left out for their label of 0

    @classmethod
    def of(cls, days: Iterable[Day], test: Day, most: int, seed: int) -> Self:
        """Draw up to `most` labelled rows, whose labels are known by the earliest test row's current slice.

        Where too few have an unknown current status, others take over the gaps of such a test row.
        """
        rng, earliest, parts, unlabelled = np.random.default_rng(seed), test.now.min(), [], 0
        for day in days:
            labelled = day.heads[:, LABEL] != UNKNOWN
            rows, unlabelled = np.flatnonzero(labelled & (day.future <= earliest)), unlabelled + int((~labelled).sum())
            parts.append(
                np.column_stack([np.full(len(rows), day.ordinal), rows, strata_of(day)[rows]]).astype(np.int32)
            )
        if not len(usable := np.vstack(parts)):
            raise InputError("no training row has a label from before the test rows")
        strata, wanted = usable[:, 2:], strata_of(test)
        unknown = (wanted[:, -1].sum() + PRIOR_ROWS * strata[:, -1].mean()) / (len(wanted) + PRIOR_ROWS)
        matched = slice(None) if strata[:, -1].mean() > unknown else slice(-1)
        weights = matching_weights(strata[:, matched], wanted[:, matched])
        drawn = usable[systematic_sample(np.minimum(weights * min(most, len(weights)), 1), rng)]
        masks = _drawn_gaps(drawn[:, -1] == 1, unknown, test.gaps()[wanted[:, -1] == 1], rng)
        log.info(f"{len(drawn):,} of {len(usable):,} rows are drawn, and {masks.any(axis=1).sum():,} of them masked")
        return cls(drawn[:, 0], drawn[:, 1], masks, unlabelled)

    def from_day(self, day: Day) -> Day:
        """Return the day with only its drawn rows, masked."""
        own = self.days == day.ordinal
        return day.rows(self.rows[own]).with_gaps(self.masks[own])


def strata_of(day: Day) -> np.ndarray:
    """Return what a draw matches, as rows x 3 integers: hour, horizon, and 1 if the current status is unknown."""
    hours = day.future * HOURS // day.clock.slices_per_day % HOURS
    return np.column_stack([hours, day.horizon, day.gaps()[:, -1] > 0])


def matching_weights(strata: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Weigh the rows of `strata` so that each column's shares are like those in `wanted`. The weights sum to 1.

    This is raking: it matches each column in turn. A short test file moves the shares only part of the way.
    """
    weights = np.ones(len(strata))
    for _ in range(ROUNDS):
        for own, other in zip(strata.T, wanted.T, strict=True):
            counts = np.bincount(own)
            goal = np.bincount(other, minlength=len(counts))[: len(counts)] + PRIOR_ROWS * counts / len(own)
            weights *= goal[own] / np.bincount(own, weights)[own]
    return weights / weights.sum()


def systematic_sample(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw sorted row numbers, each with its own chance of up to 1. They are as many as the chances add up to."""
    order = rng.permutation(len(chances))
    passed = np.floor(chances[order].cumsum() + 0.5)
    return np.sort(order[np.diff(passed, prepend=0) > 0])


def _drawn_gaps(is_unknown: np.ndarray, share: float, examples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give enough rows the gaps of one of the `examples`, for `share` of all to have an unknown status."""
    masks, lacking = np.zeros((len(is_unknown), CELLS), np.int8), round(share * len(is_unknown)) - is_unknown.sum()
    if lacking > 0 and len(examples):
        masks[rng.choice(np.flatnonzero(~is_unknown), lacking, replace=False)] = rng.choice(examples, lacking)
    return masks
