"""Read tables of ids from text files, and name the line when one is wrong."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError

WHOLE_NUMBER = r"\d{1,18}(?:\.0*)?"
NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
SAMPLE_LINES = 200


def read_ids(path: Path, columns: Sequence[str], integer: bool, ignore: Sequence[str] = ()) -> pd.DataFrame:
    """The named columns, as int64 or as exact text, indexed by line number.

    Integer ids need no header. Any further column is refused unless `ignore` names it: it might
    be a label, and a row labelled 0 is no link.
    """
    cells = _read_cells(path)
    if cells.empty:
        return pd.DataFrame({name: np.array([], dtype=np.int64 if integer else str) for name in columns})
    header, rows = _split_header(path, cells, columns, integer)
    for position in cells.columns:
        name = header[position] if position < len(header) else ""
        if name not in columns and name not in ignore and len(filled := rows[position][rows[position] != ""]):
            raise InputError(
                f"{path}, line {filled.index[0]}: column {position + 1} holds '{filled.iloc[0]}', but only "
                f"{' and '.join(columns)} are read. If it is a label, keep the rows that are links. Then remove "
                "the column, or list its header under this file's `ignore` in the config."
            )
    table = rows.reindex(columns=[header.index(name) for name in columns], fill_value="").set_axis(columns, axis=1)
    for name in columns:
        _require(path, table[name], table[name] != "", f"the {name} is missing")
    return table.apply(lambda ids: _as_integers(path, ids)).astype(np.int64) if integer else table


def _read_cells(path: Path) -> pd.DataFrame:
    """Every cell as text, without the blank rows."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            sample = [line.strip("\n") for line in islice(filter(str.strip, file), SAMPLE_LINES)]
        if not sample:
            return pd.DataFrame()
        delimiter = " "
        with suppress(csv.Error):  # no delimiter at all: a single column
            delimiter = csv.Sniffer().sniff("\n".join(sample[len(sample) // 2 :]), ",\t;").delimiter
        if delimiter == " ":
            sample = [" ".join(line.split()) for line in sample]
        cells = pd.read_csv(
            path,
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(max(map(len, csv.reader(sample, delimiter=delimiter)))),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            encoding="utf-8-sig",
        )
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: {str(error).split('C error: ')[-1].strip()}") from None
    cells.index += 1
    return cells[(cells != "").any(axis=1)]


def _split_header(
    path: Path, cells: pd.DataFrame, columns: Sequence[str], integer: bool
) -> tuple[list[str], pd.DataFrame]:
    """The columns' names, and the rows of data."""
    first = [cell.strip() for cell in cells.iloc[0]]
    if set(columns) <= set(first):
        return first, cells.iloc[1:]
    if not integer:
        raise InputError(
            f"{path}, line {cells.index[0]}: with `ids: text` the header must name {' and '.join(columns)}, "
            f"but it holds {first}. Other names go under this file's `columns` in the config."
        )
    if any(re.fullmatch(NUMBER, cell) for cell in first):
        return list(columns), cells
    if any(name in columns and columns.index(name) != position for position, name in enumerate(first)):
        raise InputError(
            f"{path}, line {cells.index[0]}: the header {first} does not fit the order {', '.join(columns)}. "
            "Give both names under this file's `columns` in the config."
        )
    return [*columns, *first[len(columns) :]], cells.iloc[1:]


def _as_integers(path: Path, ids: pd.Series) -> pd.Series:
    ids = ids.str.strip()
    advice = f"the {ids.name} must be a whole number from 0 (for other ids, set `ids: text`)"
    _require(path, ids, ids.str.fullmatch(WHOLE_NUMBER), advice)
    return ids.str.replace(r"\.0*$", "", regex=True).astype("int64[pyarrow]")


def _require(path: Path, cells: pd.Series, holds: pd.Series, complaint: str) -> None:
    if not holds.all():
        line = holds.idxmin()
        raise InputError(f"{path}, line {line}: {complaint}" + (f", not '{cells[line]}'" if cells[line] else ""))
