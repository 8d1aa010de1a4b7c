"""Folds, and scores from models that never saw the rows that they score."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.progress import progress


class Model(Protocol):
    def predict(self, table: np.ndarray) -> np.ndarray:
        """The probability of label 1 for each row."""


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
    scores = np.empty(len(labels))
    for fold in progress(np.unique(folds), "folds"):
        held_out = folds == fold
        scores[held_out] = fit(table[~held_out], labels[~held_out]).predict(table[held_out])
    return scores
