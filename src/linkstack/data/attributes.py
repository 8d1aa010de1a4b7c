"""Read users.csv and items.csv: an id, and then columns of any kind, whose cells may be empty or untidy."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.cells import read_cells
from linkstack.common.read.columns import as_numbers, is_missing, is_number
from linkstack.common.read.dates import is_date, read_dates
from linkstack.common.read.ids import as_ids, one_spelling
from linkstack.common.read.names import UNNAMED, USUAL, Wanted, squashed
from linkstack.common.read.peek import header_in
from linkstack.common.read.tables import refuse_cells_past_header
from linkstack.common.store.spreadsheets import from_text_cells
from linkstack.data.files import NAME_HEADERS, TEXT_HEADERS, AttributeFile

log = logging.getLogger(__name__)
MOST_COLUMNS = 200
MOSTLY, SAMPLE = 0.8, 500  # the share of a sample's filled cells that makes a column one of numbers or of dates
SOME = 0.02  # the share of its cells that makes it one of lists, or of codes
WORDS_OF_A_TEXT = 3
BRACKETS, AROUND_MEMBERS = r"^[\[{].*[\]}]$", " '\"[]{}"


class Attributes(NamedTuple):
    """A table of one side's nodes, indexed by line."""

    ids: pd.Series
    cells: pd.DataFrame  # text, which is empty where a value is missing

    def under(self, headers: tuple[str, ...]) -> pd.DataFrame:
        """The columns that have one of these headers, in that order."""
        return self.cells[[name for header in headers for name in self.cells if squashed(name) == squashed(header)]]

    @property
    def names(self) -> pd.Series:
        """What to call each node. It may be empty."""
        named = self.under(NAME_HEADERS)
        return named.iloc[:, 0] if named.shape[1] else pd.Series("", self.ids.index, "string")


def read_attributes(path: Path | None, file: AttributeFile, names: Sequence[str], integer: bool | None) -> Attributes:
    """The ids are in the column that has one of `names` or of their usual others, or else in the first."""
    if path is None:
        return Attributes(pd.Series(np.empty(0, np.int64 if integer else str)), pd.DataFrame())
    key, others = file.id or names[0], [other for name in names for other in (name, *USUAL.get(name, ()))]
    wanted = Wanted([key], usual={} if file.id else {key: (*USUAL[names[-1]][:2], "id", *others)})
    cells = read_cells(path, wanted, has_header=True)
    refuse_cells_past_header(path, cells)
    header, where = cells.header, f"{path}, line {cells.header_line or 1}"
    if not header or (file.id and key not in header):
        raise InputError(f"{where}: the header must name the ids, {key}, and then the attributes")
    place = header.index(key) if key in header else 0
    used = [at for at, name in enumerate(header) if at != place and name not in file.ignore]
    columns = {at: header[at] for at in used if not UNNAMED.fullmatch(header[at])}
    if twice := [name for name in columns.values() if header.count(name) > 1]:
        raise InputError(f"{where}: two columns are called {twice[0]}. Rename one.")
    if len(columns) > MOST_COLUMNS:
        raise InputError(f"{where}: a table may have {MOST_COLUMNS} attributes. Put a paper's vector in feature.npy.")
    rows = cells.rows.reindex(columns=range(len(header)), fill_value="").astype("string")
    ids = as_ids(path, rows[place].rename(header_in(path, wanted, True)[-len(header) :][place]), bool(integer))
    ids = ids if integer else one_spelling(ids)
    texts = {name: from_text_cells(rows[at]).str.strip().str.normalize("NFC") for at, name in columns.items()}
    table = pd.DataFrame({name: text.mask(is_missing(text), "") for name, text in texts.items()}, rows.index)
    is_copy = pd.concat([ids, table], axis=1, ignore_index=True).duplicated()
    if len(again := ids[ids.duplicated() & ~is_copy]):
        raise InputError(
            f"{path}, line {again.index[0]}: {ids.name} {again.iloc[0]} is listed twice, with other values"
        )
    return Attributes(ids[~is_copy], table[~is_copy])


def typed_columns(path: Path, table: Attributes, places: np.ndarray, nodes: int) -> dict[str, dict[str, Any]]:
    """Each column that has any value, with its `kind` and its `values` for so many nodes. `places` are the rows'."""
    columns = {}
    for name, cells in table.cells.items():
        if len(filled := cells[cells != ""]):
            try:
                kind, values = _typed(path, filled)
            except InputError as error:
                advice = "To leave the column out, list it under `ignore` in this file's section of `files`."
                raise InputError(f"{str(error).rstrip('.')}. {advice}") from None
            spread = values.set_axis(pd.Series(places, cells.index)[values.index]).reindex(range(nodes))
            columns[str(name)] = {"kind": kind, "values": spread.astype(object).where(spread.notna(), None).tolist()}
    return columns


def _typed(path: Path, cells: pd.Series) -> tuple[str, pd.Series]:
    sample = cells.iloc[:: max(1, len(cells) // SAMPLE)]
    if squashed(str(cells.name)) in map(squashed, (*NAME_HEADERS, *TEXT_HEADERS)):
        return "text", cells
    # Leading zeros show a code, such as a postcode.
    if _is_plain_number(sample).mean() >= MOSTLY and cells.str.fullmatch(r"0\d+").sum() <= max(1, SOME * len(cells)):
        numbers = _without_odd_cells(path, cells, _is_plain_number(cells), "number")
        return "number", pd.Series(as_numbers(path, numbers.to_frame(), dtype=np.float64)[:, 0], numbers.index)
    if is_date(sample).mean() >= MOSTLY:
        dates = _without_odd_cells(path, cells, is_date(cells), "date")
        return "date", pd.Series(read_dates(path, dates), dates.index)
    for separator in "|;,":
        if sample.str.contains(separator, regex=False).mean() >= SOME or (
            separator == "," and sample.str.match(BRACKETS).mean() >= MOSTLY
        ):
            lists = pd.Series([members_of(cell, separator) for cell in cells], cells.index)
            members = lists.explode().dropna()
            # Prose and names have commas too, but the parts between them seldom recur.
            if separator == "|" or members.nunique() <= len(members) / 2:
                return "list", lists
    is_prose = sample.str.count(r"\S+").mean() >= WORDS_OF_A_TEXT and cells.nunique() > len(cells) / 2
    return "text" if is_prose else "category", cells


def _is_plain_number(cells: pd.Series) -> pd.Series:
    """A code such as 1E234 is none."""
    return is_number(cells) & ~cells.str.contains(r"[eE]\+?0*(?:[3-9]\d|[1-9]\d\d)")


def members_of(cell: str, separator: str) -> list[str]:
    """The items of a list in one cell, without its brackets and quotes."""
    return [member for part in cell.split(separator) if (member := part.strip(AROUND_MEMBERS))]


def _without_odd_cells(path: Path, cells: pd.Series, fits: pd.Series, kind: str) -> pd.Series:
    if len(odd := cells[~fits]):
        others = f", and so do {len(odd) - 1:,} more of that column" if len(odd) > 1 else ""
        log.warning(
            f"warning: {path}, line {odd.index[0]}: '{odd.iloc[0][:40]}' in {cells.name} is no {kind}. "
            f"It counts as missing{others}."
        )
    return cells[fits]
