"""Read a file of links, which has either a pair or an author's whole list on each line."""

from pathlib import Path

import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.cells import read_lines
from linkstack.core.read.tables import as_ids, read_ids
from linkstack.papers.data.files import LinkFile


def read_links(path: Path, file: LinkFile, integer: bool) -> pd.DataFrame:
    """Each link's author and paper, and then any dates as text, indexed by line number."""
    if file.layout == "lists":
        cells = read_lines(path).str.findall(r'[^\s,;"]+' if integer else r"\S+")
        authors = cells.str[0].dropna().astype("string")
        repeated = authors[authors.duplicated()]
        if repeated.empty:
            papers = cells.str[1:].explode().dropna().astype("string")
            ends = zip(file.columns, (authors.loc[papers.index], papers), strict=True)
            links = pd.DataFrame({name: as_ids(path, ids.rename(name), integer).array for name, ids in ends})
            links.attrs["by_name"] = True  # the layout says which is which
            return links.set_axis(papers.index)
        if cells.str.len().max() > 2:  # such as rows with a rating, which would pass for one more paper
            raise InputError(
                f"{path}, line {repeated.index[0]}: {file.columns[0]} {repeated.iloc[0]} has a second line, but each "
                "line should hold one whole list. If this is a table, set this file's `layout` to pairs in the config."
            )
    return read_ids(path, file.columns, integer, file.ignore, file.date)
