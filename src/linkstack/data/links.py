"""Read a file of edges. One of links has either a pair or an author's whole list on each line."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.cells import read_lines
from linkstack.common.read.columns import as_labels, as_numbers
from linkstack.common.read.faults import require
from linkstack.common.read.ids import as_ids
from linkstack.common.read.names import Wanted
from linkstack.common.read.peek import columns_in
from linkstack.common.read.tables import read_ids
from linkstack.data.conventions import LIGHTGCN
from linkstack.data.files import LinkFile, TableFile, config_key

log = logging.getLogger(__name__)
MOST_RATINGS, ENOUGH_LINES = 10, 50
MOST_REPEATS = 100


def read_rows(path: Path, file: TableFile, integer: bool | None, role: str) -> pd.DataFrame:
    """Every row's two ends, and then any date, weight, label or event as text, indexed by line number."""
    extra, options = [*file.dates, "weight", "label"], file.model_dump(include={"header", "third"})
    extra += [file.event] if isinstance(file, LinkFile) and file.event else []
    options["has_others"] = role in ("test", "validation")  # no column can take a row from these
    passed_over = file.passed_over
    if ".inter" in path.suffixes:  # only RecBole's label can say that a row is no link
        header, kept = columns_in(path, Wanted.of_edges(file.columns, extra)), [*file.columns, *extra]
        passed_over += [name for name in header if ":" in name and name not in [*kept, *passed_over]]
    return read_ids(path, file.columns, integer, passed_over, extra, **options, key=config_key(role))


def read_edges(path: Path, file: TableFile, integer: bool | None, role: str) -> pd.DataFrame:
    """The two ends, and then any dates. A row with label or weight 0 is left out, and a weight repeats its row."""
    rows, repeats = read_rows(path, file, integer, role), 1
    further = [name for name in ("label", "weight") if name in rows.columns[2:]]
    for name in further:
        repeats = repeats * (as_labels if name == "label" else _repeats)(path, rows.pop(name).str.strip())
    if further and (dropped := np.count_nonzero(repeats == 0)):
        log.info(f"{path}: {dropped:,} rows with {' or '.join(further)} 0 are left out")
    rows.attrs["has_weights"] = bool(np.max(repeats, initial=0) > 1)
    return rows.iloc[np.repeat(np.arange(len(rows)), repeats)] if further else rows


def read_links(path: Path, file: LinkFile, integer: bool | None, role: str = "train") -> pd.DataFrame:
    """Each link's author and paper, and then any dates as text, indexed by line number."""
    if file.layout == "lists":
        return _read_lists(path, file, bool(integer), role)
    try:
        return read_edges(path, file, integer, role)
    except InputError as error:
        if path.name.removesuffix(".gz") not in LIGHTGCN.values():
            raise
        advice = "If each line is a user and then all their items, set this file's `layout` to lists."
        raise InputError(f"{str(error).rstrip('.')}. {advice}") from None


def _repeats(path: Path, cells: pd.Series) -> np.ndarray:
    weights = as_numbers(path, cells.to_frame())[:, 0]
    require(path, cells, pd.Series(weights >= 0, cells.index), "the weight must be a number from 0")
    counts = weights / np.median(weights[weights > 0]) if (weights % 1).any() else weights
    repeats = np.where(weights > 0, counts.round().clip(1, MOST_REPEATS), 0).astype(np.int64)
    if len(changed := cells.index[repeats != weights]):
        log.warning(
            f"warning: {path}, line {changed[0]}: a weight counts as that many rows, so {len(changed):,} weights are "
            f"brought to whole numbers from 1 to {MOST_REPEATS}"
        )
    return repeats


def _read_lists(path: Path, file: LinkFile, integer: bool, role: str) -> pd.DataFrame:
    cells = read_lines(path).str.findall(r'[^\s,;"]+' if integer else r"\S+")
    authors, lengths = cells.str[0].dropna().astype("string"), cells.str.len()
    repeated = authors[authors.duplicated()]
    if len(repeated) and lengths.max() <= 2:
        return read_edges(path, file, integer, role)
    # In a table with a third column, a rating would pass for one more paper.
    advice = "but each line should hold one whole list. If this is a table, set this file's `layout` to pairs."
    if len(repeated):
        raise InputError(
            f"{path}, line {repeated.index[0]}: {file.columns[0]} {repeated.iloc[0]} has a second line, {advice}"
        )
    if len(cells) >= ENOUGH_LINES and lengths.min() == lengths.max() > 2 and cells.str[2].nunique() <= MOST_RATINGS:
        raise InputError(f"{path}, line {cells.index[0]}: column 3 looks like a rating or a label, {advice}")
    papers = cells.str[1:].explode().dropna().astype("string")
    ends = zip(file.columns, (authors.loc[papers.index], papers), strict=True)
    links = pd.DataFrame({name: as_ids(path, ids.rename(name), integer).array for name, ids in ends}, papers.index)
    links.attrs["by_name"] = True  # the layout says which is which
    return links
