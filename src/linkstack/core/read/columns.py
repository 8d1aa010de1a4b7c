"""Read a table whose header names its columns, turn its cells into numbers, and name the line at fault."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.cells import Cells, read_cells
from linkstack.core.read.headers import NO_NUMBER, NUMBER
from linkstack.core.read.tables import pick, refuse_cells_past_header, require

DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
DECIMAL_COMMA = r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?"
MAYBE_THOUSANDS = r"[-+]?[1-9][0-9]{0,2},[0-9]{3}"
GROUPED = r"[-+]?[0-9]{1,3}(?:[,.][0-9]{3})+[,.][0-9]+"
MOSTLY = 0.9


def read_columns(path: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Read every named column of a table as stripped text, indexed by line number.

    The header must name all of `needed`. Those and the `optional` names match in any case.
    """
    cells = read_cells(path, needed, optional)
    pick(path, cells, needed)
    refuse_cells_past_header(path, cells)
    table = pick(path, cells, [name for name in cells.header if name])
    return pd.DataFrame({name: values.str.strip() for name, values in table.items()})


def read_in_order(path: Path, names: Sequence[str], by_name: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table whose columns are `names`, in that order, as stripped text indexed by line number.

    The file needs no header. If it has one, the columns that it names are found by name. With `by_name`, a header
    must hold those names, and further columns are then allowed.
    """
    cells = read_cells(path, by_name or names)
    if any(map(NUMBER.fullmatch, cells.header)):  # a first row that starts with text was taken for the header
        cells = Cells([], 0, pd.concat([pd.DataFrame([cells.header], [cells.header_line]), cells.rows]))
    if cells.header and by_name:
        pick(path, cells, by_name)
    elif len(beyond := cells.rows.index[(cells.rows.iloc[:, len(names) :] != "").any(axis=1)]) or (
        0 < cells.rows.shape[1] < len(names)
    ):
        line = beyond[0] if len(beyond) else cells.rows.index[0]
        raise InputError(f"{path}, line {line}: a row must have {len(names)} cells: {', '.join(names)}")
    positions = [cells.header.index(name) if name in cells.header else at for at, name in enumerate(names)]
    if len(set(positions)) < len(names):
        raise InputError(f"{path}, line {cells.header_line}: the first column must be the {names[0]}")
    table = cells.rows.reindex(columns=positions).set_axis(names, axis=1).astype("string").fillna("")
    return table.apply(lambda values: values.str.strip())


def is_missing(cells: pd.Series) -> pd.Series:
    """Mark the text cells that stand for a gap: empty ones, `?`, and words such as `NA`, `null` or `#DIV/0!`."""
    return cells.isin(["", "?"]) | cells.str.fullmatch(NO_NUMBER.pattern.removeprefix("(?i)"), case=False)


def mostly_numbers(cells: pd.Series) -> bool:
    """Tell whether at least 90% of a column's text cells are numbers, leaving gaps aside.

    A few words are allowed, so that `as_numbers` reports a typo and the column is not taken for text.
    """
    present = cells[~is_missing(cells)]
    return present.str.fullmatch(f"{DECIMAL}|{DECIMAL_COMMA}|{GROUPED}").sum() >= MOSTLY * len(present)


def as_numbers(path: Path | str, table: pd.DataFrame, advice: str = "") -> np.ndarray:
    """Turn a table of text cells into a float32 array, with NaN for gaps.

    Commas are decimal marks if no cell holds a point and some comma cannot be a thousands separator. A cell that is
    no number raises an `InputError` that names `path` and the line, and ends with `advice`.
    """
    numbers = np.full(table.shape, np.nan, np.float32)
    decimal_commas = _has_decimal_commas(table)
    for position, (name, cells) in enumerate(table.items()):
        present = ~is_missing(cells)
        filled = cells[present].str.replace(",", ".") if decimal_commas else cells[present]
        complaint = f"{name} must be a number, with no thousands separator"
        require(path, cells, filled.str.fullmatch(DECIMAL), complaint, advice)
        values = filled.astype(np.float64)
        require(path, cells, values.abs() < np.finfo(np.float32).max, f"{name} must be below 3e38")
        numbers[present.to_numpy(bool), position] = values
    return numbers


def _has_decimal_commas(table: pd.DataFrame) -> bool:
    commas, points = False, False
    for _, cells in table.items():
        marked = cells[cells.str.contains(",", regex=False)]
        commas |= (marked.str.fullmatch(DECIMAL_COMMA) & ~marked.str.fullmatch(MAYBE_THOUSANDS)).any()
        points |= cells.str.contains(".", regex=False).any()
    return commas and not points
