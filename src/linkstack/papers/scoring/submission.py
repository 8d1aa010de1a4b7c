"""The competition's answer file."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from linkstack.core.decisions import estimate_share, top_share
from linkstack.core.store.files import FilePath, atomic_write


def decide(scores: np.ndarray, known: np.ndarray, ratio: float) -> np.ndarray:
    """The best-scoring share of the test rows, and every row that is a training link."""
    return top_share(scores, ratio) | known


def estimate_ratio(scores: np.ndarray, known: np.ndarray, validation_share: float) -> float:
    """The share of test rows that are links. `validation_share` is that of the validation pairs unseen in the graph."""
    return float(known.mean() + (~known).mean() * estimate_share(scores[~known], validation_share))


def write_submission(path: FilePath, predicted: np.ndarray) -> None:
    """Write the competition's CSV file: each test row's index, and its label."""
    table = pa.table({"Index": np.arange(len(predicted)), "Predicted": predicted.astype(np.int8)})
    with atomic_write(path) as file:
        file.write(b"Index,Predicted\n")  # pyarrow would quote the names
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))
