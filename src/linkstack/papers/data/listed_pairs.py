"""Read the pairs that are to be scored: those of the test file, and the user's own labelled ones."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.columns import as_labels, is_missing
from linkstack.papers.data.dataset import as_positions
from linkstack.papers.data.files import TableFile
from linkstack.papers.data.links import read_rows
from linkstack.papers.data.sides import refuse_swapped_pairs

log = logging.getLogger(__name__)
NO_LABEL = -1


class ListedPairs(NamedTuple):
    """A file's rows, in its order."""

    pairs: np.ndarray  # the numbers of an author and a paper
    labels: np.ndarray  # 0, 1 or NO_LABEL


def read_test_pairs(
    path: Path, file: TableFile, integer: bool | None, ids: tuple[np.ndarray, np.ndarray], role: str = "test"
) -> ListedPairs:
    """Every row, whatever its label says. `ids` are the dataset's authors and papers."""
    listed = read_rows(path, file, integer, role)
    if listed.empty:
        raise InputError(f"{path} holds no pairs")
    pairs = as_positions(listed, *ids)
    unseen = listed.index[(pairs == [*map(len, ids)]).any(axis=1)]
    refuse_swapped_pairs(path, listed, *ids)
    if len(unseen):
        log.warning(
            f"warning: {len(unseen):,} {role} rows name an author or a paper that no other file does, the first on "
            f"line {unseen[0]}. They are scored as nodes with no edges."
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
    return labels
