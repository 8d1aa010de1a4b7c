"""Read a file of links, which has either a pair or an author's whole list on each line."""

from pathlib import Path

import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.cells import read_lines
from linkstack.core.read.peek import has_any_column
from linkstack.core.read.tables import as_ids, read_ids
from linkstack.papers.data.conventions import LIGHTGCN
from linkstack.papers.data.files import Files, LinkFile

RECBOLE_IDS, RECBOLE_OTHERS = ["user_id:token", "item_id:token"], ["rating:float", "timestamp:float"]
MOST_RATINGS, ENOUGH_LINES = 10, 50


def read_links(path: Path, file: LinkFile, integer: bool) -> pd.DataFrame:
    """Each link's author and paper, and then any dates as text, indexed by line number."""
    if file.layout == "lists":
        return _read_lists(path, file, integer)
    try:
        return _read_pairs(path, file, integer)
    except InputError as error:
        if path.name.removesuffix(".gz") not in LIGHTGCN.values():
            raise
        advice = "If each line is a user and then all their items, set this file's `layout` to lists."
        raise InputError(f"{str(error).rstrip('.')}. {advice}") from None


def _read_pairs(path: Path, file: LinkFile, integer: bool) -> pd.DataFrame:
    columns, ignore = file.columns, file.ignore
    if has_any_column(path, RECBOLE_IDS, RECBOLE_IDS[1:]):
        columns = RECBOLE_IDS if columns == Files().train.columns else columns
        ignore = [*ignore, *(name for name in RECBOLE_OTHERS if name not in file.date)]
    return read_ids(path, columns, integer, ignore, file.date)


def _read_lists(path: Path, file: LinkFile, integer: bool) -> pd.DataFrame:
    cells = read_lines(path).str.findall(r'[^\s,;"]+' if integer else r"\S+")
    authors, lengths = cells.str[0].dropna().astype("string"), cells.str.len()
    repeated = authors[authors.duplicated()]
    if len(repeated) and lengths.max() <= 2:
        return _read_pairs(path, file, integer)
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
