"""A vector for each protein: from a table, or from embeddings side by side, and then its taxon."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.columns import as_numbers, is_missing, mostly_numbers, read_columns
from linkstack.core.read.faults import require
from linkstack.core.read.ids import IdIndex, as_ids
from linkstack.core.read.names import REMARKS, USUAL, Wanted
from linkstack.core.read.vectors import read_vectors, require_one_each

log = logging.getLogger(__name__)
KEY, TAXON = "EntryID", "taxonomyID"
TAXON_NUMBER = r"(?i)^(?:(?:ncbi)?tax(?:on|id)[:_])?([0-9]+)(?:[.,]0+)?$"


def read_feature_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Read a table of numeric features, indexed by protein. For a test table, give the training table's `columns`."""
    cells = read_columns(path, Wanted([KEY, *(columns or [])], usual={KEY: USUAL[KEY]}))
    ids = _protein_ids(path, cells.pop(KEY))
    if ids.iloc[-1].casefold() in ("total", "sum"):
        raise InputError(f"{path}, line {ids.index[-1]}: this row holds totals, and is no protein. Remove it.")
    if columns is None:
        columns = [name for name in cells if not REMARKS.fullmatch(name) or mostly_numbers(cells[name])]
    cells = cells[list(columns)]
    numbers = as_numbers(path, cells)
    if len(bare := ids[np.isnan(numbers).all(axis=1)]):
        raise InputError(f"{path}, line {bare.index[0]}: protein {bare.iloc[0]} has no features")
    return pd.DataFrame(numbers, pd.Index(ids), cells.columns)


def read_embeddings(vector_files: Sequence[Path], id_files: Sequence[Path]) -> pd.DataFrame:
    """Read files of vectors, each with its list of ids, and join them side by side into one table.

    It is indexed by protein, in the first list's order. Every list must hold the same proteins.
    """
    parts: list[pd.DataFrame] = []
    for number, (vector_file, id_file) in enumerate(zip(vector_files, id_files, strict=True)):
        vectors, ids = read_vectors(vector_file), pd.Index(_protein_ids(id_file, _read_id_list(id_file)))
        require_one_each(vector_file, vectors, id_file, len(ids), "proteins")
        if parts and len(odd := ids.symmetric_difference(parts[0].index)):
            lacking = id_files[0] if odd[0] in ids else id_file
            raise InputError(f"protein {odd[0]} has no features in one embedding: {lacking} does not list it")
        parts.append(pd.DataFrame(vectors, ids).add_prefix(f"embedding{number}_"))
    return pd.concat(parts, axis=1)


def one_hot_taxa(paths: Sequence[Path], proteins: pd.Index, training: int, min_count: int) -> np.ndarray:
    """A column for each taxon with enough training proteins, and one for all other and unknown taxa."""
    if not paths:
        return np.empty((len(proteins), 0), np.float32)
    table = read_columns(paths[0], Wanted([KEY, TAXON]))[[KEY, TAXON]]
    table = table.assign(**{TAXON: table[TAXON].str.replace(TAXON_NUMBER, r"\1", regex=True)}).drop_duplicates()
    places = IdIndex(pd.Index(_protein_ids(paths[0], table[KEY]))).find(proteins)
    taxa = table[TAXON].mask(is_missing(table[TAXON])).reset_index(drop=True).reindex(places)
    if taxa.iloc[training:].isna().all():
        log.warning(f"warning: {paths[0]} lists none of the test proteins, so they all count as of a rare taxon")
    counts = taxa.iloc[:training].value_counts()
    common = counts.index[counts >= min_count].sort_values()
    return np.eye(len(common) + 1, dtype=np.float32)[common.get_indexer(taxa)]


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


def _protein_ids(path: Path, cells: pd.Series) -> pd.Series:
    ids = as_ids(path, cells, integer=False)
    if ids.empty:
        raise InputError(f"{path} lists no protein")
    # cafaeval splits at any space, and a spreadsheet would run the others as formulas.
    require(path, ids, ids.str.fullmatch(r"[^\s=+\-@\"]\S*"), f'an {KEY} holds no space, and starts with none of =+-@"')
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: protein {repeated.iloc[0]} is listed twice")
    return ids
