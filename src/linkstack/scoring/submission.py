"""The competition's answer file."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from pyarrow import csv

from linkstack.common.decisions import top_share
from linkstack.common.metrics import best_f1
from linkstack.common.store.files import FilePath, atomic_write

if TYPE_CHECKING:
    from linkstack.scoring.validation import Validation


def decide(scores: np.ndarray, known: np.ndarray, ratio: float) -> np.ndarray:
    """The best-scoring share of the test rows, and every row that is a training link."""
    return top_share(scores, ratio) | known


def by_threshold(
    validation: "Validation", out_of_fold: np.ndarray, scores: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, dict[str, float]]:
    """The test rows that reach validation's best threshold or are training links, and how far their share drifts."""
    threshold = best_f1(validation.labels, out_of_fold).threshold
    predicted = (scores >= threshold) | known
    expected, found = float(((out_of_fold >= threshold) | validation.known).mean()), float(predicted.mean())
    return predicted, {"threshold": threshold, "validation_share": expected, "ratio": found, "drift": found - expected}


def write_submission(path: FilePath, predicted: np.ndarray) -> None:
    """Write the competition's CSV file: each test row's index, and its label."""
    table = pa.table({"Index": np.arange(len(predicted)), "Predicted": predicted.astype(np.int8)})
    with atomic_write(path) as file:
        file.write(b"Index,Predicted\n")  # pyarrow would quote the names
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))
