"""A vector for each protein: from a table, or from embeddings side by side."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.batches import column_batches
from linkstack.common.read.columns import as_numbers, mostly_numbers
from linkstack.common.read.faults import require
from linkstack.common.read.ids import as_ids
from linkstack.common.read.names import REMARKS, USUAL, Wanted
from linkstack.common.read.vectors import read_vectors, require_one_each

KEY, TAXON = "EntryID", "taxonomyID"


def read_feature_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Read a table of numeric features, indexed by protein. For a test table, give the training table's `columns`."""
    listed, parts = [], []
    for cells in column_batches(path, Wanted([KEY, *(columns or [])], usual={KEY: USUAL[KEY]})):
        listed.append(cells.pop(KEY))
        if columns is None:
            columns = [name for name in cells if not REMARKS.fullmatch(name) or mostly_numbers(cells[name])]
        parts.append(as_numbers(path, cells[list(columns)]))
    ids, numbers = protein_ids(path, pd.concat(listed)), np.vstack(parts)
    if ids.iloc[-1].casefold() in ("total", "sum"):
        raise InputError(f"{path}, line {ids.index[-1]}: this row holds totals, and is no protein. Remove it.")
    if len(bare := ids[np.isnan(numbers).all(axis=1)]):
        raise InputError(f"{path}, line {bare.index[0]}: protein {bare.iloc[0]} has no features")
    return pd.DataFrame(numbers, pd.Index(ids), columns)


def read_embedding(vector_file: Path, id_file: Path) -> pd.DataFrame:
    """Read a file of vectors and its list of ids, as a table that is indexed by protein."""
    vectors, ids = read_vectors(vector_file), pd.Index(protein_ids(id_file, _read_id_list(id_file)))
    require_one_each(vector_file, vectors, id_file, len(ids), "proteins")
    return pd.DataFrame(vectors, ids, copy=False)


def side_by_side(embeddings: Sequence[tuple[Path, pd.DataFrame]]) -> pd.DataFrame:
    """Join tables of the same proteins' vectors, each given after its file of ids, in the first's order."""
    (first_file, first), *others = embeddings
    for id_file, table in others:
        if len(odd := table.index.symmetric_difference(first.index)):
            lacking = first_file if odd[0] in table.index else id_file
            raise InputError(f"protein {odd[0]} has no features in one embedding: {lacking} does not list it")
    return pd.concat([table for _, table in embeddings], axis=1)


def _read_id_list(path: Path) -> pd.Series:
    try:
        listed = (
            np.load(path).astype(str).ravel() if path.suffix == ".npy" else path.read_text("utf-8-sig").splitlines()
        )
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} must be text with one id a line, or a .npy array of strings: {error}") from None
    ids = pd.Series(listed, range(1, len(listed) + 1), "string", KEY).str.strip()
    has_header = len(ids) > 0 and Wanted([KEY]).may_be(KEY, ids.iloc[0])
    return ids[(ids != "") & (ids != (ids.iloc[0] if has_header else KEY))]


def protein_ids(path: Path, cells: pd.Series) -> pd.Series:
    """Check a file's ids. There must be some, and each must be distinct and fit to be written."""
    ids = as_ids(path, cells, integer=False)
    if ids.empty:
        raise InputError(f"{path} lists no protein")
    # cafaeval splits at any space, and a spreadsheet would run the others as formulas.
    require(path, ids, ids.str.fullmatch(r"[^\s=+\-@\"]\S*"), f'an {KEY} holds no space, and starts with none of =+-@"')
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: protein {repeated.iloc[0]} is listed twice")
    return ids
