"""The answers beside the test file's own columns, and in the shape of a sample submission."""

import numpy as np
import pandas as pd

from linkstack.common.read.columns import DECIMAL
from linkstack.common.store.files import FilePath, atomic_write
from linkstack.common.store.spreadsheets import STARTS_A_FORMULA, as_text_cell
from linkstack.data.sample import Sample

OURS = ("score", "predicted")


def write_scores(path: FilePath, test: pd.DataFrame, probabilities: np.ndarray, predicted: np.ndarray) -> None:
    """The test file's columns, and then ours. One of theirs that has the name of ours gets `given_` before it."""
    table = test.apply(_kept_as_text).rename(
        columns=lambda name: f"given_{name}" if name in OURS else as_text_cell(name)
    )
    with atomic_write(path) as file:
        table.assign(score=probabilities, predicted=predicted.astype(np.int8)).to_csv(file, index=False)


def write_like_sample(path: FilePath, sample: Sample, answers: np.ndarray) -> None:
    """Labels, or probabilities if `answers` are floats. The ids stay exactly the sample's, for a program to read."""
    table, answers = sample.cells.copy(), answers[sample.rows]
    table.isetitem(
        sample.answer, answers if answers.dtype.kind == "f" else np.array(sample.label_words)[answers.astype(int)]
    )
    with atomic_write(path) as file:
        table.to_csv(file, index=False)


def _kept_as_text(cells: pd.Series) -> pd.Series:
    """A spreadsheet would run these as formulas. A negative number is none."""
    return cells.mask(cells.str.match(STARTS_A_FORMULA) & ~cells.str.fullmatch(DECIMAL), "'" + cells)
