"""A first pass over a table, since its first rows may not show what a column holds."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import pandas as pd

from linkstack.common.read.columns import mostly_numbers
from linkstack.companions.online.settings import ColumnSettings


class Survey(NamedTuple):
    """A table's column names, its number of rows, and the distinct values of each column that is not numeric."""

    names: list[str]
    rows: int
    texts: dict[str, pd.Series]

    @classmethod
    def of(cls, batches: Iterable[pd.DataFrame], settings: ColumnSettings) -> Self:
        """Go through batches of text cells. The label and the ignored columns are not looked at."""
        names, rows, found = [], 0, dict[str, list[pd.Series]]()
        for cells in batches:
            names, rows = list(cells), rows + len(cells)
            for name in cells.columns.difference([settings.label, *settings.ignore]):
                if name in found or name in settings.categorical or not mostly_numbers(cells[name]):
                    found.setdefault(name, []).append(cells[name].drop_duplicates())
        return cls(names, rows, {name: pd.concat(parts).drop_duplicates() for name, parts in found.items()})
