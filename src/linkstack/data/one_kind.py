"""The edges of a graph that has one kind of node."""

import logging
from pathlib import Path

import numpy as np

from linkstack.data.pairs import is_mirrored, keys_of

log = logging.getLogger(__name__)


def in_both_directions(links: np.ndarray, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An undirected graph's rows with their reverses, and the dates of those. A file may have them already."""
    keys, reverses = keys_of(links), keys_of(links[:, ::-1])
    if not len(dates):
        # An edge counts as often as its more frequent direction is listed.
        (own, own_counts), (other, other_counts) = (np.unique(one, return_counts=True) for one in (keys, reverses))
        every = np.union1d(own, other)
        counts = np.zeros((2, len(every)), np.int32)
        counts[0, np.searchsorted(every, own)], counts[1, np.searchsorted(every, other)] = own_counts, other_counts
        every = every.repeat(counts.max(axis=0))
        return np.column_stack([every >> 32, every & 0xFFFFFFFF]).astype(np.int32), dates
    # With dates, a row is an event, and its reverse on the same date is that event again.
    events = np.concatenate([keys, reverses]), np.tile(np.nan_to_num(dates, nan=-np.inf), 2)
    rows = np.unique(np.rec.fromarrays(events), return_index=True)[1]
    return np.vstack([links, links[:, ::-1]])[rows], np.tile(dates, 2)[rows]


def warn_of_direction(path: Path, links: np.ndarray) -> None:
    """A directed graph in which every edge has its reverse is more likely an undirected one."""
    if is_mirrored(links):
        log.warning(
            f"warning: nearly every edge of {path} is also listed the other way round, so the two are held out "
            "together. If the direction means nothing, set config key graph to undirected."
        )
