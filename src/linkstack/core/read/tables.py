"""Read tables of ids and of text, and name the line when one is wrong."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.cells import Cells, read_cells
from linkstack.core.store.spreadsheets import from_text_cells

log = logging.getLogger(__name__)
# 12.0 and 12,0 are 12, but 12.000 may be twelve thousand.
ZERO_DECIMALS = r"[.,](?:0{0,2}|0{4,})"
WHOLE_NUMBER = rf"[0-9]{{1,18}}(?:{ZERO_DECIMALS})?"
AS_NUMPY_SAVES = r"\d\.\d{18}e\+(?:0\d|1[0-4])"
LONGEST_ID = 300  # every id is stored at the width of the longest


def read_ids(
    path: Path, columns: Sequence[str], integer: bool, ignore: Sequence[str] = (), extra: Sequence[str] = ()
) -> pd.DataFrame:
    """Read the id `columns` of a table, indexed by line number. They are int64 if `integer`, or else text.

    Integer ids need no header. Any further column is refused unless `ignore` names it: it might
    be a label, and a row labelled 0 is no link. `attrs["by_name"]` says whether a header named the columns.
    Those of `extra` that the header has are read too, as text.
    """
    cells = read_cells(path, columns, [*ignore, *extra])
    if not cells.header and cells.rows.empty:
        return pd.DataFrame({name: np.array([], dtype=np.int64 if integer else str) for name in columns})
    header = _by_position(path, cells, columns) if integer and not set(columns) <= set(cells.header) else cells.header
    table = pick(path, cells._replace(header=header), columns)
    for position, values in cells.rows.items():
        name = header[position] if position < len(header) else ""
        if name not in (*columns, *ignore, *extra) and len(filled := values[values != ""]):
            raise InputError(
                f"{path}, line {filled.index[0]}: column {position + 1} holds '{filled.iloc[0]}', but only "
                f"{' and '.join(columns)} are read. If it is a label, keep the rows that are links. Then remove "
                "the column, or list its header under this file's `ignore` in the config."
            )
    ids = pd.DataFrame({name: as_ids(path, table[name], integer) for name in columns})
    if further := [name for name in extra if name in header and name not in ignore]:
        ids[further] = pick(path, cells._replace(header=header), further)
    ids.attrs["by_name"] = header is cells.header
    return ids


def read_described(
    path: Path, key: str, texts: Sequence[str], integer: bool, extra: Sequence[str] = ()
) -> pd.DataFrame:
    """Read a table that describes each id in column `key` by the columns `texts`, such as a paper by its title.

    The result has one row per id, indexed by line number. Those of `texts` that the file lacks are empty, and those of
    `extra` are left out, but it must hold one of either. An id that is listed twice with other text is refused.
    """
    cells = read_cells(path, [key], [*texts, *extra])
    present, further = ([name for name in names if name in cells.header] for names in (texts, extra))
    if (absent := set(texts) - set(present)) and (unread := set(cells.header) - {key, *texts, *extra, ""}):
        log.warning(f"warning: {path} has no column {min(absent)}, and these are not read: {', '.join(sorted(unread))}")
    table = pick(path, cells, [key, *(present + further or texts[:1])])
    table = table.reindex(columns=[key, *texts, *further], fill_value="")
    refuse_cells_past_header(path, cells)
    table[key] = as_ids(path, table[key], integer)
    table = table.assign(**{name: from_text_cells(table[name]) for name in texts}).drop_duplicates()
    if len(repeated := table[key][table[key].duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: {key} {repeated.iloc[0]} is listed twice, with other text")
    return table


def refuse_cells_past_header(path: Path, cells: Cells) -> None:
    """Raise an `InputError` that names the first line with a filled cell to the right of the header's last column."""
    if len(beyond := cells.rows.index[(cells.rows.iloc[:, len(cells.header) :] != "").any(axis=1)]):
        raise InputError(
            f"{path}, line {beyond[0]}: more cells than the header has. Quote text that holds a separator."
        )


def pick(path: Path, cells: Cells, columns: Sequence[str]) -> pd.DataFrame:
    """Return the named `columns` of a table as text, indexed by line number.

    It raises `InputError` if the header lacks one of them or names one twice, or if a row repeats the header.
    """
    where = f"{path}, line {cells.header_line or 1}"
    if not set(columns) <= set(cells.header):
        raise InputError(
            f"{where}: the header must name {' and '.join(columns)}, but "
            + (f"it holds {cells.header}" if cells.header else "there is none")
            + ". Other names go under this file's `columns` in the config."
        )
    if twice := [name for name in columns if cells.header.count(name) > 1]:
        raise InputError(f"{where}: two columns are called {twice[0]}")
    table = cells.rows.reindex(columns=[cells.header.index(name) for name in columns], fill_value="")
    table = table.set_axis(columns, axis=1).astype("string")
    if len(again := table.index[(table == list(columns)).all(axis=1)]):
        raise InputError(f"{path}, line {again[0]}: the header is repeated")
    return table


def _by_position(path: Path, cells: Cells, columns: Sequence[str]) -> list[str]:
    def hints(order: Sequence[str]) -> int:
        return sum(name.casefold() in cell.casefold() for name, cell in zip(order, cells.header, strict=False))

    misplaced = any(name in columns and columns.index(name) != position for position, name in enumerate(cells.header))
    if misplaced or hints(columns[::-1]) > hints(columns):
        raise InputError(
            f"{path}, line {cells.header_line}: the header {cells.header} does not fit the order "
            f"{', '.join(columns)}. Give both names under this file's `columns` in the config."
        )
    if cells.header:
        log.info(f"{path}, line {cells.header_line}: the columns {cells.header} are read as {' and '.join(columns)}")
    elif cells.rows.iloc[0].tolist() == ["0", "1"]:
        log.warning(
            f"warning: {path}, line {cells.rows.index[0]} is read as the pair 0, 1. "
            "If it is the header that pandas writes by default, remove it."
        )
    return [*columns, *cells.header[len(columns) :]]


def as_ids(path: Path, ids: pd.Series, integer: bool) -> pd.Series:
    """Turn a column of text cells into ids: int64 if `integer`, or else text without the spaces around it.

    The first id that is missing or malformed raises an `InputError` that names `path` and its line.
    """
    ids = ids.str.strip()  # a stray space must not make a second author of one
    require(path, ids, ids != "", f"the {ids.name} is missing")
    if not integer:
        require(path, ids.str.slice(0, 40), ~ids.str.contains("\n"), f"the {ids.name} must close its quote")
        require(path, ids.str.slice(0, 40), ids.str.len() <= LONGEST_ID, f"an id has at most {LONGEST_ID} characters")
        return ids
    if len(ids) and ids.iloc[:1].str.fullmatch(AS_NUMPY_SAVES).all() and ids.str.fullmatch(AS_NUMPY_SAVES).all():
        ids = ids.astype(float).astype("string")
    advice = f"the {ids.name} must be a whole number from 0, of up to 18 digits (for other ids, set `ids: text`)"
    require(path, ids, ids.str.fullmatch(WHOLE_NUMBER), advice)
    return ids.str.replace(rf"{ZERO_DECIMALS}$", "", regex=True).astype("int64[pyarrow]").astype(np.int64)


def require(path: Path | str, cells: pd.Series, holds: pd.Series, complaint: str, advice: str = "") -> None:
    """Raise an `InputError` for the first row where `holds` is false.

    `cells` and `holds` are indexed by line number. The message gives `path`, the line, `complaint`, the cell's text
    and `advice`.
    """
    if not holds.all():
        line = holds.idxmin()
        cell = cells.loc[[line]].iloc[holds.loc[[line]].argmin()]  # a line may hold several
        found = f", not '{cell}'" if cell else ""
        if line == 1 and isinstance(path, Path):
            advice = "If this line is a title, start it with #."
        where = f"{path}, {holds.index.name or 'line'} {line}"
        raise InputError(f"{where}: {complaint}{found}" + (f". {advice}" if advice else ""))
