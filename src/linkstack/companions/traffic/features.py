"""A day's rows as one table: what the trees read, and then the raw cells, which only the network reads."""

import logging
from collections.abc import Iterable

import numpy as np

from linkstack.common.progress import progress
from linkstack.common.store.arrays import Columns, chunks_of
from linkstack.companions.traffic.blocks import MEASURES, block_columns, most_alike_first
from linkstack.companions.traffic.encodings import encoding_columns
from linkstack.companions.traffic.roads import ATTRIBUTES, Roads
from linkstack.companions.traffic.rows import BLOCKS, CELLS, LINK, SPEED, Day, is_weekend
from linkstack.companions.traffic.surroundings import Surroundings

log = logging.getLogger(__name__)
CHUNK_ROWS = 20_000
CELL_COLUMNS = [f"cells.{name} {block} {cell}" for block in range(BLOCKS) for cell in range(CELLS) for name in MEASURES]
HOUR, HORIZON, CURRENT_STATUS = "time.hour", "time.horizon", "recent.status, lag 0"


def describe(
    day: Day, asked: Day, roads: Roads, tallies: Iterable[np.ndarray], window: int
) -> tuple[np.ndarray, list[str]]:
    """Return the features of `asked`, which are some or all of a day's rows, and the columns' names.

    What is unknown is NaN. The part of a name before the dot is the family.
    """
    if not len(asked.heads):
        table, names = describe(day, day.rows(slice(1)), roads, [], window)
        return table[:0], names
    encodings, surroundings = encoding_columns(asked, tallies), Surroundings(day, roads, window)
    if (strangers := np.mean(roads.positions(day.heads[:, LINK]) == len(roads.links))) > 0.5:
        log.warning(f"warning: {strangers:.0%} of the rows are about links that have no attributes and no topology")
    table, order = np.empty(0), np.lexsort([asked.now, asked.heads[:, LINK]])  # sorted lookups stay in the CPU's cache
    for chunk in progress([order[part] for part in chunks_of(len(order), CHUNK_ROWS)], "chunks of rows"):
        rows = asked.rows(chunk)
        columns = _time_and_road(rows, roads) | block_columns(rows) | surroundings.columns(rows)
        columns |= {name: values[chunk] for name, values in encodings.items()}
        if not len(table):
            table = np.empty((len(order), len(columns) + len(CELL_COLUMNS)), np.float32)
        table[chunk, : len(columns)] = np.array(list(columns.values()), np.float32).T
        table[chunk, len(columns) :] = most_alike_first(rows)[..., SPEED:].reshape(len(rows.heads), -1)
    return table, [*columns, *CELL_COLUMNS]


def from_earlier_days(columns: list[str]) -> np.ndarray:
    """Mark the columns that come from earlier days: the history blocks and the encodings.

    A model that has these leans on them, and is wrong on an unusual day. So each also predicts without them.
    """
    history_cells = CELL_COLUMNS[CELLS * len(MEASURES) :]
    return np.array([name.startswith(("history.", "encodings.")) or name in history_cells for name in columns])


def _time_and_road(day: Day, roads: Roads) -> Columns:
    length, attributes = day.clock.slices_per_day, roads.attributes[roads.positions(day.heads[:, LINK])]
    columns = {HOUR: day.future % length * 24 / length, HORIZON: day.horizon}
    columns["time.weekend"] = is_weekend(day.future // length)
    return columns | {f"road.{name}": values for name, values in zip(ATTRIBUTES, attributes.T, strict=True)}
