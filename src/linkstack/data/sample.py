"""Read the test file's own cells, and a sample submission that says which of its rows to give, and in what shape."""

import logging
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.cells import read_cells
from linkstack.common.read.faults import require
from linkstack.common.read.ids import IdIndex, one_spelling, whole_numbers
from linkstack.common.read.names import Wanted, squashed
from linkstack.common.read.peek import header_in
from linkstack.common.read.tables import refuse_cells_past_header
from linkstack.data.files import TableFile

log = logging.getLogger(__name__)
JOINERS = "_-:| "  # between the two ids, where a sample has both in one cell
ASKS_FOR_PROBABILITIES = re.compile(r"(?i)prob|score|confidence")
WORDS = [
    ("0", "1"),
    ("-1", "1"),
    ("False", "True"),
    ("false", "true"),
    ("FALSE", "TRUE"),
    ("no", "yes"),
    ("No", "Yes"),
    ("N", "Y"),
]
ANSWER = r"(?i)|\?|NaN?|-1|[01](?:[.,]\d+)?(?:e-\d+)?|\.\d+|\d[.,]\d+e-\d+|true|false|yes|no|y|n"
NAMES_AN_ANSWER = re.compile(r"(?i)^(?:y|label|target|class)$|pred|prob|score")


class Sample(NamedTuple):
    """A sample submission."""

    cells: pd.DataFrame
    answer: int  # the place of the column to fill
    rows: np.ndarray  # each one's row of the test file, from 0

    @property
    def seems_to_want_probabilities(self) -> bool:
        """Whether the column to fill has a decimal, or is called so."""
        answers = self.cells.iloc[:, self.answer]
        return bool(answers.str.contains(r"\d[.,]\d|^\.\d").any() or ASKS_FOR_PROBABILITIES.search(str(answers.name)))

    @property
    def label_words(self) -> tuple[str, str]:
        """How it writes 0 and 1."""
        return next((words for words in WORDS if self.cells.iloc[:, self.answer].isin(words).all()), WORDS[0])


def read_own_cells(path: Path, file: TableFile) -> pd.DataFrame:
    """The test file's cells under its own header. `attrs["ends"]` has the places of the author and the paper."""
    wanted = Wanted.of_edges(file.columns, ["label"])
    cells = read_cells(path, wanted, file.header)
    header = header_in(path, wanted, file.header)[-len(cells.header) :] if cells.header else []
    header = header or [*file.columns, *(f"column{place + 1}" for place in range(2, cells.rows.shape[1]))]
    table = cells.rows.reindex(columns=range(len(header)), fill_value="").astype("string").set_axis(header, axis=1)
    by_name = set(file.columns) <= set(cells.header)
    table.attrs["ends"] = [cells.header.index(name) for name in file.columns] if by_name else [0, 1]
    return table


def read_sample(path: Path, test: pd.DataFrame, test_path: Path) -> Sample:
    """Its rows are matched to the `test` file's by the columns that both have, by a pair's ids, or by row numbers."""
    first = test.columns[0]
    cells = read_cells(path, Wanted([first], usual={}), has_header=True)
    header = header_in(path, Wanted([first], usual={}), has_header=True)
    refuse_cells_past_header(path, cells)
    if len(header) != len(cells.header):  # an unnamed first column may be the ids
        cells = read_cells(path, Wanted([header[0]], usual={}), has_header=True)
    if not header or cells.rows.empty:
        raise InputError(f"{path} must have a header, and a row for each answer")
    sample = cells.rows.reindex(columns=range(len(header)), fill_value="").astype("string").set_axis(header, axis=1)
    theirs = {squashed(name): cells.str.strip() for name, cells in test.items() if squashed(name) != "label"}
    ends = [test.iloc[:, place].str.strip() for place in test.attrs["ends"]]
    answer = _answer_column(f"{path}, line {cells.header_line}", sample, theirs)
    keys = [cells.str.strip() for place, (_, cells) in enumerate(sample.items()) if place != answer]
    same_ids = [cells for cells in theirs.values() if keys and cells.is_unique and keys[0].isin(cells).all()]
    if shared := [key for key in keys if squashed(key.name) in theirs]:
        rows = _rows_with(path, shared, [theirs[squashed(key.name)] for key in shared], ends, test_path)
    elif len(keys) > 1 and all(key.isin(end).all() for key, end in zip(keys, ends, strict=False)):
        rows = _rows_with(path, keys[:2], ends, ends, test_path)
    elif same_ids:
        rows = _rows_with(path, keys[:1], same_ids[:1], ends, test_path)
    elif keys and (joiner := next((one for one in JOINERS if keys[0].isin(ends[0] + one + ends[1]).any()), None)):
        rows = _rows_with(path, keys[:1], [ends[0] + joiner + ends[1]], ends, test_path)
    else:
        rows = _by_number(path, keys[0] if keys else None, sample, test, test_path)
    if len(sample) < len(test):
        log.warning(
            f"warning: {path} has {len(sample):,} rows, so the submission lacks some of the {len(test):,} test rows"
        )
    return Sample(sample, answer, rows)


def _answer_column(where: str, sample: pd.DataFrame, theirs: Collection[str]) -> int:
    """The one whose cells are labels, probabilities or empty, and that is none of the test file's."""
    fitting = [
        place
        for place, (name, cells) in enumerate(sample.items())
        if cells.str.strip().str.fullmatch(ANSWER).all()
        and (squashed(name) not in theirs or NAMES_AN_ANSWER.search(name))
    ]
    named = [place for place in fitting if NAMES_AN_ANSWER.search(sample.columns[place])]
    if len(places := named or fitting) != 1:
        found = " and ".join(sample.columns[places]) + " all do" if places else "none does"
        raise InputError(
            f"{where}: one column must hold a label or a probability for each pair, but {found}. To do without a "
            "sample, rename the file."
        )
    return places[0]


def _rows_with(
    path: Path, keys: list[pd.Series], theirs: list[pd.Series], ends: list[pd.Series], test_path: Path
) -> np.ndarray:
    theirs = list(map(one_spelling, theirs))
    known = [IdIndex(cells.drop_duplicates()) for cells in theirs]
    wanted, listed = (
        pd.MultiIndex.from_arrays([index.find(cells) for index, cells in zip(known, columns, strict=True)])
        for columns in (keys, theirs)
    )
    is_first = ~listed.duplicated()
    if (is_other := ~is_first & ~pd.concat([*theirs, *ends], axis=1, ignore_index=True).duplicated()).any():
        line = is_other.idxmax()
        raise InputError(
            f"{test_path}, line {line}: {theirs[0].name} {theirs[0][line]} is also that of another pair, so "
            f"{path.name} cannot say which it means"
        )
    found = listed[is_first].get_indexer(wanted)
    require(path, keys[0], pd.Series(found >= 0, keys[0].index), f"{keys[0].name} must be that of a row of {test_path}")
    return np.flatnonzero(is_first)[found]


def _by_number(
    path: Path, key: pd.Series | None, sample: pd.DataFrame, test: pd.DataFrame, test_path: Path
) -> np.ndarray:
    """A sample with no ids lists the rows in order. Its ids may also count them, from any number on."""
    numbers = np.arange(len(sample)) if key is None else whole_numbers(key).to_numpy()
    if len(sample) != len(test) or not np.array_equal(np.sort(numbers - numbers.min()), np.arange(len(test))):
        raise InputError(
            f"{path}, line {sample.index[0]}: its rows cannot be matched to the {len(test):,} of {test_path}. Give "
            "both files a column of ids under the same header."
        )
    return numbers - numbers.min()
