"""Folds, and scores from models that never saw the rows that they score."""

from collections.abc import Callable
from typing import Literal, Protocol

import numpy as np
from pydantic import Field

from linkstack.common.errors import InputError
from linkstack.common.progress import progress
from linkstack.common.settings import Section


class FoldSettings(Section):
    """How many folds there are, and which rows must share one."""

    count: int = Field(default=5, ge=2)
    group: Literal["none", "pair", "author"] = "none"


class Model(Protocol):
    """Anything fitted that gives the rows of a table their probabilities."""

    def predict(self, table: np.ndarray) -> np.ndarray:
        """The probability of label 1 for each row, or a row of them where there are several labels."""


Fit = Callable[[np.ndarray, np.ndarray], Model]


def assign_folds(labels: np.ndarray, count: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold: stratified by label, or keeping each group in one fold."""
    from sklearn.model_selection import GroupKFold, StratifiedKFold  # slow to import, and few jobs need it

    splitter = (StratifiedKFold if groups is None else GroupKFold)(count, shuffle=True, random_state=seed)
    folds = np.empty(len(labels), dtype=np.int32)
    try:
        for fold, (_, held_out) in enumerate(splitter.split(labels, labels, groups)):
            folds[held_out] = fold
    except ValueError as error:
        raise InputError(f"too few validation rows for {count} folds: {error}") from None
    return folds


def out_of_fold(fit: Fit, table: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Score each labelled row by a model that was fitted to the other folds.

    `table` may go on past the labelled rows. The further rows get the mean of all the folds' models.
    """
    numbers, further, scores = np.unique(folds), np.arange(len(labels), len(table)), np.empty(0)
    for fold in progress(numbers, "folds"):
        used, held_out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        found = fit(table[used], labels[used]).predict(table[np.append(held_out, further)])
        if not len(scores):
            scores = np.zeros((len(table), *found.shape[1:]), np.result_type(found, np.float32))
        scores[held_out] = found[: len(held_out)]
        scores[len(labels) :] += found[len(held_out) :] / len(numbers)
    return scores
