"""Columns from a row's own five blocks."""

import warnings

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.companions.traffic.rows import CARS, CELLS, ETA_SPEED, SPEED, STATUS, UNKNOWN, Day

STATUSES = ("unknown", "free", "slow", "congested")
MEASURES = {"speed": SPEED, "eta speed": ETA_SPEED, "status": STATUS, "cars": CARS}


def most_alike_first(day: Day) -> np.ndarray:
    """Return the day's cells with the recent block first, and then the history blocks in `day.history_order`."""
    return day.cells[:, [0, *1 + day.history_order]]


def block_columns(day: Day) -> Columns:
    """Describe each row by its own cells: statistics of its recent and history blocks, and its latest readings."""
    cells = most_alike_first(day)
    parts = {"recent": cells[:, 0], **{f"history {number}": cells[:, number] for number in range(1, 5)}}
    history = {"history 1-2": cells[:, 1:3], "history": cells[:, 1:]}
    parts |= {name: blocks.reshape(len(cells), -1, 5) for name, blocks in history.items()}
    columns: Columns = {}
    for name, part in parts.items():
        own = _statistics(part) | (_occurrences(part[..., STATUS]) if name in ("recent", *history) else {})
        columns |= {f"{name.split()[0]}.{name} {what}": values for what, values in own.items()}
    for lag in range(CELLS):
        columns |= {f"recent.{name}, lag {lag}": cells[:, 0, -1 - lag, MEASURES[name]] for name in ("speed", "status")}
    speed = cells[:, 0, -1, SPEED]
    columns |= {f"recent.change over {lag}": speed - cells[:, 0, -1 - lag, SPEED] for lag in (1, 2, 4)}
    columns |= {f"history.history {number} first speed": cells[:, number, 0, SPEED] for number in (1, 2)}
    return columns | {"history.speed above now": columns["history.history 1-2 mean speed"] - speed}


def _statistics(cells: np.ndarray) -> Columns:
    values = {name: cells[..., at].T.copy() for name, at in MEASURES.items()}
    values["status"][values["status"] == UNKNOWN] = np.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a block may be empty
        means = {f"mean {name}": np.nanmean(own, axis=0) for name, own in values.items()}
        extremes = {"lowest speed": np.fmin.reduce(values["speed"]), "highest speed": np.fmax.reduce(values["speed"])}
        return means | extremes | {"speed deviation": np.nanstd(values["speed"], axis=0)}


def _occurrences(statuses: np.ndarray) -> Columns:
    """For each status: its count, the cells where it first and last occurs, and the mean gap between them."""
    columns = {"unknown count": (statuses == UNKNOWN).sum(axis=1)}
    for status, name in enumerate(STATUSES[1:], start=1):
        occurs = statuses == status
        count, first = occurs.sum(axis=1), occurs.argmax(axis=1)
        last = occurs.shape[1] - 1 - occurs[:, ::-1].argmax(axis=1)
        columns |= {
            f"{name} count": count,
            f"{name} first": np.where(count > 0, first, np.nan),
            f"{name} last": np.where(count > 0, last, np.nan),
            f"{name} gap": np.where(count > 1, (last - first) / np.maximum(count - 1, 1), np.nan),
        }
    return columns
