"""Notice a table without a header whose authors and papers are swapped, by what the other files say of their ids."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.ids import IdIndex
from linkstack.data.files import TableFile, config_key

Mentions = list[pd.Series]
FEWEST_STRANGERS = 3


def refuse_swapped_links(path: Path, links: pd.DataFrame, authors: Mentions, papers: Mentions) -> None:
    """They are swapped if each column is far more like what the other files call the other side."""
    if links.attrs["by_name"]:
        return
    sides = [pd.Index(pd.concat(mentions).unique()) for mentions in (authors, papers)]
    columns = [pd.Index(column.unique()) for _, column in links.items()]
    given, swapped = (
        [(one, side) for one, side in zip(order, sides, strict=True) if len(side)] for order in (columns, columns[::-1])
    )
    overlap_given, overlap_swapped = (sum(_overlap(*both) for both in order) for order in (given, swapped))
    is_swapped = overlap_swapped > max(0.7, 4 * overlap_given)
    if given and columns[0].dtype.kind == "i":  # ids from 0 overlap either way, but their ranges differ
        gap_given, gap_swapped = (max(_gap(*both) for both in order) for order in (given, swapped))
        is_swapped |= (
            gap_swapped < 0.1 and gap_given > (0.3 if len(given) > 1 else 0.45) and overlap_swapped > overlap_given
        )
    if is_swapped:
        raise _swapped(path, links.index[0], links)


def refuse_swapped_pairs(path: Path, pairs: pd.DataFrame, authors: np.ndarray, papers: np.ndarray) -> None:
    """Refuse a table without a header that `seem_swapped`."""
    if pairs.empty or pairs.attrs["by_name"]:
        return
    (first, second), known = (pairs.iloc[:, 0], pairs.iloc[:, 1]), (IdIndex(authors), IdIndex(papers))
    strangers = (known[0].find(first) < 0) | (known[1].find(second) < 0)
    if strangers.any() and seem_swapped(strangers, (known[0].find(second) < 0) | (known[1].find(first) < 0)):
        raise _swapped(path, pairs.index[strangers][0], pairs)


def refuse_row_as_header(path: Path, file: TableFile, role: str, ids: np.ndarray) -> None:
    """Text ids can pass for a header, and their row would be lost."""
    if (
        file.header is None
        and ids.dtype.kind == "U"
        and file.columns != ["source", "target"]
        and np.isin(file.columns, ids).any()
    ):
        raise InputError(
            f"{path}: its first line, {' '.join(file.columns)}, may be a header, but holds an id. Add a header such as "
            f"source,target, or set config key {config_key(role)}.header to false if there is none, and else to true."
        )


def seem_swapped(strangers: np.ndarray, otherwise: np.ndarray) -> bool:
    """From masks of the pairs that name a stranger as they are, and the other way round: ten times as many do."""
    count, pairs = strangers.sum(), len(strangers)
    return bool(count > max(pairs / 100, min(pairs / 4, FEWEST_STRANGERS), 10 * otherwise.sum()))


def _overlap(one: pd.Index, other: pd.Index) -> float:
    return len(one.intersection(other)) / len(one.union(other))


def _gap(one: pd.Index, other: pd.Index) -> float:
    """The largest difference, over all numbers, between the two sets' shares that lie below it."""
    ends = one.union(other)
    below = [np.searchsorted(np.sort(ids), ends, "right") / len(ids) for ids in (one, other)]
    return float(np.abs(below[0] - below[1]).max())


def _swapped(path: Path, line: int, table: pd.DataFrame) -> InputError:
    first, second = table.columns[:2]
    return InputError(
        f"{path}, line {line}: judging by the other files' ids, the columns are swapped, here or there: the {first} "
        f"must come first. Swap them, or give them a header that names {first} and {second} rightly."
    )
