"""Name the file and the line at fault."""

from pathlib import Path

import pandas as pd

from linkstack.common.errors import InputError

Source = Path | str  # a file, or what a message calls a table in memory
DATAFRAME = "the DataFrame"


def require(path: Source, cells: pd.Series, holds: pd.Series, complaint: str, advice: str = "") -> None:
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
