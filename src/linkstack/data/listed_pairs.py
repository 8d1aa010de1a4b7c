"""Read the pairs that are to be scored: those of the test file, and the user's own labelled ones."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.columns import as_labels, is_missing
from linkstack.data.dataset import as_positions
from linkstack.data.files import TableFile
from linkstack.data.links import read_rows
from linkstack.data.sides import refuse_row_as_header, refuse_swapped_pairs
from linkstack.data.terms import SCHOLARLY, Terms

log = logging.getLogger(__name__)
NO_LABEL = -1
MOSTLY, FEWEST_ROWS = 0.9, 10


class ListedPairs(NamedTuple):
    """A file's rows, in its order."""

    pairs: np.ndarray  # the numbers of an author and a paper
    labels: np.ndarray  # 0, 1 or NO_LABEL


def read_test_pairs(
    path: Path,
    file: TableFile,
    integer: bool | None,
    ids: tuple[np.ndarray, np.ndarray],
    role: str = "test",
    terms: Terms = SCHOLARLY,
) -> ListedPairs:
    """Every row, whatever its label says. `ids` are the dataset's authors and papers."""
    listed = read_rows(path, file, integer, role)
    if listed.empty:
        raise InputError(f"{path} holds no pairs")
    pairs = as_positions(listed, *ids)
    if np.array_equal(*ids):  # one kind of node, whose files may have no header
        refuse_row_as_header(path, file, role, ids[0])
    is_unknown = pairs == [*map(len, ids)]
    # A header settles the order, unless it is plainly wrong.
    listed.attrs["by_name"] &= is_unknown.all(axis=1).mean() < MOSTLY
    refuse_swapped_pairs(path, listed, *ids)
    if is_unknown.all(axis=1).mean() >= MOSTLY and len(listed) >= FEWEST_ROWS:
        raise InputError(
            f"{path}, line {listed.index[is_unknown.all(axis=1)][0]}: nearly every row has two ids that no other file "
            "names. Do the files spell their ids alike?"
        )
    if len(unseen := listed.index[is_unknown.any(axis=1)]):
        authors, papers = is_unknown.sum(axis=0)
        each = f": {authors:,} an author and {papers:,} a paper" * (terms.author != terms.paper)
        log.warning(
            terms.reword(
                f"warning: {len(unseen):,} {role} rows name an author or a paper that no other file does, the first on "
                f"line {unseen[0]}{each}. They are scored as nodes with no edges. "
                "If they are not new, check how the files spell their ids."
            )
        )
    labels = _labels(path, listed, is_needed=role != "test")
    if role != "test" and set(np.unique(labels)) != {0, 1}:
        raise InputError(
            f"{path} needs a column `label`, with 1 for some rows and 0 for others. To do without it, rename the file."
        )
    return ListedPairs(pairs, labels)


def _labels(path: Path, listed: pd.DataFrame, is_needed: bool) -> np.ndarray:
    """A test file may have an empty column for the answers, or one that is filled with a stand-in."""
    labels = np.full(len(listed), NO_LABEL, np.int8)
    if "label" in listed.columns[2:]:
        cells = listed["label"].str.strip()
        is_given = (is_needed | ~(is_missing(cells) | (cells.nunique() == 1))).to_numpy(bool)
        try:
            labels[is_given] = as_labels(path, cells[is_given])
        except InputError as error:
            if is_needed:
                raise
            log.warning(f"warning: {str(error).rstrip('.')}. So the test rows' labels are not scored against.")
        if not is_needed and (cells == "1").all():
            log.warning(
                f"warning: every label in {path} is 1, so none is scored against. To measure reading lists on links "
                "alone, call the file test_links.csv, and run the target `recommend`."
            )
    return labels
