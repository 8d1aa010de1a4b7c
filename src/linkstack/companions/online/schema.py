"""Which columns of a table are numbers and which are categories, and how both become one float32 table."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.columns import MOSTLY, as_labels, as_numbers, is_missing, mostly_numbers
from linkstack.common.read.faults import Source, require
from linkstack.common.read.names import REMARKS
from linkstack.companions.online.memory import Memory
from linkstack.companions.online.settings import ColumnSettings

log = logging.getLogger(__name__)
FOLLOWED_CATEGORIES, FOLLOWED_NUMBERS, ALWAYS_A_CATEGORY = 2, 10, 100
ADVICE = "If the column holds categories, list it under config key online.columns.categorical."
NUMBER_WITH_TEXT = "[-+(]?[0-9\uff10-\uff19][0-9.,\uff0e\uff10-\uff19]* ?[^0-9]{0,8}"
GAP = "(?:|nan|<NA>|#N/A)"  # what programs write for one. NA and None may be a region and a grade


class Schema(NamedTuple):
    """Which columns are the label, numbers and categories, and what each category has shown so far.

    Beside its own numbers, a row gets lags: what the last row with the same value of a category was like.
    """

    label: str
    numeric: list[str]
    categories: dict[str, Memory]
    followed: list[str]  # the categories whose lags include that row's numbers
    left_out: list[str]
    words_are_gaps: bool = False  # whether NA and None are gaps in a category, as in models of format 1
    task: str = "binary"

    @classmethod
    def of(cls, path: Path, batches: Iterable[pd.DataFrame], settings: ColumnSettings, task: str) -> Self:
        """Work out which of a table's columns are numbers and which categories.

        Text that seldom repeats, such as an id, or a remark that never varies, is left out with a warning.
        """
        header, rows, texts = _survey(batches, settings)
        for key in ("categorical", "ignore"):
            if unknown := [name for name in getattr(settings, key) if name not in header]:
                raise InputError(f"config key online.columns.{key}: {path} has no column {unknown[0]}")
        names = [name for name in header if name not in (settings.label, *settings.ignore)]
        numeric = [name for name in names if name not in texts]
        for name in [name for name in names if name not in (*numeric, *settings.categorical)]:
            values = texts[name][texts[name] != ""]
            if REMARKS.fullmatch(name) and len(values) == 1:
                log.warning(f"warning: {path}: {name} is left out, since it holds only one remark. {ADVICE}")
                names.remove(name)
            elif len(values) > max(rows / 2, ALWAYS_A_CATEGORY):
                log.warning(f"warning: {path}: {name} is left out, since its text seldom repeats, as an id's. {ADVICE}")
                names.remove(name)
            elif values.str.fullmatch(NUMBER_WITH_TEXT).mean() > MOSTLY:
                log.warning(
                    f"warning: {path}: {name} is read as categories, such as '{values.max()}'. If these are "
                    "numbers, remove their units. If not, list it under config key online.columns.categorical."
                )
        if not names:
            raise InputError(f"{path} has no column to learn from, beside {settings.label}")
        categories = {name: Memory.empty() for name in names if name not in numeric}
        followed = sorted(categories, key=lambda name: -len(texts[name]))[:FOLLOWED_CATEGORIES]
        schema = cls(settings.label, numeric, categories, followed if settings.lags else [], [], task=task)
        return schema if settings.lags else schema.without(schema.lags)

    def to_record(self) -> dict[str, Any]:
        """Return the schema, with what it remembers of each category, as plain JSON values for `from_record`."""
        return self._asdict() | {"categories": {name: memory.to_record() for name, memory in self.categories.items()}}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the schema from what `to_record` returned."""
        record = {"words_are_gaps": True, **record}
        categories = {name: Memory.from_record(kept) for name, kept in record["categories"].items()}
        return cls(**record)._replace(categories=categories)

    @property
    def read(self) -> list[str]:
        """The names of the columns that `encode` needs in a table of cells. The label is not among them."""
        return [*self.numeric, *self.categories]

    @property
    def lags(self) -> list[str]:
        """The names of all the columns that come from earlier rows, even those that are left out."""
        names = []
        for category in self.categories:
            names.append(f"rows since the same {category}")
            for kind in ("previous", "change in"):
                names += [f"{kind} {name}, same {category}" for name in self.numeric[: self._followed_by(category)]]
        return names

    @property
    def numbers(self) -> list[str]:
        """The names of the encoded table's numeric columns: own numbers and then lags, less those left out."""
        return [name for name in self.numeric + self.lags if name not in self.left_out]

    @property
    def columns(self) -> list[str]:
        """The names of all the encoded table's columns, in order: the numbers and then the categories."""
        return [*self.numbers, *self.categories]

    def without(self, numbers: list[str]) -> Self:
        """Return a schema that also leaves these numeric columns or lags out of the encoded table."""
        return self._replace(left_out=self.left_out + numbers)

    def encode(self, source: Source, table: pd.DataFrame) -> tuple[np.ndarray, Self]:
        """Turn the stream's next rows from text cells into a float32 table. Return it, and the schema after them."""
        own = as_numbers(source, table[self.numeric], ADVICE)
        numbers, codes, after = [own], [], {}
        for name, memory in self.categories.items():
            followed = own[:, : self._followed_by(name)]
            after[name], own_codes, rows_since, previous = memory.advanced(
                _spelled(table[name], self.words_are_gaps), followed
            )
            if alike := after[name].lookalikes(len(memory.values)):
                log.warning(f"warning: {source}: {name} has '{alike[0]}' and '{alike[1]}', which count as two values")
            numbers += rows_since, previous, followed - previous
            codes.append(own_codes)
        kept = np.column_stack(numbers).compress(
            [name not in self.left_out for name in self.numeric + self.lags], axis=1
        )
        return np.column_stack([kept, *codes]).astype(np.float32), self._replace(categories=after)

    def labels(self, source: Source, table: pd.DataFrame) -> np.ndarray:
        """Read the label column: as numbers, or else as 0 or 1, for which it may also say true, false, yes or no."""
        cells = table[self.label]
        if self.task == "binary":
            return as_labels(source, cells, "To predict a number, set config key online.task to regression.")
        numbers = as_numbers(source, cells.to_frame())[:, 0]
        require(source, cells, pd.Series(~np.isnan(numbers), cells.index), f"{self.label} must be a number")
        return numbers

    def _followed_by(self, category: str) -> int:
        return FOLLOWED_NUMBERS if category in self.followed else 0


def _survey(batches: Iterable[pd.DataFrame], settings: ColumnSettings) -> tuple[list[str], int, dict[str, pd.Series]]:
    """A table's column names, its number of rows, and the distinct values of each column that is not numeric.

    It takes a whole pass, since the first rows may not show what a column holds.
    """
    names, rows, found = [], 0, dict[str, list[pd.Series]]()
    for cells in batches:
        names, rows = list(cells), rows + len(cells)
        for name in cells.columns.difference([settings.label, *settings.ignore]):
            if name in found or name in settings.categorical or not mostly_numbers(cells[name]):
                found.setdefault(name, []).append(cells[name].drop_duplicates())
    return names, rows, {name: pd.concat(parts).drop_duplicates() for name, parts in found.items()}


def _spelled(cells: pd.Series, words_are_gaps: bool) -> pd.Series:
    """On the way through pandas or a spreadsheet, 012 becomes 12 or 12.0, TRUE becomes True, and a gap gets a name."""
    codes, distinct = pd.factorize(cells)
    cells = pd.Series(distinct, dtype="string")
    cells = cells.mask(cells.str.fullmatch("true|false", case=False), cells.str.lower())
    cells = cells if words_are_gaps else cells.str.replace("\xa0", " ").str.normalize("NFC")
    gaps = is_missing(cells) if words_are_gaps else cells.str.fullmatch(GAP, case=False)
    return cells.str.replace(r"^0*([0-9]+)(?:\.0)?$", r"\1", regex=True).mask(gaps, "").take(codes)
