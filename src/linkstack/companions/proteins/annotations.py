"""Read a table of proteins and their terms."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.companions.proteins.features import KEY
from linkstack.companions.proteins.obo import OBSOLETE, Obo
from linkstack.core.errors import InputError
from linkstack.core.read.columns import read_columns
from linkstack.core.read.faults import require
from linkstack.core.read.ids import IdIndex, as_ids
from linkstack.core.read.names import REMARKS, Wanted

log = logging.getLogger(__name__)
AS_IN_A_LINK = r"^(?:https?://.*/)?([A-Za-z]+)[_.:]([0-9]+)$"  # and as R names a column
HARMLESS_COLUMNS = ["aspect", "evidence"]


def read_annotations(path: Path, obo: Obo, proteins: pd.Index, must_be_in: Path | None = None) -> np.ndarray:
    """Distinct pairs of protein and term numbers. Other proteins are skipped, unless `must_be_in` should list them."""
    table = read_columns(path, Wanted([KEY, "term"], HARMLESS_COLUMNS))
    if unread := [
        name for name in table if name not in (KEY, "term", *HARMLESS_COLUMNS) and not REMARKS.fullmatch(name)
    ]:
        raise InputError(
            f"{path}: the column {unread[0]} is not read, and it might say NOT or hold a score. "
            "Keep the rows that are true, and remove the column."
        )
    ids = as_ids(path, table[KEY], integer=False)
    rows, terms = IdIndex(proteins).find(ids), table["term"].map(obo.numbers)
    if must_be_in and len(bare := ids[rows < 0]):
        raise InputError(f"{path}, line {bare.index[0]}: protein {bare.iloc[0]} has no features in {must_be_in}")
    terms = terms.fillna(table["term"][terms.isna()].str.replace(AS_IN_A_LINK, r"\1:\2", regex=True).map(obo.numbers))
    require(path, table["term"], terms.notna(), "the term must be one that the ontology defines")
    if len(obsolete := table["term"][terms == OBSOLETE]):
        log.warning(
            f"warning: {path}: {len(obsolete):,} rows with obsolete terms are left out, such as {obsolete.iloc[0]}"
        )
    pairs = np.column_stack([rows, terms.to_numpy(np.int64)]).astype(np.int32)
    return np.unique(pairs[(pairs >= 0).all(axis=1)], axis=0)
