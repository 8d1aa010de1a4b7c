"""The edges of a graph that has one kind of node."""

import logging
from pathlib import Path

import numpy as np

from linkstack.data.pairs import is_mirrored, keys_of

log = logging.getLogger(__name__)


def in_both_directions(links: np.ndarray, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An undirected graph's rows with their reverses, and the dates of those. A file may have them already."""
    if not len(links):
        return links, dates
    both, all_dates = np.vstack([links, links[:, ::-1]]), np.tile(dates, 2)
    # With dates, a row is an event, and its reverse on the same date is that event again.
    keys = keys_of(both)
    order = np.lexsort([all_dates, keys]) if len(dates) else np.argsort(keys)
    is_first = np.diff(keys[order], prepend=-1) != 0
    if len(dates):
        is_first |= np.diff(np.nan_to_num(all_dates[order], nan=-1e9), prepend=0) != 0
    # An edge counts as often as its more frequent direction is listed.
    firsts = np.flatnonzero(is_first)
    listed = np.add.reduceat(order < len(links), firsts, dtype=np.int64)
    rows = order[firsts].repeat(np.maximum(listed, np.diff(firsts, append=len(order)) - listed))
    return both[rows], all_dates[rows] if len(dates) else dates


def warn_of_direction(path: Path, links: np.ndarray) -> None:
    """A directed graph in which every edge has its reverse is more likely an undirected one."""
    if is_mirrored(links):
        log.warning(
            f"warning: nearly every edge of {path} is also listed the other way round, so the two are held out "
            "together. If the direction means nothing, set config key graph to undirected."
        )
