"""Read vectors and scores that another program wrote under the user's ids."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.columns import as_numbers, read_columns
from linkstack.common.read.ids import as_ids
from linkstack.common.read.names import Wanted
from linkstack.common.read.tables import read_ids
from linkstack.common.read.vectors import read_vectors, refuse_transposed, require_one_each
from linkstack.data.dataset import positions
from linkstack.data.pairs import keys_of

log = logging.getLogger(__name__)
ARRAY_SUFFIXES = (".npy", ".pkl", ".pt", ".pth")


def read_node_vectors(path: Path, listing: Path | None, side: str, ids: np.ndarray) -> np.ndarray:
    """A row for each of `ids`, and a last of zeros. `side` is "author" or "paper". A node with no vector gets zeros.

    `path` is a table with the ids in the column `side`, or an array whose rows `listing` names.
    """
    integer = ids.dtype.kind == "i"
    if path.suffix in ARRAY_SUFFIXES:
        vectors = read_vectors(path)
        if not (listing or integer):
            raise InputError(f"{path} does not say whose vectors it holds. Name a list of them, as `{side}_ids`.")
        listed = read_ids(listing, [side], integer)[side] if listing else pd.Series(range(len(vectors)))
        if listing:
            require_one_each(path, vectors, listing, len(listed), f"{side}s")
        else:
            refuse_transposed(path, vectors, ids[-1] + 1, f"the data numbers {ids[-1] + 1} {side}s")
    else:
        table, listing = read_columns(path, Wanted([side])), path
        listed, vectors = as_ids(path, table.pop(side), integer), _complete_numbers(path, table)
    if len(repeated := listed[listed.duplicated()]):
        raise InputError(f"{listing}, line {repeated.index[0]}: {side} {repeated.iloc[0]} is listed twice")
    rows = positions(listed, ids)
    _report_unknown(listing or path, rows == len(ids), f"{side}s")
    if (lacking := len(ids) - (rows < len(ids)).sum()) > 0:
        log.warning(f"warning: {lacking:,} of the data's {len(ids):,} {side}s have no vector in {path}")
    placed = np.zeros((len(ids) + 1, vectors.shape[1]), np.float32)
    placed[rows] = vectors
    placed[-1] = 0
    return placed


def read_pair_scores(path: Path, author_ids: np.ndarray, paper_ids: np.ndarray) -> np.ndarray:
    """Rows of author, paper and score, by author and then by paper, from a table with those three columns."""
    table, integer = read_columns(path, Wanted(["author", "paper", "score"])), author_ids.dtype.kind == "i"
    sides = {"author": author_ids, "paper": paper_ids}
    pairs = np.column_stack([positions(as_ids(path, table[side], integer), ids) for side, ids in sides.items()])
    unknown = (pairs == [len(author_ids), len(paper_ids)]).any(axis=1)
    _report_unknown(path, unknown, "pairs")
    listed = pd.DataFrame({"key": keys_of(pairs), "score": _complete_numbers(path, table[["score"]])[:, 0]})
    listed = listed[~unknown].drop_duplicates()
    if len(repeated := listed.index[listed["key"].duplicated()]):
        raise InputError(f"{path}, line {table.index[repeated[0]]}: this pair is listed twice, with another score")
    listed = listed.sort_values("key")
    return np.column_stack([pairs[listed.index], listed["score"]]).astype(np.float64)


def _complete_numbers(path: Path, table: pd.DataFrame) -> np.ndarray:
    if not table.shape[1]:
        raise InputError(f"{path} holds ids, but no column of numbers that has a header")
    numbers = as_numbers(path, table)
    if len(gaps := np.argwhere(np.isnan(numbers))):
        raise InputError(f"{path}, line {table.index[gaps[0, 0]]}: column {table.columns[gaps[0, 1]]} has no number")
    return numbers


def _report_unknown(path: Path, unknown: np.ndarray, what: str) -> None:
    if len(unknown) and unknown.all():
        raise InputError(f"{path}: none of its {what} is in the data. Do the files spell their ids alike?")
    if unknown.any():
        log.warning(f"warning: {unknown.sum():,} of the {len(unknown):,} {what} in {path} are not in the data")
