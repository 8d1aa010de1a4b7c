"""Estimate what share of the test rows are links."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkstack.core.decisions import estimate_share
from linkstack.core.seeds import named_rng
from linkstack.core.store.arrays import Table
from linkstack.core.store.files import FilePath
from linkstack.papers.scoring.validation import Validation

MOST_ROWS = 50_000  # which put the estimate's standard error near 0.002
FOLDS = 3
RANK_COLUMN = re.compile(r"[._](?:rank|percentile|z)(?:_|$)")


class ScoredRows(NamedTuple):
    """The rows of the test file."""

    pairs: np.ndarray  # each one's place among the distinct pairs
    scores: np.ndarray
    known: np.ndarray  # a mask of the training links


def estimate_ratio(
    validation: Validation, test: ScoredRows, columns: Sequence[FilePath], test_columns: Table, seed: int
) -> float:
    """The training links among the rows, and the likeliest share of the others.

    `validation` must leave known links out. Where the scores shift with the test list, give some blocks' columns for
    the validation pairs and for the test pairs. A small model of those that are no ranks then replaces the stacker.
    """
    unknown, labels = np.flatnonzero(~test.known), validation.labels[validation.learned]
    probabilities = test.scores[unknown]
    steady = [not RANK_COLUMN.search(name) for name in test_columns.columns]
    if any(steady) and len(unknown):
        rng, table = named_rng(seed, "share"), validation.training_rows(columns)[0]
        learned, asked = rng.permutation(len(labels))[:MOST_ROWS], rng.permutation(unknown)[:MOST_ROWS]
        table, labels = np.vstack([table[learned], test_columns.rows(test.pairs[asked])]), labels[learned]
        probabilities = _calibrated_probabilities(table.compress(steady, axis=1), labels, seed)
    return float(test.known.mean() + len(unknown) / len(test.known) * estimate_share(probabilities, labels.mean()))


def _calibrated_probabilities(table: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """For the rows of the table that follow the labelled ones."""
    from linkstack.stackers.blend.weights import Blend  # these are slow to import, and most runs need none
    from linkstack.stackers.folds import assign_folds, out_of_fold
    from linkstack.stackers.trees import BoosterSettings
    from linkstack.stackers.trees.boosting import Trees, boost

    settings = BoosterSettings(trees=100, leaves=15, reg_lambda=8, column_sampling=0.5, bins=63)
    folds = assign_folds(labels, FOLDS, seed)
    scores = out_of_fold(lambda rows, known: Trees(boost(rows, known, settings, seed)), table, labels, folds)[:, None]
    return Blend.fit(scores[: len(labels)], labels).predict(scores[len(labels) :])
