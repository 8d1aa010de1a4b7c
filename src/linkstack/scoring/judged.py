"""The labelled pairs that a run was judged on, with its scores. They are kept with its results, to compare runs by."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from linkstack.common.store.arrays import Stored
from linkstack.common.store.files import FilePath, atomic_write, checksum
from linkstack.data.listed_pairs import NO_LABEL
from linkstack.data.pairs import is_among
from linkstack.scoring.expected import TestRows
from linkstack.scoring.validation import Validation

NAMES = {"judge": pa.string(), "list": pa.string()}
SCHEMA = pa.schema(NAMES | {"author": pa.int32(), "paper": pa.int32(), "label": pa.int8(), "score": pa.float64()})


def save_judged(path: FilePath, files: Mapping[str, Any], validation: Validation, test_file: FilePath | None) -> None:
    """From the inputs of the rule `metrics`. A `list` is the checksums of some pairs, their labels and their graph.

    The `judge` is `holdouts`, `validation` or `test`. As in the metrics, the first two leave out training links.
    A test list goes by its file alone, so runs on other training data can be compared on it.
    """
    with atomic_write(path) as file, parquet.ParquetWriter(file, SCHEMA, use_dictionary=["judge", "list"]) as writer:

        def add(judge: str, made_of: list[Any], kept: np.ndarray, *columns: np.ndarray) -> None:
            names = judge, "".join(map(checksum, made_of))
            same = (pa.repeat(name, int(kept.sum())) for name in names)
            writer.write_table(pa.table([*same, *(column[kept] for column in columns)], schema=SCHEMA))

        scores = validation.load_scores(files["scores"])
        for number, (split, span) in enumerate(zip(validation.splits, validation.spans, strict=True)):
            arrays = [files["pairs"][number], files["labels"][number], split.folder / split.record["files"]["links"]]
            pairs = validation.dataset_pairs[span]
            add("holdouts", arrays, ~validation.known[span], *pairs.T, validation.labels[span], scores[span])
        if files["validation"]:
            pairs, labels, scores = (Stored(array).values for array in files["validation"][:3])
            unseen = ~is_among(pairs, Stored(files["links"]).values)
            add("validation", [*files["validation"][:2], files["links"]], unseen, *pairs.T, labels, scores)
        if files["test"]:
            rows, labels = TestRows.load(files, files["probabilities"][0]), Stored(files["test_labels"][0]).values
            add("test", [test_file, files["test_labels"][0]], labels != NO_LABEL, *rows.pairs.T, labels, rows.scores)
