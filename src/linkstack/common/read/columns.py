"""Read a table whose header names its columns, turn its cells into numbers, and name the line at fault."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from linkstack.common.errors import InputError
from linkstack.common.read.cells import Cells, cells_of, read_cells
from linkstack.common.read.faults import DATAFRAME, Source, require
from linkstack.common.read.headers import NO_NUMBER, NUMBER
from linkstack.common.read.names import UNNAMED, Wanted
from linkstack.common.read.tables import pick, refuse_cells_past_header

DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
PLAIN = r"-?[0-9]{1,30}(?:\.[0-9]+)?(?:[eE]-[0-9]{1,2})?"  # most numbers, which need no further look
DECIMAL_COMMA = r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?"
MAYBE_THOUSANDS = r"[-+]?[1-9][0-9]{0,2},[0-9]{3}"
GROUPED = r"[-+]?[0-9]{1,3}(?:[,.][0-9]{3})+[,.][0-9]+"
COMMA_GROUPS = r"[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+"
CURRENCY = "[$€£¥₹₩₽]|USD|EUR|GBP"
SPACE = "[ \xa0\u202f']"
SIGNS = f"{SPACE}*(?:{CURRENCY}|%$){SPACE}*"
POSITIVE, NEGATIVE = r"(?:1(?:[.,]0+)?|true|yes)", r"(?:0(?:[.,]0+)?|false|no)"
MOSTLY = 0.9


def read_columns(source: Path | pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    """Read every named column of a file or a DataFrame as stripped text, indexed by line or row."""
    if isinstance(source, Path):
        return named_columns(source, read_cells(source, wanted), wanted)
    return named_columns(DATAFRAME, cells_of(source, wanted), wanted)


def named_columns(path: Source, cells: Cells, wanted: Wanted) -> pd.DataFrame:
    """The same from cells that are already read."""
    pick(path, cells, wanted)
    refuse_cells_past_header(path, cells)
    named = [name for name in cells.header if name in (*wanted.needed, *wanted.optional) or not UNNAMED.fullmatch(name)]
    table = pick(path, cells, Wanted(named if isinstance(path, Path) else wanted.needed))
    return pd.DataFrame({name: values.str.strip() for name, values in table.items()})


def read_in_order(path: Path, names: Sequence[str], by_name: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table whose columns are `names`, in that order, as stripped text indexed by line number.

    The file needs no header. If it has one, the columns that it names are found by name. With `by_name`, a header
    must hold those names, and further columns are then allowed.
    """
    wanted = Wanted(by_name or names, names)
    cells = read_cells(path, wanted._replace(width=len(names)))
    if any(map(NUMBER.fullmatch, cells.header)):
        cells = cells.without_header()
    if cells.header and by_name:
        pick(path, cells, wanted)
    elif len(beyond := cells.rows.index[(cells.rows.iloc[:, len(names) :] != "").any(axis=1)]) or (
        0 < cells.rows.shape[1] < len(names)
    ):
        line = beyond[0] if len(beyond) else cells.rows.index[0]
        raise InputError(f"{path}, line {line}: a row must have {len(names)} cells: {', '.join(names)}")
    positions = [cells.header.index(name) if name in cells.header else at for at, name in enumerate(names)]
    if cells.header and UNNAMED.fullmatch(cells.header[0]) and not mostly_numbers(cells.rows.iloc[:, 0]):
        positions[0] = 0  # the ids were saved as the table's index, and a column of names only describes them
    if clashing := [name for name, at in zip(names, positions, strict=True) if positions.count(at) > 1]:
        unnamed = next(name for name in clashing if name not in cells.header)
        raise InputError(f"{path}, line {cells.header_line}: no column is called {unnamed}. Rename the column.")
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
    return is_number(present).sum() >= MOSTLY * len(present)


def is_number(cells: pd.Series) -> pd.Series:
    """Mark the text cells that hold a number, with any currency or percent sign."""
    return _without_signs(cells).str.fullmatch(f"{DECIMAL}|{DECIMAL_COMMA}|{GROUPED}")


def as_numbers(path: Source, table: pd.DataFrame, advice: str = "", dtype: type = np.float32) -> np.ndarray:
    """Turn a table of text cells into an array, with NaN for gaps.

    Commas are decimal marks if no cell holds a point and some comma cannot be a thousands separator. A column may have
    one currency's sign, and 12% is 0.12. A cell that is no number raises an `InputError` that names `path` and the
    line, and ends with `advice`.
    """
    numbers = np.full(table.shape, np.nan, dtype)
    has_decimal_commas = cache(lambda: _has_decimal_commas(table))
    for position, (name, column) in enumerate(table.items()):
        plain = column.str.fullmatch(PLAIN).to_numpy(bool)
        numbers[plain, position] = pa.array(column[plain], pa.string()).cast(pa.float64())
        if plain.all() or not (present := ~is_missing(cells := column[~plain])).any():
            continue
        filled = _without_signs(cells[present])
        if (marked := cells.str.contains(CURRENCY)).any():
            signs = cells[marked].str.extract(f"({CURRENCY})")[0]
            require(path, cells, signs == signs.iloc[0], f"{name} must be in one currency, {signs.iloc[0]}", advice)
        filled = _without_grouping(filled)
        filled = filled.str.replace(",", ".") if has_decimal_commas() else filled
        complaint = f"{name} must be a number, with no thousands separator"
        require(path, cells, filled.str.fullmatch(DECIMAL), complaint, advice)
        values = filled.astype(np.float64) / np.where(cells[present].str.endswith("%"), 100, 1)
        require(path, cells, values.abs() < np.finfo(np.float32).max, f"{name} must be below 3e38")
        numbers[np.flatnonzero(~plain)[present.to_numpy(bool)], position] = values
    return numbers


def as_labels(path: Source, cells: pd.Series, advice: str = "") -> np.ndarray:
    """Read a column as 0 or 1. It may also say true, false, yes or no; anything else is refused."""
    positive, negative = (cells.str.fullmatch(pattern, case=False) for pattern in (POSITIVE, NEGATIVE))
    require(path, cells, positive | negative, f"{cells.name} must be 0 or 1", advice)
    return positive.to_numpy(np.int8)


def _without_signs(cells: pd.Series) -> pd.Series:
    """Currencies and percent signs go, and so do the spaces or apostrophes between thousands."""
    if not cells.str.contains(f"{CURRENCY}|%|{SPACE}").any():
        return cells
    cells = cells.str.replace(SIGNS, "", regex=True)
    spaced = cells.str.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}(?:{SPACE}[0-9]{{3}})+(?:[.,][0-9]+)?")
    return cells.mask(spaced, cells.str.replace(SPACE, "", regex=True))


def _without_grouping(cells: pd.Series) -> pd.Series:
    """One cell such as 1,234.50 settles what the commas of its column are."""
    if not (cells.str.contains(",", regex=False).any() and cells.str.fullmatch(rf"{COMMA_GROUPS}\.[0-9]+").any()):
        return cells
    return cells.mask(cells.str.fullmatch(rf"{COMMA_GROUPS}(?:\.[0-9]+)?"), cells.str.replace(",", ""))


def _has_decimal_commas(table: pd.DataFrame) -> bool:
    commas, points = False, False
    for _, cells in table.items():
        marked = _without_signs(cells[cells.str.contains(",", regex=False)])
        commas |= (marked.str.fullmatch(DECIMAL_COMMA) & ~marked.str.fullmatch(MAYBE_THOUSANDS)).any()
        points |= cells.str.contains(".", regex=False).any()
    return commas and not points
